from dataclasses import replace

from duotrack.pipeline.history import History
from tracker_core import Box, CameraStatus, State, TrackResult

RESULT = TrackResult(Box(1, 2, 3, 4), (0.25, 0.75), 0.5, State.OCCLUDED, (CameraStatus.BLANK, CameraStatus.OK))


def test_history_is_bounded_and_only_a_different_result_replaces_what_follows():
    history = History(capacity=8)
    for index in range(100):
        history.add(index, index / 10, RESULT)
    assert len(history.indices()) <= 8
    assert (history.at(0), history.at(99)) == (None, RESULT)
    assert not history.add(97, 9.7, RESULT) and history.indices()[-1] == 99
    assert history.add(97, 9.7, replace(RESULT, confidence=0.4)) and history.indices()[-2:] == [96, 97]
