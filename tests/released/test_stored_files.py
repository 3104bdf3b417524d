"""What the first release wrote still opens whole.

`files` was written by commit a51470e, through its window and commands, from two simulated cameras. Never rewrite it.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

from calibration import load_calibration
from duotrack.capture.inputs import open_input
from duotrack.cli.main import run
from duotrack.gui.main_window import MainWindow
from duotrack.pipeline.saved import read_results
from duotrack.station import memory
from duotrack.storage.logs.events import read_events
from duotrack.storage.points import read_points
from duotrack.storage.user.settings import load_settings, settings_path
from tests.support.operating import rows_of

FILES = Path(__file__).with_name("files")


@pytest.fixture
def folder(request):
    return FILES if request.param == "ours" else request.getfixturevalue("shared") / "released/a51470e"


both = pytest.mark.parametrize("folder", ["ours", "shared"], indirect=True)


@both
def test_recordings_open_with_every_pair_result_name_and_event(folder, operate):
    recordings = list(folder.glob("*recording"))
    assert recordings
    for recording in recordings:
        station = operate(clip := open_input([str(recording)]))
        state, pairs = station.until(), rows_of(recording / "pairs.csv")
        expected = [tuple(row[f"{camera}_segment"] != "0" for camera in ("visible", "thermal")) for row in pairs]
        assert [tuple(map(bool, pair.frames)) for pair in clip] == expected and not clip.damaged
        assert bool(clip.calibration_at(len(clip) - 1)) == (recording / "calibration-1.json").exists()
        for row in rows_of(recording / "track.csv"):
            result = state.run.targets[int(row["target"])].history.at(int(row["frame"]))
            assert (result.box.x, result.state) == (float(row["x"]), row["state"])
        if (recording / "events.csv").exists():
            assert station.texts() == [row["text"] for row in rows_of(recording / "events.csv")]
            assert f'"{state.target.name}"' in (recording / "targets.json").read_text()
        assert not station.errors


@both
def test_a_data_set_opens_and_is_scored(folder, capsys):
    with open_input([str(folder / "data-set")]) as clip:
        assert len(clip) == len(rows_of(folder / "data-set/timestamps.csv")) and all(all(pair.frames) for pair in clip)
        assert np.array_equal(
            clip.about.labels[0],
            np.loadtxt(folder / "data-set/groundtruth-tracker-1.txt", delimiter=","),
            equal_nan=True,
        )
    assert run(["evaluate", str(folder / "data-set"), "-j", "1"]) == 0
    assert "1/1" in capsys.readouterr().out


@both
def test_settings_open_with_their_rig_and_ticks(folder, qtbot):
    settings_path().parent.mkdir(parents=True)
    shutil.copyfile(folder / "settings.json", settings_path())
    assert memory.last_rig()[0].address.lacks_password and load_settings().recent
    qtbot.addWidget(window := MainWindow())
    ticks = {each.objectName(): each.isChecked() for each in window.actions()}
    assert load_settings().window.switches.items() <= ticks.items()
    assert window.controller.choice.settings == ({"search_range": 2} if folder == FILES else {})


@both
def test_a_calibration_opens(folder):
    assert len(load_calibration(folder / "calibration.json").overlap())


def test_points_logs_and_events_open():
    points = read_points(FILES / "points.csv")
    assert len(points) == 9 and np.allclose(
        load_calibration(FILES / "calibration.json").to_visible(points[0].thermal), points[0].visible
    )
    assert len(read_events(FILES / "window-log/events.csv")) == len(rows_of(FILES / "window-log/events.csv"))
    with open_input([str(FILES / "recording")]) as clip:
        own, by_command, by_window = (
            read_results(FILES / name, clip)[1].history.indices()
            for name in ("recording/track.csv", "track.csv", "window-log/track.csv")
        )
    assert by_window == own and by_command == [int(row["frame"]) for row in rows_of(FILES / "track.csv")]
