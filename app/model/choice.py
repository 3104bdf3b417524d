"""A tracker with its settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from duotrack.model.frames import Role
from duotrack.model.messages import first_problem
from tracker_core import DEFAULT_TRACKER, TRACKERS, Tracker, create_tracker


@dataclass(frozen=True)
class TrackerChoice:
    name: str = DEFAULT_TRACKER
    seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)
    only: Role | None = None  # The one camera that the tracker may see.

    @property
    def title(self) -> str:
        return TRACKERS[self.name].title

    @property
    def problem(self) -> str:
        """What is wrong with the settings, if anything."""
        model = TRACKERS[self.name].settings
        try:
            model.model_validate(self.settings)
        except ValidationError as error:
            place, reason = first_problem(error)
            wrong = model.model_fields.get(place.partition(".")[0])
            return f"{wrong.title if wrong else 'Not applied'}: {reason}."
        return ""

    def create(self) -> Tracker:
        return create_tracker(self.name, self.seed, **self.settings)

    def comparisons(self) -> dict[str, "TrackerChoice"]:
        """What this tracker can be compared with, by name."""
        can_fix = "weights" in TRACKERS[self.name].settings.model_fields
        fixed = self if can_fix else TrackerChoice("csr-ii")  # The sparse trackers' own fixed-weight variant.
        return {
            "Fixed weights": TrackerChoice(fixed.name, self.seed, {**fixed.settings, "weights": (0.5, 0.5)}),
            **{f"{r.label.title()} alone": TrackerChoice(self.name, self.seed, self.settings, r) for r in Role},
            **{info.title: TrackerChoice(name) for name, info in TRACKERS.items()},
        }
