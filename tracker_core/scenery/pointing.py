"""The box for one click: of many boxes around the point, the one that is most like a whole, separate thing."""

import math
from collections.abc import Callable
from itertools import pairwise, product

import cv2
import numpy as np

from tracker_core.arrays import Floats, Vector, f32
from tracker_core.box import Box
from tracker_core.errors import TrackerError
from tracker_core.frames import Image, usable_box
from tracker_core.sampling import fill_gaps, sample
from tracker_core.scene import Scene
from tracker_core.scenery.foreground import UNIT

Part = tuple[float, float, float, float]  # Left, top, right and bottom, in box sizes from the box's top-left corner.

_SIDE = 64  # Of each scale's picture, in which the longer side of a box is under half.
_SMALLEST_PX, _SCALE_STEP = 16, 1.4
_TONES, _FAINTEST_TONE = 10, 5.0  # The colours that a picture is reduced to; the grey levels that tell two apart.
_UPRIGHT_SHAPES = np.array([(long / ratio, long) for long in (25, 29.5) for ratio in (3.6, 2.9, 2.3, 1.7, 1.2)])
_SHAPES = np.vstack([_UPRIGHT_SHAPES, _UPRIGHT_SHAPES[[2, 3, 4, 7, 8, 9], ::-1]])
_OFFSETS = np.array(list(product(np.linspace(-0.3, 0.3, 5), np.linspace(-0.32, 0.32, 9))))  # In box sizes.
_SIZES, _SHIFTS = np.repeat(_SHAPES, len(_OFFSETS), axis=0), np.tile(_OFFSETS, (len(_SHAPES), 1))
_CORNERS = _SIDE / 2 + (_SHIFTS - 0.5) * _SIZES
_BANDS = list(pairwise((0.15, 0.4, 0.7, 1.0)))
_PERSON_ASPECT, _USUAL_PX = 2.7, 80
# The say of each cue, in the order that `_cues` gives them. Chosen for the best fit to labelled people and vehicles.
_LOOKS_SAY, _CHANGE_SAY = (7, 4.5, 2.5, 1.5, 2.5, -6.5, -3.5), (0, 3, 4, 3.5, 9, 1, -1.5)
_SAYS = np.array([*_LOOKS_SAY, *_CHANGE_SAY, -2, -38, -0.3, -5.5])
_LEAST_SCORE = 5.0


def box_at(scene: Scene, x: float, y: float) -> Box:
    width, height = scene.size
    if not (0 <= x < width and 0 <= y < height):
        raise TrackerError(f"The point {x:g},{y:g} is outside the {width}x{height} frame")
    images = {c: image for c, image in scene.present_images().items() if not scene.cameras[c].is_fault}
    if scene.disagreement and 0 in images:
        images = {0: images[0]}
    if images:
        steps = int(math.log(max(height / _SMALLEST_PX, 1), _SCALE_STEP)) + 1
        found = [_cues(scene, images, np.array([x, y]), _SMALLEST_PX * _SCALE_STEP**step) for step in range(steps)]
        boxes, cues = (np.vstack(each) for each in zip(*found, strict=True))
        scores = cues @ _SAYS
        likelihoods = np.exp(scores - scores.max())
        best = Box(*boxes[scores.argmax()].tolist())
        near = [index for index in np.argsort(-scores)[:20] if best.overlap(Box(*boxes[index])) > 0.5]
        if scores.max() > _LEAST_SCORE:
            return usable_box(Box(*np.average(boxes[near], axis=0, weights=likelihoods[near]).tolist()), width, height)
    raise TrackerError(f"Nothing stands out at {x:.0f},{y:.0f}: drag a box around the target instead")


