from functools import reduce

import pytest

from duotrack.model.annotations import Annotations, Compared, Drawn, Named, Removed, Restored
from duotrack.model.choice import TrackerChoice
from duotrack.model.errors import UserError
from duotrack.storage.logs.annotations import Footage, annotations_of, read_annotations, write_annotations
from tracker_core import Box

BOX, TRACKER = Box(1, 2, 30, 40), TrackerChoice()
LINES = [
    *(Drawn(number, 5, BOX, TRACKER, is_automatic=True) for number in (1, 2, 3, 4)),
    Removed((1, 2, 3, 4), 20),
    Named(1, "Van"),
    Drawn(2, 9, BOX, TRACKER),
    Compared(5, 1, "Second", 5, TRACKER),
    Removed((3,)),
    Restored({4: None}),
]


def test_a_file_reads_as_its_lines_were_applied_but_for_a_last_one_cut_short(tmp_path):
    write_annotations(log := tmp_path / "track.csv", Footage(first_frame=3), *LINES)
    with annotations_of(log).open("a") as file:
        file.write('{"target": 1, "na')
    assert read_annotations(log) == (Footage(first_frame=3), reduce(Annotations.after, LINES, Annotations()), {3, 4})


@pytest.mark.parametrize(
    ("line", "cause"),
    [('{"kind": "named", "target": 1}', r"line 1, is damaged: .*name"), ('{"kind": "footage", "version": 2}', "newer")],
)
def test_a_damaged_or_newer_file_is_named(tmp_path, line, cause):
    annotations_of(log := tmp_path / "track.csv").write_text(line + "\n")
    with pytest.raises(UserError, match=cause):
        read_annotations(log)
