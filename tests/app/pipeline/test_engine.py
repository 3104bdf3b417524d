import pytest

from duotrack.capture.inputs import open_input
from duotrack.pipeline.engine import Engine, TrackerChoice
from duotrack.pipeline.history import History
from tests.support.synthetic import truth, write_clip
from tracker_core import Box, CameraStatus, State, TrackerError, TrackResult


def test_history_is_bounded_and_a_redraw_replaces_what_follows():
    result = TrackResult(Box(1, 2, 3, 4), (0.25, 0.75), 0.5, State.OCCLUDED, (CameraStatus.BLANK, CameraStatus.OK))
    history = History(capacity=8)
    for index in range(100):
        history.add(index, index / 10, result)
    assert len(history.indices()) <= 8
    assert (history.at(0), history.at(99)) == (None, result)
    history.add(97, 9.7, result)
    assert history.indices()[-2:] == [96, 97]


def test_looking_elsewhere_or_a_refused_box_loses_nothing(tmp_path):
    with open_input(write_clip(tmp_path, 12)) as clip:
        engine = Engine(clip)
        engine.start(1, truth(0), clip.pair(0), TrackerChoice())
        seen = [engine.step(clip.pair(index)).results for index in range(6)]
        assert not engine.step(clip.pair(10)).results
        with pytest.raises(TrackerError):
            engine.start(1, Box(5, 5, 1, 1), clip.pair(2), TrackerChoice())
        assert [engine.step(clip.pair(index)).results for index in range(6)] == seen
        assert engine.step(clip.pair(6)).results
