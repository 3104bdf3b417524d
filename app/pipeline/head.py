"""What is carried from one pair to the next."""

from dataclasses import dataclass, field

from duotrack.model.choice import TrackerChoice
from duotrack.model.frames import Image, Role
from tracker_core import Arrivals, Box, Scene, SceneReader, Tracker, TrackResult


@dataclass(frozen=True)
class Follower:
    """A running tracker. One that may see a single camera reads its own scene, as the shared one draws on both."""

    choice: TrackerChoice
    tracker: Tracker

    def start(self, scene: Scene, box: Box) -> TrackResult:
        if self.choice.only is None:
            return self.tracker.start_on(scene, box)
        return self.tracker.start(*self._own_images(scene), box, scene.time_s)

    def follow(self, scene: Scene) -> TrackResult:
        if self.choice.only is None:
            return self.tracker.update_on(scene)
        return self.tracker.update(*self._own_images(scene), scene.time_s)

    def _own_images(self, scene: Scene) -> tuple[Image | None, Image | None]:
        visible, thermal = scene.images
        return (visible, None) if self.choice.only is Role.VISIBLE else (None, thermal)


def begin(choice: TrackerChoice, scene: Scene, box: Box) -> tuple[Follower, TrackResult]:
    follower = Follower(choice, choice.create())
    return follower, follower.start(scene, box)


@dataclass
class Head:
    """A checkpoint is a deep copy of it, made once every tracker has left its claim in the reader."""

    first: int  # The first pair that it saw,
    index: int  # and the last.
    reader: SceneReader = field(default_factory=SceneReader)
    followers: dict[int, Follower] = field(default_factory=dict)
    arrivals: Arrivals[int] = field(default_factory=Arrivals)
