import json
from pathlib import Path

import av
import numpy as np
import pytest

from calibration import Calibration, CameraGeometry, save_calibration
from duotrack.capture.files.images import read_image
from duotrack.capture.inputs import open_input
from duotrack.cli.main import run
from duotrack.export import composition
from duotrack.export.chart import PAPER
from duotrack.export.plot import export_plot_picture, export_plot_table
from duotrack.export.video import export_video
from duotrack.model.errors import UserError
from duotrack.model.frames import Role
from duotrack.model.spoils import Fault, Spoil
from duotrack.pipeline.run import Run
from duotrack.render.colours import target_colour
from duotrack.render.marks import label_marks
from tests.support.operating import rows_of
from tests.support.synthetic import SIZE, is_near, near_colour, picture, truth, write_clip, write_video
from tracker_core import Box

BOX = "140,100,32,40"


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip"), 20)


@pytest.fixture
def station(clip, operate):
    station = operate(open_input(clip))
    station.draw_at(0)
    return station


def frames_of(path):
    with av.open(str(path)) as video:
        return [(frame.time, frame.to_ndarray(format="bgr24")) for frame in video.decode()]


def test_the_video_has_the_box_on_both_views_and_a_growing_plot(clip, tmp_path):
    outputs = ["-o", str(tmp_path / "t.csv"), "--video", str(tmp_path / "é.mp4"), "--plot", str(tmp_path / "p.png")]
    assert run(["track", *clip, "--box", BOX, *outputs]) == 0
    frames = frames_of(tmp_path / "é.mp4")
    assert [time_s for time_s, _ in frames] == pytest.approx(np.arange(20) / 25)
    x, y, w, h = (round(2 * float(rows_of(tmp_path / "t.csv")[-1][key])) for key in "xywh")
    for left in (0, 640):
        assert near_colour(frames[-1][1][y + h, left + x : left + x + w], target_colour(1)).mean() > 0.8
    early, late = (near_colour(frames[index][1][530:, :], "#ff9f43").sum() for index in (3, -1))
    assert late > 3 * early > 0
    assert near_colour(read_image(tmp_path / "p.png"), PAPER.cameras[0]).sum() > 2000
    assert sorted(path.name for path in tmp_path.iterdir()) == ["p.png", "t.annotations.jsonl", "t.csv", "é.mp4"]


