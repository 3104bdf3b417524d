"""The street that never moves: its buildings, its paving and its light."""

from dataclasses import dataclass

import cv2
import numpy as np

from duotrack_resources.demo.canvas import LEVELS_PER_DEGREE, Canvas, Image, Paint, Sprite, clouds, tint

WIDTH, HEIGHT = 640, 480
WALL_FOOT, KERB = 262, 366
WARM_WALL = 352, 496  # From x to x: the laundry's boiler is behind it.
WARM_WALL_CELSIUS = 26.0
HEADLIGHTS = (520, 236), (564, 236)
_LAMPS = 28, 338, 618
_LAMP_FOOT, _LAMP_HEAD = 360, 150
_HORIZON = -220

_STONE = Paint(176, 168, 154, 13.5)
_IRON = Paint(36, 40, 44, 9.5)
_LAMPLIGHT = Paint(255, 236, 190, 48, glows=True)


def pixels_per_metre(ground_y: float) -> float:
    return 37 * (ground_y - _HORIZON) / (WALL_FOOT - _HORIZON)


@dataclass(frozen=True)
class Street:
    lit: Image  # uint8 BGR
    light: Image  # float32 BGR gain on whatever stands at each pixel
    celsius: Image
    lamp_posts: list[Sprite]


def build_street(random: np.random.Generator) -> Street:
    canvas = Canvas((0, 0, WIDTH, HEIGHT))
    _skyline(canvas, random)
    _passage(canvas)
    _laundry(canvas, random)
    _cafe(canvas, random)
    _bookshop(canvas, random)
    _bricks(canvas, random, 588, 0, WIDTH, Paint(128, 104, 88, 13))
    for top in (40, 160):
        _window(canvas, random, 606, top, lit=top < 100)
    _ground(canvas, random)
    _furniture(canvas, random)
    _, _, layers, _, glow = canvas.finish()

    grime = clouds(random, WIDTH, HEIGHT, 1.3, 3, 9, 30, 80)[..., None]
    colour = layers[..., :3] * (1 + 0.065 * grime * (1 - 0.6 * glow))
    light = _light()
    lamps = colour * glow
    lit = colour * light * (1 - glow) + lamps + _bloom(lamps) + _reflections(lamps, random)
    celsius = layers[..., 3] / LEVELS_PER_DEGREE + 0.3 * clouds(random, WIDTH, HEIGHT, 4, 14, 60)
    return Street(
        lit=np.clip(lit, 0, 255).astype(np.uint8),
        light=light,
        celsius=_warm_the_wall(celsius),
        lamp_posts=[_lamp_post(x) for x in _LAMPS],
    )


def spot(x: float, y: float, spread_x: float, spread_y: float) -> Image:
    """A Gaussian patch over the frame, shaped (height, width, 1)."""
    across = np.exp(-(((np.arange(WIDTH, dtype=np.float32) - x) / spread_x) ** 2))
    down = np.exp(-(((np.arange(HEIGHT, dtype=np.float32) - y) / spread_y) ** 2))
    return np.outer(down, across)[..., None]


def _light() -> Image:
    warm = sum(0.62 * spot(x, 335, 125, 78) + 0.34 * spot(x, 185, 85, 85) for x in _LAMPS)
    warm += 0.4 * spot(85, 278, 80, 30) + 0.34 * spot(250, 278, 65, 28) + 0.42 * spot(455, 290, 100, 75)
    rows = np.arange(HEIGHT, dtype=np.float32)[:, None, None]
    contact = 1 - 0.4 * np.exp(-np.abs(rows - WALL_FOOT) / 5)
    return np.asarray((tint(0.53, 0.42, 0.37) + warm * tint(0.52, 0.8, 1)) * contact)


def _bloom(lamps: Image) -> Image:
    small = cv2.GaussianBlur(cv2.resize(lamps, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), (0, 0), 2.5)
    halos = sum(spot(x + 13, _LAMP_HEAD, 11, 10) + 0.3 * spot(x + 13, _LAMP_HEAD + 8, 38, 40) for x in _LAMPS)
    return np.asarray(0.22 * cv2.resize(small, (WIDTH, HEIGHT)) + halos * tint(110, 165, 200))