def _cues(scene: Scene, images: dict[int, Image], point: Vector, long_side: float) -> tuple[Vector, Vector]:
    """The boxes of one scale, and a row of cues for each."""
    extent = np.full(2, 2.4 * long_side)
    pitch = extent[0] / _SIDE
    boxes = np.hstack([point + (_CORNERS - _SIDE / 2) * pitch, _SIZES * pitch])
    looks = [_shape_cues(_tones(image, point, extent), _unlike) for image in images.values()]
    changes = [scene.foregrounds[c].around(point, extent, (_SIDE, _SIDE)) for c in images if c in scene.foregrounds]
    change = (changes[-1] > UNIT).astype(f32) if changes else np.zeros((_SIDE, _SIDE), f32)
    moving = _shape_cues(change[..., None] * f32(1 if scene.is_fixed else 0.3), lambda one, other: (one - other)[:, 0])
    inside = (np.minimum(boxes[:, :2] + boxes[:, 2:], scene.size) - np.maximum(boxes[:, :2], 0)).prod(axis=1)
    priors = (
        np.abs(np.log(_SIZES[:, 1] / _SIZES[:, 0] / _PERSON_ASPECT)).clip(0, 0.9),
        (_SHIFTS**2).sum(axis=1),
        np.log(boxes[:, 2:].max(axis=1) / _USUAL_PX) ** 2,
        1 - inside / boxes[:, 2:].prod(axis=1),
    )
    return boxes, np.column_stack([*max(looks, key=lambda cues: cues[0].max()), *moving, *priors])


def _shape_cues(planes: Floats, differ: Callable[[Floats, Floats], Floats]) -> list[Floats]:
    sums = np.pad(planes.cumsum(0).cumsum(1), ((1, 0), (1, 0), (0, 0)))

    def mean(part: Part) -> Floats:
        corners = np.hstack([_CORNERS + part[:2] * _SIZES, _CORNERS + part[2:] * _SIZES])
        left, top, right, bottom = corners.round().clip(0, _SIDE).astype(int).T
        total = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        means: Floats = total / np.maximum((right - left) * (bottom - top), 1)[:, None]
        return means

    def flanks(top: float, bottom: float, inset: float, gap: float) -> Floats:
        middle = mean((inset, top, 1 - inset, bottom))
        return np.array([differ(middle, mean((left, top, left + 0.3, bottom))) for left in (gap - 0.3, 1 - gap)])

    body = np.array([flanks(top, bottom, 0.15, 0) for top, bottom in _BANDS])
    return [
        body.mean(axis=(0, 1)),  # It differs from what lies beside it,
        body.mean(axis=0).min(axis=0),  # on both sides.
        flanks(0, 0.14, 0.33, 0.25).min(axis=0),  # A head, narrower than the body.
        differ(mean((0.3, 0, 0.7, 0.12)), mean((0.3, -0.12, 0.7, 0))),  # It ends at the top,
        differ(mean((0.1, 0.87, 0.9, 1)), mean((0.1, 1, 0.9, 1.13))),  # and at the bottom,
        flanks(1, 1.25, 0.2, 0).min(axis=0),  # with no legs below,
        flanks(-0.2, 0, 0.25, 0).min(axis=0),  # and no body above.
    ]


def _unlike(one: Floats, other: Floats) -> Floats:
    distance: Floats = np.abs(one - other).sum(axis=1) / 2
    return distance


def _tones(image: Image, point: Vector, extent: Vector) -> Floats:
    """(rows, columns, tones): how far each pixel belongs to each of the region's main colours, or temperatures."""
    planes = sample(image, point, extent, _SIDE, image.shape[2])
    for plane in planes:
        fill_gaps(plane)
    grey = planes.mean(axis=0)
    pixels = np.dstack([grey, *(2 * (planes - grey))]).reshape(_SIDE**2, -1)
    floor = _FAINTEST_TONE if image.dtype == np.uint8 else 2 * float(np.abs(np.diff(grey)).mean()) + 1e-9
    some = pixels[::7]
    by_brightness = (np.argsort(np.argsort(some[:, 0])) * _TONES // len(some)).astype(np.int32)[:, None]
    rounds = (cv2.TERM_CRITERIA_MAX_ITER, 8, 0)
    tones = cv2.kmeans(some, _TONES, by_brightness, rounds, 1, cv2.KMEANS_USE_INITIAL_LABELS)[2]
    distances = ((pixels[:, None] - tones) ** 2).sum(axis=2)
    nearest = distances.min(axis=1, keepdims=True)
    belonging = np.exp((nearest - distances) / (2 * (nearest.mean() + floor**2)))
    shares: Floats = (belonging / belonging.sum(axis=1, keepdims=True)).reshape(_SIDE, _SIDE, -1).astype(f32)
    return shares