@pytest.mark.parametrize("name", ["mine.mp4", "absent/new.mp4", "new.avi", "the input"])
def test_a_bad_video_name_is_refused_before_anything_is_written(clip, tmp_path, capsys, name):
    (tmp_path / "mine.mp4").write_text("mine")
    video = [clip[0], "--overwrite"] if name == "the input" else [str(tmp_path / name)]
    assert run(["track", *clip, "--box", BOX, "-o", str(tmp_path / "t.csv"), "--video", *video]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_spoiling_is_shown_and_marked_and_names_stay_text(station, tmp_path, monkeypatch):
    monkeypatch.setattr(composition, "PAGE_S", 0.3)
    for index, spoils in ((5, (Spoil(Role.VISIBLE, Fault.DARKNESS, 1),)), (10, ())):
        station.at(index)
        station.spoil(spoils)
    station.rename(1, "=1+1 $\\x$ 测")
    station.at(19)
    export_video(station.state.run, 1, tmp_path / "v.mp4", range(20))
    export_plot_picture(station.state.run, 1, tmp_path / "p.png")
    export_plot_table(station.state.run, tmp_path / "p.csv")
    dark_frames = [n for n, (_, image) in enumerate(frames_of(tmp_path / "v.mp4")) if image[:480, :640].mean() < 30]
    rows = rows_of(tmp_path / "p.csv")
    assert dark_frames == [int(row["frame"]) for row in rows if row["events"] == "Visible darkness"] == [5, 6, 7, 8, 9]
    assert rows[0]["name"].startswith("'=1+1")
    assert float(rows[9]["weight_thermal"]) == pytest.approx(station.state.target.history.at(9).weights[1], abs=1e-4)


@pytest.fixture
def rig(clip, tmp_path):
    """A thermal camera with half the rate, whose picture lacks the left 40 columns. With a track log."""
    thermal = [picture(Role.THERMAL, n / 25, n)[:, 40:].copy() for n in range(0, 20, 2)]
    video = write_video(tmp_path / "t.mkv", thermal, stamps_ms=list(range(0, 800, 80)))
    shift = np.array([[1, 0, 40], [0, 1, 0], [0, 0, 1]])
    save_calibration(Calibration(shift, CameraGeometry(*SIZE), CameraGeometry(280, 240)), tmp_path / "rig.json")
    arguments = [clip[0], video, "--calibration", str(tmp_path / "rig.json")]
    assert run(["track", *arguments, "--start", "4", "--box", "147,100,32,40", "-o", str(tmp_path / "log.csv")]) == 0
    return [*arguments, "--labels", str(tmp_path / "log.csv")]


def test_a_data_set_is_exact_aligned_labelled_and_can_be_evaluated(rig, tmp_path, capsys):
    out = tmp_path / "测试 é"
    assert run(["export", *rig, "--start", "2", "--frames", "15", "-o", str(out)]) == 0
    assert [int(row["frame"]) for row in rows_of(out / "timestamps.csv")] == list(range(2, 17, 2))
    original, aligned = picture(Role.THERMAL, 4 / 25, 4), read_image(out / "thermal/000001.png")
    assert np.array_equal(read_image(out / "thermal-raw/000001.png"), original[:, 40:])
    assert np.array_equal(aligned[:, 40:], original[:, 40:])
    assert aligned.min() >= original.min()
    coverage = read_image(out / "coverage/calibration-1.png")
    assert not coverage[:, :39].any() and coverage[:, 40:].all()
    labels = np.loadtxt(out / "groundtruth-tracker-1.txt", delimiter=",")
    assert np.isnan(labels[0]).all() and is_near(Box(*labels[-1]), truth(16 / 25))
    with open_input([str(out)]) as replayed:
        assert replayed.times == pytest.approx(np.arange(8) * 0.08)
        (mark,) = label_marks(Run(replayed).recall(replayed.pair(3)), replayed.about)
        assert mark.label == "Tracker's labels" and not replayed.about.is_demonstration
    capsys.readouterr()
    assert run(["evaluate", str(out), "--json", "-j", "1"]) == 0
    scores, notes = capsys.readouterr()
    assert next(iter(json.loads(scores).values()))["precision"] == 100
    assert "A tracker made the labels" in notes
    assert run(["export", *rig, "-o", str(out)]) == 1


def test_the_rgbt234_layout_starts_on_its_first_label(rig, tmp_path):
    out = tmp_path / "out"
    assert run(["export", *rig, "--layout", "rgbt234", "-o", str(out)]) == 0
    labels = np.loadtxt(out / "visible.txt", delimiter=",")
    assert labels[0].tolist() == [147, 100, 32, 40]
    assert len(labels) == len(list(out.glob("visible/*.jpg"))) == len(list(out.glob("infrared/*.jpg"))) == 8
    assert np.ptp(read_image(out / "infrared/000000.jpg")) > 200


def test_unaligned_cameras_leave_no_folder(rig, tmp_path, capsys):
    assert run(["export", *rig[:2], "-o", str(tmp_path / "out")]) == 1
    assert "not aligned" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("has_annotations", [True, False])
def test_labels_go_by_time_where_the_log_numbers_its_frames_otherwise(clip, tmp_path, has_annotations):
    faster = write_video(tmp_path / "t.mkv", [picture(Role.THERMAL, n / 60, n) for n in range(48)], fps=60)
    for number, (tracked, exported) in enumerate([([clip[0]], [clip[0], faster]), ([clip[0], faster], [clip[0]])]):
        log, out = tmp_path / f"{number}.csv", tmp_path / str(number)
        assert run(["track", *tracked, "--box", BOX, "-o", str(log)]) == 0
        if not has_annotations:
            log.with_suffix(".annotations.jsonl").unlink()
        assert run(["export", *exported, "--labels", str(log), "-o", str(out)]) == 0
        labels = np.loadtxt(out / "groundtruth-tracker-1.txt", delimiter=",")
        assert len(labels) == 20 and all(is_near(Box(*row), truth(n / 25), 3) for n, row in enumerate(labels))


@pytest.mark.parametrize(
    ("other", "has_annotations", "cause"),
    [
        ({"flip": -1}, True, "another first visible picture"),
        ({"fps": 30}, False, "its times"),
        ({"count": 10}, False, "past the end"),
        ({"width": 160}, False, "outside the picture"),
    ],
)
def test_a_log_of_other_footage_is_refused(clip, tmp_path, capsys, other, has_annotations, cause):
    log = tmp_path / "log.csv"
    assert run(["track", clip[0], "--box", BOX, "-o", str(log)]) == 0
    if not has_annotations:
        log.with_suffix(".annotations.jsonl").unlink()
    images = [
        picture(Role.VISIBLE, 0, n)[:: other.get("flip", 1), : other.get("width")]
        for n in range(other.get("count", 30))
    ]
    video = write_video(tmp_path / "other.mp4", [image.copy() for image in images], fps=other.get("fps", 25))
    assert run(["export", video, "--labels", str(log), "-o", str(tmp_path / "out")]) == 1
    assert cause in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_an_export_never_replaces_the_footage(station, clip):
    with pytest.raises(UserError, match="inputs are never replaced"):
        export_video(station.state.run, 1, Path(clip[0]), range(3), overwrite=True)