def _reflections(lamps: Image, random: np.random.Generator) -> Image:
    """The ground is damp, so every light leaves a broken streak on it."""
    mirrored = np.zeros_like(lamps)
    mirrored[WALL_FOOT:] = cv2.blur(lamps[WALL_FOOT : 2 * WALL_FOOT - HEIGHT : -1], (9, 41))
    streaks = sum(spot(x + 13, 450, 15, 55) for x in _LAMPS) * tint(70, 120, 160)
    ripples = cv2.resize(clouds(random, WIDTH // 5, HEIGHT, 1.5, 5, 16), (WIDTH, HEIGHT))[..., None]
    return np.asarray((0.17 * mirrored + 0.5 * streaks) * np.clip(1 + 0.45 * ripples, 0, 2))


def _warm_the_wall(celsius: Image) -> Image:
    share = np.zeros_like(celsius)
    share[172:296, WARM_WALL[0] : WARM_WALL[1]] = 1
    core, halo = (cv2.blur(cv2.blur(share, (size, size)), (size, size)) for size in (17, 61))
    share = np.minimum(0.62 * core + 0.5 * halo, 1)
    return np.asarray(celsius + share * (WARM_WALL_CELSIUS - 0.45 * (celsius - 14) - 14))


def _skyline(canvas: Canvas, random: np.random.Generator) -> None:
    for y in range(0, 130, 2):
        canvas.box(340, y, 600, y + 2, Paint(34 + 0.85 * y, 50 + 0.5 * y, 96 + 0.3 * y, 1 + y / 40, glows=True))
    for left in range(340, 600, 34):
        top = random.uniform(38, 92)
        canvas.box(left, top, left + random.uniform(26, 40), 200, Paint(84, 88, 108, 8).shade(random.uniform(0.7, 1.1)))
        for x in range(left + 4, left + 24, 7):
            for y in np.arange(top + 6, 125, 9):
                if random.random() < 0.3:
                    canvas.box(x, y, x + 2.5, y + 3.5, Paint(214, 184, 128, 11, glows=True))


def _bricks(canvas: Canvas, random: np.random.Generator, left: int, top: int, right: int, brick: Paint) -> None:
    canvas.box(left, top, right, WALL_FOOT, brick.shade(0.72, -0.3))
    for row, y in enumerate(range(top, WALL_FOOT, 5)):
        for x in range(left - 6 * (row % 2), right, 12):
            tone = random.normal(1, 0.09)
            canvas.box(max(x, left), y, min(x + 10.6, right), y + 3.6, brick.shade(tone, 2 * (tone - 1)))
    canvas.box(left, WALL_FOOT - 12, right, WALL_FOOT, _STONE.shade(0.55))


def _window(canvas: Canvas, random: np.random.Generator, x: float, y: float, *, lit: bool) -> None:
    canvas.box(x - 4, y - 7, x + 34, y, _STONE)
    canvas.box(x - 2, y, x + 32, y + 54, Paint(52, 46, 44, 17))
    room = Paint(238, 190, 118, 19, glows=True).shade(random.uniform(0.72, 1)) if lit else Paint(58, 74, 102, 10)
    for row in range(0, 52, 4):
        canvas.box(x, y + 2 + row, x + 30, min(y + 6 + row, y + 54), room.shade(1 - row / 170))
    for edge, side in ((x, 1), (x + 30, -1)):
        drawn = side * random.uniform(5, 12)
        curtain = [(edge, y + 2), (edge + drawn, y + 2), (edge + drawn * 0.6, y + 54), (edge, y + 54)]
        canvas.polygon(curtain, room.shade(0.68 if lit else 1.5, -1))
    frame = Paint(196, 192, 182, 14)
    canvas.box(x + 14.4, y + 2, x + 15.6, y + 54, frame)
    canvas.box(x, y + 20, x + 30, y + 21.2, frame)
    canvas.box(x - 5, y + 54, x + 35, y + 58, _STONE.shade(1.1, -2))
    canvas.box(x - 4, y + 58, x + 34, y + 60, Paint(50, 42, 40, 13))


def _any_colour(random: np.random.Generator, celsius: float) -> Paint:
    red, green, blue = random.uniform(50, 130) + random.uniform(0, (80, 45, 35), 3)
    return Paint(red, green, blue, celsius, glows=True)


def _door(canvas: Canvas, x: float, wood: Paint) -> None:
    canvas.box(x - 3, 176, x + 35, WALL_FOOT, wood.shade(0.5, 2.5))
    canvas.box(x, 180, x + 32, WALL_FOOT - 3, wood)
    canvas.box(x + 5, 186, x + 27, 222, Paint(206, 164, 104, 19, glows=True))
    canvas.box(x + 15.5, 186, x + 16.5, 222, wood)
    canvas.box(x + 5, 230, x + 27, 252, wood.shade(0.75, 0.8))
    canvas.oval((x + 28, 226), 1.3, 1.3, Paint(230, 200, 120, 11))
    canvas.box(x - 5, WALL_FOOT - 3, x + 37, WALL_FOOT + 1, _STONE)


def _cafe(canvas: Canvas, random: np.random.Generator) -> None:
    green = Paint(38, 84, 70, 14)
    _bricks(canvas, random, 0, 0, 192, Paint(164, 88, 66, 13.5))
    for x, lit in ((20, False), (80, True), (140, False)):
        _window(canvas, random, x, 44, lit=lit)
        _window(canvas, random, x, -46, lit=not lit)
    canvas.box(6, 128, 186, WALL_FOOT, green)
    canvas.box(3, 125, 189, 129, green.shade(1.5, -2))
    canvas.text("CORNER CAFE", (96, 140), 10, Paint(246, 222, 160, 16, glows=True))
    for y in range(170, 240, 3):
        canvas.box(14, y, 134, y + 3, Paint(232, 178, 108, 18.5, glows=True).shade(1 - (y - 170) / 170))
    for x in (34, 74, 114):
        canvas.oval((x, 186), 4.5, 3, _LAMPLIGHT.shade(1, -27))
        canvas.box(x - 13, 196, x + 11, 197, Paint(120, 76, 44, 18.5, glows=True))
        for jar in np.arange(x - 12, x + 9, 4.5):
            canvas.box(jar, 196 - random.uniform(2, 5), jar + 2.5, 196, _any_colour(random, 18.5))
        shadow = Paint(84, 52, 34, 18, glows=True)
        canvas.oval((x, 224), 11, 1.8, shadow)
        canvas.box(x - 1, 224, x + 1, 240, shadow)
        canvas.limb((x - 15, 216), (x - 13, 240), 1, 1, shadow)
        canvas.box(x + 19, 170, x + 21, 241, green)
    canvas.box(14, 246, 134, 257, green.shade(0.72, 0.6))
    _door(canvas, 146, green.shade(1.2, 1))
    for stripe, x in enumerate(range(6, 138, 11)):
        cloth = Paint(226, 216, 196, 9) if stripe % 2 else Paint(158, 44, 44, 9.4)
        splay = (x - 72) * 0.06
        canvas.polygon([(x, 151), (x + 11, 151), (x + 11.7 + splay, 171), (x + splay, 171)], cloth)
        canvas.oval((x + 5.8 + splay, 172), 5.8, 4.5, cloth.shade(0.75))


def _bookshop(canvas: Canvas, random: np.random.Generator) -> None:
    plaster, blue = Paint(204, 188, 156, 12), Paint(44, 62, 104, 13.5)
    canvas.box(192, 0, 348, WALL_FOOT, plaster)
    for y in range(132, WALL_FOOT, 13):
        canvas.box(192, y, 348, y + 0.6, plaster.shade(0.75, 0.4))
    canvas.box(192, 118, 350, 124, plaster.shade(1.12, -1.5))
    canvas.box(192, 124, 348, 127, plaster.shade(0.55, 1.5))
    for x, lit in ((210, True), (256, False), (302, False)):
        _window(canvas, random, x, 40, lit=lit)
        _window(canvas, random, x, -50, lit=False)
    canvas.box(204, 148, 296, 250, blue)
    canvas.text("BOOKS", (250, 159), 10, Paint(226, 226, 214, 15, glows=True))
    canvas.box(209, 171, 291, 243, Paint(190, 170, 128, 16.5, glows=True))
    for shelf in (188, 206, 224, 242):
        for x in np.arange(211, 288, 3.2):
            spine = _any_colour(random, 16.3)
            canvas.box(x, shelf - random.uniform(8, 14), x + 2.2, shelf, spine)
        canvas.box(209, shelf, 291, shelf + 1.2, Paint(92, 64, 42, 16, glows=True))
    canvas.box(249, 171, 251, 243, blue)
    _door(canvas, 306, blue.shade(1.2, 1))
    canvas.box(190, 0, 193.5, WALL_FOOT, _IRON.shade(1.5, 8))


def _laundry(canvas: Canvas, random: np.random.Generator) -> None:
    canvas.box(452, 78, 462, 120, Paint(130, 134, 140, 33))
    canvas.box(449, 74, 465, 79, Paint(96, 98, 104, 29))
    _bricks(canvas, random, 348, 116, 500, Paint(186, 160, 122, 14))
    canvas.box(346, 110, 502, 117, _STONE.shade(0.8, -3))
    canvas.box(374, 132, 474, 154, Paint(30, 44, 56, 13))
    canvas.text("LAUNDRY", (424, 143), 11, Paint(150, 226, 240, 22, glows=True))
    for x in (372, 446):
        canvas.box(x, 166, x + 30, 186, Paint(46, 48, 50, 23))
        for y in range(168, 185, 4):
            canvas.box(x + 1.5, y, x + 28.5, y + 1.6, Paint(150, 152, 154, 20))


def _passage(canvas: Canvas) -> None:
    """A gateway with a car waiting in it, facing the camera."""
    canvas.box(498, 124, 590, WALL_FOOT, Paint(30, 32, 38, 11))
    canvas.polygon([(498, WALL_FOOT), (514, 226), (574, 226), (590, WALL_FOOT)], Paint(58, 58, 62, 11.8))
    canvas.box(498, 122, 590, 146, _STONE.shade(0.75, -1))
    canvas.text("GARAGE", (544, 134), 8, Paint(44, 44, 50, 11))
    body = Paint(136, 142, 152, 15)
    for x in (511, 563):
        canvas.box(x, 244, x + 10, 259, Paint(16, 16, 18, 21))
    canvas.polygon([(514, 226), (522, 205), (562, 205), (570, 226)], body)
    canvas.polygon([(518, 224), (524, 209), (560, 209), (566, 224)], Paint(34, 46, 62, 12))
    canvas.polygon([(514, 225), (570, 225), (575, 234), (574, 251), (510, 251), (509, 234)], body.shade(1, 6))
    canvas.box(530, 234, 554, 241, Paint(20, 20, 24, 33))
    canvas.box(513, 245, 571, 250, Paint(32, 32, 36, 24))
    canvas.box(535, 243.5, 549, 247.5, Paint(220, 220, 210, 17))
    for lamp in HEADLIGHTS:
        canvas.oval(lamp, 6.5, 3.2, Paint(226, 230, 236, 24))
    for x in (509, 575):
        canvas.oval((x, 222), 3.2, 2, body.shade(0.7, -3))


def _ground(canvas: Canvas, random: np.random.Generator) -> None:
    def at(metres: float, y: float) -> tuple[float, float]:
        return WIDTH / 2 + metres * pixels_per_metre(y), y

    def slab(left: float, right: float, top: float, bottom: float, paint: Paint) -> None:
        canvas.polygon([at(left, top), at(right, top), at(right, bottom), at(left, bottom)], paint)

    paving = Paint(146, 142, 136, 12)
    canvas.box(0, WALL_FOOT + 1, WIDTH, KERB, paving.shade(0.74, -0.5))
    rows = np.geomspace(WALL_FOOT + 1, KERB - 5, 10)
    for row in range(len(rows) - 1):
        for metres in np.arange(-10 + 0.4 * (row % 2), 10, 0.8):
            tone = random.normal(1, 0.045)
            slab(metres, metres + 0.765, rows[row], rows[row + 1] - 1.2, paving.shade(tone, 5 * (tone - 1)))
    canvas.box(0, KERB, WIDTH, HEIGHT, Paint(74, 75, 80, 14))
    for metres in np.arange(-9, 9, 1.1):
        kerb = _STONE.shade(random.normal(1, 0.04), -2.5)
        slab(metres, metres + 1.07, KERB - 5, KERB, kerb)
        slab(metres, metres + 1.07, KERB, KERB + 5, kerb.shade(0.5, 1))
    slab(-9, 9, KERB + 12, KERB + 13.5, Paint(186, 160, 72, 13))
    slab(-4.6, -2.2, 392, 418, Paint(64, 65, 69, 14.8))
    for metres in np.arange(-7.4, 8, 3.4):
        slab(metres, metres + 1.8, 446, 450, Paint(206, 206, 198, 12.4))
    canvas.oval((430, 408), 19, 7, Paint(48, 47, 48, 17))
    canvas.oval((430, 408), 16, 5.5, Paint(82, 78, 76, 20))
    for x in range(214, 240, 4):
        canvas.box(x, KERB + 6, x + 2, KERB + 11, Paint(20, 20, 22, 17))


def _furniture(canvas: Canvas, random: np.random.Generator) -> None:
    for x in (8, 196, 594):
        canvas.oval((x + 1, 273), 13, 3, Paint(70, 68, 68, 12))
        canvas.polygon([(x - 10, 254), (x + 10, 254), (x + 7, 273), (x - 7, 273)], Paint(146, 90, 62, 11))
        for dx, dy in random.normal(0, (5.5, 8), (110, 2)):
            leaf = Paint(70, 112, 58, 9.5).shade(random.uniform(0.5, 1.2) - dy / 50, random.normal(0, 0.4))
            canvas.oval((x + dx, 240 + dy), 2.4, 1.8, leaf)


def _lamp_post(x: int) -> Sprite:
    canvas = Canvas((x - 8, _LAMP_HEAD - 14, x + 26, _LAMP_FOOT + 4))
    canvas.limb((x, _LAMP_FOOT - 20), (x, _LAMP_HEAD - 4), 1.7, 1.1, _IRON)
    canvas.limb((x, _LAMP_FOOT - 2), (x, _LAMP_FOOT - 26), 3.4, 2.4, _IRON)
    canvas.limb((x, _LAMP_HEAD - 4), (x + 12, _LAMP_HEAD - 8), 1, 1, _IRON)
    canvas.oval((x + 13, _LAMP_HEAD), 6, 4, _LAMPLIGHT)
    canvas.oval((x + 13, _LAMP_HEAD - 4), 9, 3.2, _IRON.shade(1, 22))
    return canvas.finish()
