import pytest

from calibration import PointPair
from duotrack.model.errors import UserError
from duotrack.storage.points import read_points, write_points

PAIRS = PointPair((1.5, 2), (3, 4.25)), PointPair((5, 6), (7, 8))
HEADER = "visible_x,visible_y,thermal_x,thermal_y\n"


def test_points_survive_a_round_trip_without_those_switched_off(tmp_path):
    write_points([*PAIRS, PointPair((9, 9), (9, 9), enabled=False)], tmp_path / "points.csv")
    assert read_points(tmp_path / "points.csv") == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffRig 2, gate;;;\r\n\r\nVisible X;Visible Y;Thermal X;Thermal Y\r\n1,5;2;3;4,25\r\n;;;\r\n5;6;7;8\r\n",
        HEADER + '"1,5",2,3,"4,25"\n5,6,7,8',
        "note,thermal_x,thermal_y,visible_x (px),visible_y (px)\npost 1 2; left,3,4.25,1.5,2\n,7,8,5,6",
        "id\tvisible_x\tvisible_y\tthermal_x\tthermal_y\n1\t1.5\t2\t3\t4.25\n\t5\t6\t7\t8",
    ],
)
def test_points_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "points.csv").write_bytes(text.encode())
    assert read_points(tmp_path / "points.csv") == PAIRS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"1,2,3,4", "no header row"),
        (HEADER.encode(), "no points"),
        (HEADER.encode("utf-16"), "not UTF-8"),
        (b"visible_x,visible_y,thermal_x\n1,2,3", "line 1: .* thermal_y"),
        (HEADER.encode() + b"1,5,2,3,4", "line 2: expected 4 values .* found 5"),
        (HEADER.encode() + b"#N/A,2,3,4\n1,2,3,4", "line 2: .* '#N/A'"),
        (HEADER.encode() + b'"1,217",2,3,4', "line 2: 1,217 is ambiguous"),
        (HEADER.encode() + b"1,,3,4", "line 2: .* empty cell"),
        (HEADER.encode() + b"1,nan,3,4", "line 2: .* NaN"),
    ],
)
def test_doubtful_points_are_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "points.csv").write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_points(tmp_path / "points.csv")
