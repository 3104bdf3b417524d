import numpy as np
import pytest

from tracker_core.metrics import PROTOCOLS, centre_errors, overlaps

BOX, ABSENT, UNLABELLED = [10.0, 10, 20, 20], [0.0] * 4, [np.nan] * 4


def moved(dx):
    return [10.0 + dx, 10, 20, 20]


def test_distance_and_overlap_each_choose_their_own_truth():
    boxes, truths = np.array([BOX]), np.array([[moved(10)], [[19.0, 19, 2, 2]]])
    assert (overlaps(boxes, truths)[0], centre_errors(boxes, truths)[0]) == pytest.approx((1 / 3, 0))


def test_gtot_is_strict_and_the_others_are_not():
    assert PROTOCOLS["GTOT"].score(np.array([moved(5), moved(4.9)]), np.array([[BOX] * 2])).precision == 50
    assert PROTOCOLS["RGBT234"].score(np.array([moved(20), moved(20.1)]), np.array([[BOX] * 2])).precision == 50


@pytest.mark.parametrize(("protocol", "precision"), [("GTOT", 75), ("RGBT234", 50)])
def test_frames_are_pooled_or_sequences_averaged(protocol, precision):
    rules = PROTOCOLS[protocol]
    scores = [rules.score(np.array(boxes), np.array([[BOX] * len(boxes)])) for boxes in ([BOX] * 3, [moved(99)])]
    assert rules.combine(scores).precision == precision


@pytest.mark.parametrize(
    ("protocol", "precision", "success"), [("plain", 100, 99), ("RGBT234", 50, 1000 / 21), ("LasHeR", 100, 1000 / 21)]
)
def test_absent_and_unlabelled_frames(protocol, precision, success):
    score = PROTOCOLS[protocol].score(np.array([BOX] * 3), np.array([[BOX, ABSENT, UNLABELLED]]))
    assert (score.precision, score.success) == pytest.approx((precision, success))


def test_a_missing_box_is_a_miss():
    assert PROTOCOLS["plain"].score(np.array([BOX, UNLABELLED]), np.array([[BOX] * 2])).precision == 50
