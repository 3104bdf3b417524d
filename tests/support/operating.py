"""A station, used as the window uses it but without Qt."""

import csv

from duotrack.model.choice import TrackerChoice
from duotrack.pipeline.warming import warm_up_once
from duotrack.station.station import Station
from tests.support.synthetic import truth, wait_for


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


class Operated(Station):
    def __init__(self, timeline, calibration=None):
        warm_up_once(TrackerChoice().name)
        self.errors = []
        super().__init__(timeline, calibration, TrackerChoice(), self.errors.append)
        self.start(lambda _: None)

    def until(self, condition=lambda _: True):
        """The first state after every command so far that meets the condition."""

        def found():
            state = self.state
            return state.is_settled and state.generation == self.generation and condition(state) and state

        return wait_for(found, 30)

    def at(self, index):
        self.seek(index)
        return self.until().step

    def draw_at(self, index, box=None, **options):
        self.draw(box or truth(index / 25), self.at(index).pair, **options)
        return self.until().step

    def draw_live(self, box=None, **options):
        cameras = self.timeline.cameras
        pair = self.until(
            lambda s: s.step.pair.index > 3 and all(s.step.pair.frames[role] for role in cameras)
        ).step.pair
        self.draw(box or truth(pair.frames[0].arrived_s), pair, **options)
        return self.until()

    def texts(self):
        return [event.text for event in self.state.events]

    def run_for(self, seconds):
        start_s = self.until().step.pair.time_s
        return self.until(lambda state: state.step.pair.time_s > start_s + seconds)
