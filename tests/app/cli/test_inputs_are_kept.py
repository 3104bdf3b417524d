import numpy as np
import pytest

from calibration import Calibration, CameraGeometry, save_calibration
from calibration.model import point_pairs
from duotrack.cli.main import run
from duotrack.model.frames import Role
from duotrack.storage.points import write_points
from tests.support.synthetic import SIZE, picture, write_clip, write_images

BOX = "--box 140,100,32,40"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "seq").mkdir()
    write_clip(folder / "seq", 3)
    (folder / "seq/groundtruth.txt").write_text("140,100,32,40\n" * 3)
    write_images(folder / "frames", [picture(Role.VISIBLE, 0, number) for number in range(3)])
    geometry = CameraGeometry(*SIZE)
    save_calibration(Calibration(np.eye(3), geometry, geometry), folder / "rig.json")
    write_points(point_pairs(geometry.grid(3), geometry.grid(3)), folder / "points.csv")
    (folder / "link.csv").symlink_to("rig.json")
    (folder / "hard.png").hardlink_to(folder / "frames/1.png")
    assert run(["record", "demo:visible", "demo:thermal", "-o", str(folder / "rec"), "--seconds", "0.3"]) == 0
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "track seq -o o.csv --video seq/visible.mp4",
        "track seq -o seq/groundtruth.txt",
        f"track rec {BOX} -o rec/track.csv",
        f"track rec {BOX} -o rec/../rec/pairs.csv",
        f"track rec {BOX} -o rec/calibration-1.json",
        "track seq --calibration rig.json -o link.csv",
        f"track frames {BOX} -o o.csv --plot frames/new.png",
        f"track frames {BOX} -o o.csv --plot hard.png",
        "calibrate seq --points points.csv -o points.csv",
        "calibrate seq --points points.csv -o seq/thermal.mkv",
        "calibrate seq --auto --calibration rig.json -o rig.json",
    ],
)
def test_overwrite_never_reaches_what_the_command_reads(folder, monkeypatch, capsys, command):
    def contents():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    monkeypatch.chdir(folder)
    before = contents()
    assert run([*command.split(), "--overwrite"]) == 1
    assert "Choose another" in capsys.readouterr().err
    assert contents() == before


def test_a_log_of_the_users_own_beside_the_input_can_be_replaced(folder):
    (log := folder / "seq/mine.csv").write_text("old")
    assert run(["track", str(folder / "seq"), "-o", str(log), "--overwrite"]) == 0
    assert log.read_text().startswith("frame,")


def test_a_report_is_replaced_only_on_request(folder, tmp_path, capsys):
    (report := tmp_path / "report.html").write_text("mine")
    command = ["evaluate", str(folder / "seq"), "-j", "1", "--report", str(tmp_path)]
    assert run(command) == 1
    assert "--overwrite" in capsys.readouterr().err and report.read_text() == "mine"
    assert run([*command, "--overwrite"]) == 0
    assert "<html" in report.read_text()
