"""One target: what it is called, where it was drawn, and how far its tracker has got."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from duotrack.model.frames import Role
from duotrack.pipeline.history import History
from tracker_core import DEFAULT_TRACKER, Box, CameraStatus, Scene, SceneReader, Tracker, TrackResult, create_tracker

# None of them is the red of a lost target, or a camera's blue or orange.
COLOURS = ("#3ddc84", "#ff7ad9", "#ffe14a", "#35e0e0", "#b79cff", "#c4f04d", "#ffc2a8", "#9fb8d9")
MAX_NAME = 40
_CHECKPOINT_STEP = 20  # Pairs.
_MAX_CHECKPOINTS = 16  # Of 2 to 5 MB each.


@dataclass(frozen=True)
class TrackerChoice:
    name: str = DEFAULT_TRACKER
    seed: int = 0
    settings: Mapping[str, object] = field(default_factory=dict)
    only: Role | None = None  # The one camera that the tracker may see.

    def create(self) -> Tracker:
        return create_tracker(self.name, self.seed, **self.settings)

    def view_of(self, scene: Scene) -> Scene:
        if self.only is None:
            return scene
        (visible, thermal), missing = scene.images, CameraStatus.MISSING
        if self.only is Role.VISIBLE:
            return replace(scene, images=(visible, None), cameras=(scene.cameras[0], missing))
        return replace(scene, images=(None, thermal), cameras=(missing, scene.cameras[1]))


class Start(NamedTuple):
    box: Box
    choice: TrackerChoice


class Checkpoint(NamedTuple):
    """Never changed, so targets may share one."""

    tracker: Tracker
    reader: SceneReader | None
    choice: TrackerChoice


@dataclass
class Target:
    """With no `starts`, it only recalls the results that were saved with a recording."""

    name: str
    colour: str
    choice: TrackerChoice = field(default_factory=TrackerChoice)
    history: History = field(default_factory=History)
    starts: dict[int, Start] = field(default_factory=dict)  # By the pair that each box is on.
    rival_of: int | None = None  # For a second tracker, the target whose box it shares.
    last_index: int = -1  # The last pair that the tracker saw.
    error: str = ""  # Why the tracker stopped, if it did.
    tracker: Tracker | None = None
    checkpoints: dict[int, Checkpoint] = field(default_factory=dict)

    @classmethod
    def numbered(cls, number: int) -> Self:
        return cls(f"Target {number}", COLOURS[(number - 1) % len(COLOURS)])

    def restarted(self, index: int, start: Start) -> Self:
        """A copy that starts afresh on this pair. The original stays whole, for undoing."""
        return replace(
            self,
            choice=start.choice,
            history=self.history.copy_before(index),
            starts={at: each for at, each in self.starts.items() if at < index} | {index: start},
            last_index=index - 1,
            error="",
            tracker=None,
            checkpoints={at: each for at, each in self.checkpoints.items() if at < index},
        )

    def awaited(self) -> list[int]:
        """The pairs of a clip from which it can go on."""
        if self.error:
            return []
        can_follow = self.tracker is not None or self.last_index in self.checkpoints
        return [self.last_index + 1] * can_follow + [at for at in self.starts if at > self.last_index]

    def begin(self, start: Start, scene: Scene) -> TrackResult:
        tracker = start.choice.create()
        result = tracker.start_on(start.choice.view_of(scene), start.box)
        self.tracker, self.choice = tracker, start.choice
        return result

    def follow(self, scene: Scene) -> TrackResult:
        if self.tracker is None:
            checkpoint = self.checkpoints[self.last_index]
            self.tracker, self.choice = deepcopy(checkpoint.tracker), checkpoint.choice
        return self.tracker.update_on(self.choice.view_of(scene))

    def keep_checkpoint(self, reader: SceneReader | None) -> None:
        if self.tracker is None or self.last_index % _CHECKPOINT_STEP:
            return
        self.checkpoints[self.last_index] = Checkpoint(deepcopy(self.tracker), deepcopy(reader), self.choice)
        if len(self.checkpoints) > _MAX_CHECKPOINTS:
            # The gaps grow with age, since most changes are made near the present.
            kept = sorted(self.checkpoints)
            costs = {b: (c - a) / (kept[-1] - a) ** 0.5 for a, b, c in zip(kept, kept[1:], kept[2:], strict=False)}
            del self.checkpoints[min(costs, key=costs.__getitem__)]

    def rewind(self, index: int) -> None:
        """Forget the results from this pair on, and go back to where they can be computed again."""
        first = self.history.first_from(index)
        if first is not None and first < min(self.starts, default=first + 1) and (saved := self.history.at(first)):
            self.starts = {first: Start(saved.box, self.choice)} | self.starts
        elif index > self.last_index and not self.error:
            return
        if not self.starts:
            return
        self.history.truncate(index)
        self.checkpoints = {at: each for at, each in self.checkpoints.items() if at < index}
        resumable = [*self.checkpoints, *(at - 1 for at in self.starts if at <= index)]
        self.last_index = max(resumable, default=min(self.starts) - 1)
        self.tracker, self.error = None, ""
