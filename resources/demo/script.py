"""Who walks where, and what goes wrong when. The scene ends as it began, so it can loop."""

from typing import NamedTuple

import numpy as np

from duotrack_resources.demo.canvas import Paint
from duotrack_resources.demo.figures import Outfit, Pose
from duotrack_resources.demo.street import WARM_WALL_CELSIUS, pixels_per_metre

DURATION_S = 32.0


class Event(NamedTuple):
    name: str
    start_s: float
    end_s: float

    def strength(self, time_s: float, ramp_s: float) -> float:
        """0 outside the event, rising to 1 within `ramp_s` of either end."""
        return float(np.clip(min(time_s - self.start_s, self.end_s - time_s) / ramp_s, 0, 1))


LIGHTS_FAIL = Event("Lights fail", 3.0, 6.0)
WARM_WALL = Event("Warm wall", 7.9, 11.5)
GLARE = Event("Headlight glare", 13.6, 16.6)
SHUTTER = Event("Thermal shutter", 19.5, 21.5)
LORRY = Event("Lorry passes", 25.0, 26.2)
EVENTS = LIGHTS_FAIL, WARM_WALL, GLARE, SHUTTER, LORRY

TARGET = Outfit(
    coat=Paint(214, 62, 44, WARM_WALL_CELSIUS - 0.3),
    trousers=Paint(48, 62, 98, WARM_WALL_CELSIUS + 0.3),
    skin=Paint(222, 172, 140, 31),
    hair=Paint(52, 38, 30, 27),
    bag=Paint(44, 46, 50, 24.5),
)


def _circuit() -> tuple[np.ndarray, ...]:
    """Along the shops and back along the kerb: x, y, facing and metres walked, at close steps."""
    turn = np.linspace(-np.pi / 2, np.pi / 2, 30)
    x = np.concatenate([[110], 528 + 34 * np.cos(turn), 106 - 34 * np.cos(turn), [110]])
    y = np.concatenate([[284], 313 + 29 * np.sin(turn), 313 - 29 * np.sin(turn), [284]])
    facing = np.concatenate([[1], -np.sin(turn), np.sin(turn), [1]])
    steps = np.hypot(np.diff(x), 1.6 * np.diff(y)) / [pixels_per_metre(row) for row in y[1:]]
    return x, y, facing, np.concatenate([[0], np.cumsum(steps)])


_CIRCUIT = _circuit()


def target_pose(time_s: float) -> Pose:
    *tracks, metres = _CIRCUIT
    walked = metres[-1] * time_s / DURATION_S
    x, y, facing = (float(np.interp(walked, metres, track)) for track in tracks)
    return Pose((x, y), facing, walked)


class PasserBy(NamedTuple):
    outfit: Outfit
    ground_y: float
    start_x: float
    speed: float  # Pixels a second; negative is leftwards.

    def pose(self, time_s: float) -> Pose:
        lap = abs(self.speed) * DURATION_S
        x = (self.start_x + self.speed * time_s + 60) % lap - 60
        return Pose((x, self.ground_y), float(np.sign(self.speed)), x * np.sign(self.speed) / 42)


def _outfit(coat: Paint, trousers: Paint, skin_tone: float, stature: float) -> Outfit:
    skin = Paint(222, 172, 140, 32).shade(skin_tone)
    return Outfit(coat, trousers, skin, Paint(74, 58, 44, 26).shade(skin_tone), stature=stature)


PASSERS_BY = (
    PasserBy(_outfit(Paint(196, 172, 124, 21.5), Paint(44, 42, 46, 25), 1.0, 0.95), 352, 470, -44),
    PasserBy(_outfit(Paint(58, 104, 92, 23), Paint(104, 98, 88, 24), 0.55, 1.02), 310, 1130, -47),
    PasserBy(_outfit(Paint(70, 80, 118, 22), Paint(50, 50, 56, 24.5), 0.85, 0.98), 276, 590, 41),
)
