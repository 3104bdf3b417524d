"""How a live camera's connection is."""

from dataclasses import dataclass
from enum import StrEnum


class Health(StrEnum):
    CONNECTING = "connecting"
    LIVE = "live"
    STALLED = "stalled"
    FROZEN = "frozen"
    DISCONNECTED = "disconnected"
    FAILED = "failed"  # Will not be tried again.


@dataclass(frozen=True, slots=True)
class FeedStatus:
    health: Health
    fps: float = 0.0
    detail: str = ""

    @property
    def is_gone(self) -> bool:
        return self.health in (Health.DISCONNECTED, Health.FAILED)

    @property
    def notice(self) -> str:
        """What stands in place of a picture that is not live."""
        return "" if self.health is Health.LIVE else f"{self.health.title()}\n{self.detail}"
