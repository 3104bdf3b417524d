import csv
from pathlib import Path

import numpy as np
import pytest

from duotrack.cli.main import run
from duotrack.model.frames import Role
from duotrack.storage.logs.track_log import HEADER
from tests.support.synthetic import is_near, picture, truth, write_clip, write_images, write_video
from tracker_core import Box

BOX = "140,100,32,40"


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip"), 30)


def track(tmp_path, *arguments):
    assert run(["track", *arguments, "-o", str(tmp_path / "track.csv")]) == 0
    return list(csv.DictReader((tmp_path / "track.csv").read_text().splitlines()))


def box_of(row):
    return Box(*(float(row[key]) for key in "xywh"))


def test_two_targets_are_logged_from_the_drawn_boxes_on(clip, tmp_path):
    rows = track(tmp_path, *clip, "--box", BOX, "--box", "60,60,-40,-40")
    assert ",".join(rows[0]) == HEADER
    assert [box_of(row) for row in rows[:2]] == [Box(140, 100, 32, 40), Box(20, 20, 40, 40)]
    assert len(rows) == 60
    assert is_near(box_of(rows[-2]), truth(29 / 25))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--box", "5,5,0,0"], "box"),
        (["--box", "900,900,20,20"], "outside"),
        (["--box", "1,2,3"], "four numbers"),
        (["--box", BOX, "--start", "99"], "past the end"),
        (["--box", BOX, "--rotation", "45"], "--rotation"),
        (["--box", BOX, "--rotation", "0,90"], "not aligned"),
        ([], "--box"),
    ],
)
def test_bad_options_get_one_line_and_no_file(clip, tmp_path, capsys, arguments, cause):
    assert run(["track", *clip, *arguments, "-o", str(tmp_path / "out.csv")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent.mp4", "not exist"), ("empty.mp4", "empty"), ("cut.mp4", "cut short"), ("a.txt", "video")],
)
def test_bad_files_get_one_line(clip, tmp_path, capfd, name, cause):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "cut.mp4").write_bytes(Path(clip[0]).read_bytes()[:2000])
    (tmp_path / "a.txt").write_text("not a video\n" * 500)
    assert run(["track", str(tmp_path / name), clip[1], "--box", BOX, "-o", str(tmp_path / "out.csv")]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert name in line and cause in line


def test_an_existing_log_is_kept(clip, tmp_path):
    (output := tmp_path / "out.csv").write_text("mine")
    assert run(["track", *clip, "--box", BOX, "-o", str(output)]) == 1
    assert output.read_text() == "mine"


def test_300_black_frames_leave_a_sane_box(tmp_path):
    first = picture(Role.VISIBLE, 0)
    rows = track(tmp_path, write_video(tmp_path / "v.mp4", [first] + [first * 0] * 300), "--box", BOX)
    assert len(rows) == 301
    assert 16 < box_of(rows[-1]).w < 64


@pytest.mark.parametrize(("dx", "dy"), [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_a_target_may_leave_by_any_edge(tmp_path, dx, dy):
    wide = np.pad(picture(Role.VISIBLE, 0), ((100, 100), (100, 100), (0, 0)), "reflect")
    images = [wide[180 - 4 * n * dy :, 216 - 4 * n * dx :][:80, :80] for n in range(20)]
    rows = track(tmp_path, write_images(tmp_path / "v", images), "--box", "24,20,32,40")
    assert len(rows) == 20
    assert np.isfinite([list(box_of(row)) for row in rows]).all()
