import numpy as np
import pytest

from duotrack.model.errors import UserError
from duotrack.storage.datasets.labels import format_boxes, read_boxes
from duotrack.storage.datasets.layouts import find_sequence

BOXES = [[10, 20, 30, 40], [11.5, 21, 30, 40]]
PLAIN = "10,20,30,40\n11.5,21,30,40\n"


def make(folder, streams, labels, text=PLAIN):
    folder.mkdir(parents=True)
    for name in streams:
        (folder / name).touch() if "." in name else (folder / name).mkdir()
    for name in labels:
        (folder / name).write_text(text)
    return find_sequence(folder)


@pytest.mark.parametrize(
    ("parent", "layout", "streams", "labels", "text", "truths"),
    [
        ("a", "GTOT", ("v", "i"), ("groundTruth_v.txt", "groundTruth_i.txt"), "10 20 40 60\n41.5 61 11.5 21", 2),
        ("a", "RGBT234", ("visible", "infrared"), ("visible.txt", "infrared.txt", "init.txt"), PLAIN, 2),
        ("LasHeR/testingset", "LasHeR", ("visible", "infrared"), ("visible.txt", "infrared.txt", "init.txt"), PLAIN, 1),
        ("a", "plain", ("visible.mp4", "Thermal.MKV"), ("groundtruth.txt",), PLAIN, 1),
    ],
)
def test_every_layout_gives_the_same_boxes(tmp_path, parent, layout, streams, labels, text, truths):
    sequence = make(tmp_path / "x" / parent / "walk", streams, labels, text)
    assert (sequence.name, sequence.layout, sequence.visible.name, sequence.thermal.name) == ("walk", layout, *streams)
    assert sequence.truths.tolist() == [BOXES] * truths


def test_vtuav_labels_every_tenth_frame(tmp_path):
    truths = make(tmp_path / "walk", ("rgb", "ir"), ("rgb.txt", "ir.txt")).truths
    assert truths[0, [0, 10]].tolist() == BOXES
    assert np.isnan(truths[:, 1:10]).all()


def test_several_targets_and_one_camera(tmp_path):
    sequence = make(tmp_path / "yard", ("thermal.mp4",), ("groundtruth.2.txt", "groundtruth.txt"))
    assert (list(sequence.targets), sequence.visible) == (["yard", "yard.2"], None)


def test_other_folders_are_not_sequences(tmp_path):
    assert make(tmp_path / "photos", ("1.png",), ()) is None


def test_truths_of_unequal_length_are_named(tmp_path):
    sequence = make(tmp_path / "walk", (), ("visible.txt", "infrared.txt"))
    (sequence.folder / "infrared.txt").write_text(PLAIN * 2)
    with pytest.raises(UserError, match=r"has 2 rows but infrared\.txt has 4"):
        sequence.read_truths("walk")


@pytest.mark.parametrize(
    "text",
    [
        "10\t20\t30\t40\r\n\r\n11.5\t21\t30\t40\t\r\n",
        "\ufeff10;20;30;40\n;;;\n11,5;21;30;40",
        " 10  20 30 40 \r11,5 21 30 40",
        'My boxes\nx, y, w, h\n"10", "20", 30, 40\n1.15e+01, 21, 30, 40,\n',
    ],
)
def test_boxes_as_people_save_them(tmp_path, text):
    (tmp_path / "boxes.txt").write_bytes(text.encode())
    assert read_boxes(tmp_path / "boxes.txt").tolist() == BOXES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no boxes"),
        (PLAIN + "1,2,3", "line 3: expected 4 numbers, found 3"),
        (PLAIN + "1,2,x,4", "line 3: .* found 'x'"),
        ("l0,20,30,40\n" + PLAIN, "line 1: .* found 'l0'"),
        ("1,,2,3,4\n", "line 1: .* an empty cell"),
    ],
)
def test_bad_boxes_name_the_line(tmp_path, text, message):
    (tmp_path / "boxes.txt").write_text(text)
    with pytest.raises(UserError, match=message):
        read_boxes(tmp_path / "boxes.txt")


def test_four_corners_are_rounded_as_the_toolkit_does(tmp_path):
    (tmp_path / "boxes.txt").write_text(format_boxes(np.array([[10.5, 20.4, 30.5, 40]]), four_corners=True))
    assert read_boxes(tmp_path / "boxes.txt").tolist() == [[11, 20, 31, 40]]
