"""What moves: people and a lorry, drawn in metres with y pointing up from the ground."""

from dataclasses import dataclass
from math import cos, pi, sin

from duotrack_resources.demo.canvas import Canvas, Paint, Point, Sprite
from duotrack_resources.demo.street import pixels_per_metre

PERSON_SIZE = 0.66, 1.8
LORRY_LENGTH = 6.0
_STRIDE = 1.15  # Metres covered by two steps.


@dataclass(frozen=True)
class Outfit:
    coat: Paint
    trousers: Paint
    skin: Paint
    hair: Paint
    bag: Paint | None = None
    stature: float = 1.0


@dataclass(frozen=True)
class Pose:
    feet: Point
    facing: float  # 1 to the right, -1 to the left, 0 towards or away from the camera.
    walked: float  # Metres.


def draw_person(outfit: Outfit, pose: Pose) -> Sprite:
    scale = pixels_per_metre(pose.feet[1]) * outfit.stature
    canvas = Canvas((-0.6, -0.1, 0.6, 1.9), pose.feet, (scale, -scale), detail=3)
    facing, frontal = pose.facing, (1 - min(1, pose.facing**2)) ** 0.5
    phase = 2 * pi * pose.walked / _STRIDE
    hip = 0.92 + 0.018 * cos(2 * phase)
    shoulder, lean = hip + 0.5, 0.03 * facing

    def joint(start: Point, length: float, angle: float) -> Point:
        return start[0] + facing * length * sin(angle), start[1] - length * cos(angle)

    def leg(side: int, tone: float) -> None:
        beat = phase + (side < 0) * pi
        swing, bend = 0.08 + 0.36 * sin(beat), 0.1 + 0.75 * max(0, cos(beat + 0.6)) ** 2
        top = side * 0.09 * frontal, hip
        knee = joint(top, 0.44, swing)
        ankle = joint(knee, 0.43, swing - bend)
        canvas.limb(top, knee, 0.095, 0.066, outfit.trousers.shade(tone))
        canvas.limb(knee, ankle, 0.064, 0.044, outfit.trousers.shade(tone * 0.9, -0.8))
        canvas.limb(ankle, joint(ankle, 0.14, 1.4 + 0.7 * (swing - bend)), 0.045, 0.032, Paint(32, 30, 30, 23))

    def arm(side: int, tone: float) -> None:
        swing = -0.38 * side * sin(phase)
        top = lean + side * 0.2 * frontal, shoulder - 0.02
        elbow = joint(top, 0.29, swing)
        wrist = joint(elbow, 0.26, swing + 0.4)
        canvas.oval(joint(wrist, 0.05, swing + 0.4), 0.036, 0.046, outfit.skin.shade(tone, -3))
        canvas.limb(top, elbow, 0.062, 0.052, outfit.coat.shade(tone, 0.7))
        canvas.limb(elbow, wrist, 0.052, 0.04, outfit.coat.shade(tone))

    arm(-1, 0.6)
    leg(-1, 0.68)
    leg(1, 1)
    if outfit.bag:
        back = -0.16 * facing
        canvas.limb((back, shoulder - 0.1), (back - lean, hip + 0.2), 0.09, 0.11, outfit.bag)
    girth = 0.135 + 0.05 * frontal
    canvas.limb((0, hip + 0.03), (lean, shoulder - 0.07), girth, girth + 0.005, outfit.coat.shade(0.8))
    canvas.limb((lean, hip + 0.12), (2 * lean, shoulder - 0.05), girth * 0.65, girth * 0.8, outfit.coat.shade(1, 0.8))
    arm(1, 1.12)
    canvas.limb((lean, shoulder + 0.07), (1.5 * lean, shoulder + 0.16), 0.046, 0.042, outfit.skin.shade(0.75, 1))
    canvas.oval((2 * lean, shoulder + 0.225), 0.09, 0.112, outfit.skin)
    canvas.oval((lean, shoulder + 0.285), 0.096, 0.068, outfit.hair)
    canvas.oval((-0.3 * lean, shoulder + 0.24), 0.06 * abs(facing), 0.08, outfit.hair)
    return canvas.finish()


def draw_lorry(ground_y: float) -> Sprite:
    """A box lorry heading right, with its tail at x = 0."""
    scale = pixels_per_metre(ground_y)
    canvas = Canvas((-0.1, -0.2, LORRY_LENGTH + 0.1, 3.75), (0, ground_y), (scale, -scale))
    white, cab, dark = Paint(226, 228, 230, 11), Paint(52, 104, 160, 14), Paint(22, 22, 24, 19)
    canvas.limb((0.3, 0.1), (5.7, 0.1), 0.22, 0.22, Paint(26, 26, 30, 15))
    canvas.box(0.1, 0.3, 5.6, 0.85, dark)
    canvas.box(2.3, 0.38, 3.3, 0.72, Paint(110, 112, 118, 34))
    for band in range(12):
        canvas.box(0, 0.8 + band * 0.2, 4.3, 1 + band * 0.2, white.shade(0.8 + band / 60, -band / 12))
    canvas.polygon([(0, 3.2), (4.3, 3.2), (4.22, 3.68), (0.08, 3.68)], white.shade(1.1, -4))
    for x in (0, 1.42, 2.84, 4.26):
        canvas.box(x, 0.8, x + 0.04, 3.2, white.shade(0.72, 1.5))
    canvas.polygon([(0, 1.05), (4.3, 1.05), (4.3, 1.6), (0, 1.25)], cab.shade(1, -3))
    canvas.text("REMOVALS", (2.15, 2.3), 0.4, cab.shade(0.8, -3))
    canvas.polygon([(4.4, 0.45), (6, 0.45), (6, 1.45), (5.68, 2.45), (4.4, 2.45)], cab)
    canvas.polygon([(4.4, 2.45), (5.68, 2.45), (5.55, 2.85), (4.42, 2.85)], cab.shade(1.3, -3))
    canvas.polygon([(4.75, 1.55), (5.82, 1.45), (5.58, 2.28), (4.75, 2.28)], Paint(34, 44, 58, 18))
    canvas.box(4.62, 0.9, 4.64, 2.35, cab.shade(0.5, 3))
    canvas.box(5.6, 0.42, 6.05, 0.7, dark.shade(2, 12))
    canvas.box(5.85, 0.85, 6.03, 1.05, Paint(255, 246, 214, 36, glows=True))
    canvas.box(-0.04, 0.6, 0.12, 0.8, Paint(255, 50, 36, 22, glows=True))
    for x in (1.15, 5.0):
        canvas.oval((x, 0.46), 0.54, 0.54, dark.shade(0.6, 3))
        canvas.oval((x, 0.42), 0.44, 0.44, dark.shade(1.5, 10))
        canvas.oval((x, 0.42), 0.24, 0.24, Paint(160, 162, 168, 24))
        canvas.oval((x, 0.42), 0.09, 0.09, dark.shade(2, 18))
    return canvas.finish()
