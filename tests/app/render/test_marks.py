from itertools import combinations

from duotrack.render.marks import Mark, place_labels
from tracker_core import Box


def test_labels_of_neighbours_do_not_overlap_or_leave_the_view_and_the_selected_one_is_nearest():
    marks = [Mark(Box(100 + 15 * n, 60 + 3 * n, 20, 50), "#ffffff", f"Target {n}", selected=n == 3) for n in range(5)]
    marks.append(Mark(Box(300, 0, 20, 50), "#ffffff", "In the corner"))
    placed = place_labels(marks, lambda box: box, lambda text: (8 * len(text), 16), (320, 240))
    assert len(placed) == len(marks) and placed[0] == (marks[3], Box(144, 49, 64, 16))
    assert all(0 <= box.x <= 320 - box.w and 0 <= box.y <= 240 - box.h for _, box in placed)
    for (_, a), (_, b) in combinations(placed, 2):
        assert a.x + a.w <= b.x or b.x + b.w <= a.x or abs(a.y - b.y) >= 16
