import cv2
import numpy as np
import pytest

from calibration import load_calibration
from calibration.model import point_pairs
from duotrack.cli.main import run
from duotrack.storage.points import write_points
from duotrack_resources.demo import DemoScene

RIG = DemoScene.calibration
FELT = RIG.thermal.grid(4) * 0.9 + 15
SEEN = RIG.to_visible(FELT)
DEMO = "demo:visible", "demo:thermal"


@pytest.fixture
def calibrate(tmp_path, capsys):
    def calibrate(*arguments, points=None, code=0):
        if points:
            write_points(point_pairs(*points), tmp_path / "points.csv")
            arguments += "--points", tmp_path / "points.csv"
        assert run(["calibrate", *map(str, arguments), "-o", str(tmp_path / "rig.json")]) == code
        printed = capsys.readouterr()
        assert len(printed.err.splitlines()) == min(code, 1)
        return printed.err or printed.out

    return calibrate


def error(path):
    return np.linalg.norm(load_calibration(path).to_visible(FELT) - SEEN, axis=1).mean()


def test_points_with_a_swap_are_fitted_and_the_file_is_then_protected(calibrate, tmp_path):
    said = calibrate(*DEMO, points=(SEEN, FELT[[15, *range(1, 15), 0]]))
    assert "Pair 1 is wrong" in said
    assert "Pair 16 is wrong" in said
    assert "exists" in calibrate(*DEMO, points=(SEEN + 5, FELT), code=1)
    assert error(tmp_path / "rig.json") < 0.01


def test_auto_skips_a_frame_that_it_is_unsure_of(calibrate, tmp_path):
    demo = DemoScene()
    for name, frames in (("v", (demo.visible(0) * 0, demo.visible(0))), ("t", (demo.thermal(0),) * 2)):
        (tmp_path / name).mkdir()
        for index, frame in enumerate(frames):
            (tmp_path / name / f"{index}.png").write_bytes(cv2.imencode(".png", frame)[1])
    calibrate(tmp_path / "v", tmp_path / "t", "--auto")
    assert error(tmp_path / "rig.json") < 1
    assert {pair.frame for pair in load_calibration(tmp_path / "rig.json").points} == {1}


def test_a_calibration_made_on_turned_frames_serves_upright_ones(calibrate, tmp_path):
    calibrate(*DEMO, "--auto", "--frame", "0", "--rotation", "90")
    upright = load_calibration(tmp_path / "rig.json").adapted(RIG.visible, RIG.thermal)
    assert np.linalg.norm(upright.to_visible(FELT) - SEEN, axis=1).mean() < 1


def test_a_poor_fit_is_saved_only_on_request(calibrate, tmp_path):
    bunched = RIG.to_visible(FELT / 9 + 99), FELT / 9 + 99
    assert "bunched" in calibrate(*DEMO, points=bunched, code=1)
    assert not (tmp_path / "rig.json").exists()
    calibrate(*DEMO, "--accept-poor", points=bunched)
    assert load_calibration(tmp_path / "rig.json").quality == "poor"


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (DEMO, 2, "Choose one way"),
        (("demo:visible", "--auto"), 1, "both cameras"),
        ((*DEMO, "--auto", "--frame", "9999"), 1, "no frame 9999"),
        ((*DEMO, "--board", "dots"), 1, "circles:6x4"),
        ((*DEMO, "--board", "circles:6x4", "--frame", "3"), 1, "Frame 3: No 6x4 circle grid"),
    ],
)
def test_mistakes_get_one_line(calibrate, arguments, code, message):
    assert message in calibrate(*arguments, code=code)
