"""What a station publishes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from duotrack.model.events import Event
from duotrack.model.frames import Role
from duotrack.model.health import FeedStatus
from duotrack.pipeline.run import Run
from duotrack.pipeline.step import Step
from duotrack.pipeline.target import Target
from duotrack.storage.recordings.recorder import RecordingStatus


@dataclass(frozen=True, slots=True)
class State:
    run: Run
    generation: int = 0  # Of the last command taken. Behind the station's, `step` has been overtaken.
    step: Step | None = None  # At the cursor.
    is_settled: bool = False  # Every command has been carried out, and `step` has all the results that it will get.
    selected: int = 0  # The target that a drawn box goes to, and whose weights are plotted.
    can_undo: bool = False
    playing: bool = False
    is_warming: bool = False
    busy: str = ""  # What the user is waiting for.
    events: tuple[Event, ...] = ()  # The latest, in order of frame.
    alarms: tuple[str, ...] = ()  # Those not acknowledged.
    failure: str = ""  # The whole text of a failure among them.
    rings: int = 0  # How many times the alarm has sounded.
    feeds: Mapping[Role, FeedStatus] = field(default_factory=dict)
    skipped: int = 0  # Live pairs that came while the station was busy.
    recording: RecordingStatus | None = None  # The one that is running, or the last.
    log_folder: Path | None = None
    auto_start: bool = False
    disagreement: str = ""  # What to tell the user, once the cameras have been seen to disagree.

    @property
    def listed(self) -> list[int]:
        """The targets, but for those that come and go by themselves and are not on the pair on show."""
        here = self.step.results if self.step else {}
        plans = self.run.annotations.plans
        return [
            n for n, plan in plans.items() if n in here or not plans.get(plan.compared_with or 0, plan).is_automatic
        ]

    @property
    def target(self) -> Target | None:
        return self.run.targets.get(self.selected)

    @property
    def primary(self) -> int:
        """The selected target, or the one that it is compared with."""
        return (self.target and self.target.plan.compared_with) or self.selected

    @property
    def is_recording(self) -> bool:
        return bool(self.recording and self.recording.is_running)
