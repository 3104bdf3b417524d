"""The box for one click: of many boxes around the point, the one whose inside differs most from all of its sides."""

import math
from itertools import product

import cv2
import numpy as np

from tracker_core.arrays import Floats, Vector, f32
from tracker_core.box import Box
from tracker_core.errors import TrackerError
from tracker_core.frames import Image
from tracker_core.sampling import fill_gaps, sample
from tracker_core.scene import Scene
from tracker_core.scenery.foreground import UNIT

_SIDE = 64  # Each scale's picture, in which the longer side of a box is about half.
_SMALLEST_PX, _SCALE_STEP = 14, 1.4
_TONES = 10  # Colours, or temperatures, that a picture is reduced to.
_STRIP = 0.3  # The width of the strip along each side, as a share of the box's mean side.
_SHAPES = np.array([(long / ratio, long) for long in (26, 31) for ratio in (3.6, 2.9, 2.3, 1.7, 1.2)])
_SHAPES = np.vstack([_SHAPES, _SHAPES[[2, 3, 4, 7, 8, 9], ::-1]])
_SHIFTS = np.array(list(product((-0.3, -0.15, 0, 0.15, 0.3), np.linspace(-0.36, 0.36, 9))))  # In box sizes.
_UPRIGHT, _UPRIGHT_SAY, _CENTRED_SAY = 2.7, 0.1, 0.5  # Most of what is clicked is a person, near the middle.
_CHANGE_SAY, _SIZE_SAY, _EDGE_SAY, _WEAKEST_SAY = 1.0, 0.04, 0.3, 0.4
_LEAST_SCORE = 0.3
_MOVER_SAY = 0.3
_LEAST_CONTRAST = 4  # In units of the noise.


def box_at(scene: Scene, x: float, y: float) -> Box:
    width, height = scene.size
    if not (0 <= x < width and 0 <= y < height):
        raise TrackerError(f"The point {x:g},{y:g} is outside the {width}x{height} frame")
    images = {c: image for c, image in scene.present_images().items() if not scene.cameras[c].is_fault}
    if scene.disagreement and 0 in images:
        images = {0: images[0]}
    point, scales = np.array([x, y]), math.log(max(height / _SMALLEST_PX, 1), _SCALE_STEP)
    found = [_best(scene, images, point, _SMALLEST_PX * _SCALE_STEP**step) for step in range(int(scales) + 1) if images]
    score, box = max(found, key=lambda each: each[0], default=(0.0, None))
    if box is None or score < _LEAST_SCORE:
        raise TrackerError(f"Nothing stands out at {x:.0f},{y:.0f}: drag a box around the target instead")
    return box


def _best(scene: Scene, images: dict[int, Image], point: Vector, long_side: float) -> tuple[float, Box]:
    extent = np.full(2, 2.2 * long_side)
    pitch = extent[0] / _SIDE
    sizes = np.repeat(_SHAPES, len(_SHIFTS), axis=0)
    shifts = np.tile(_SHIFTS, (len(_SHAPES), 1))
    centres = _SIDE / 2 + shifts * sizes
    corners = np.hstack([centres - sizes / 2, centres + sizes / 2])
    strip = _STRIP * np.sqrt(sizes.prod(axis=1))
    sides = [corners.copy() for _ in range(4)]
    for edge, side in enumerate(sides):
        side[:, (edge + 2) % 4], side[:, edge] = corners[:, edge], corners[:, edge] + (strip if edge > 1 else -strip)

    def contrast(planes: Floats, signed: bool) -> Vector:
        sums = np.pad(planes.cumsum(0).cumsum(1), ((1, 0), (1, 0), (0, 0)))
        inside = _means(sums, corners)
        steps = [inside - _means(sums, side) for side in sides]
        each = np.array([step[:, 0] if signed else np.abs(step).sum(axis=1) / 2 for step in steps])
        blend: Vector = (1 - _WEAKEST_SAY) * each.mean(axis=0) + _WEAKEST_SAY * each.min(axis=0)
        return blend

    scores = np.max([contrast(_tones(image, point, extent), False) for image in images.values()], axis=0)
    changes = [scene.foregrounds[c].around(point, extent, (_SIDE, _SIDE)) for c in images if c in scene.foregrounds]
    if changes:
        scores += _CHANGE_SAY * contrast((changes[-1] > UNIT)[..., None].astype(f32), True)
    scores -= _UPRIGHT_SAY * np.abs(np.log(sizes[:, 1] / sizes[:, 0] / _UPRIGHT)) + _CENTRED_SAY * (shifts**2).sum(
        axis=1
    )
    scores += _SIZE_SAY * math.log(long_side / 60)
    boxes = (corners - _SIDE / 2) * pitch + np.tile(point, 2)
    inside = (np.minimum(boxes[:, 2:], scene.size) - np.maximum(boxes[:, :2], 0)).prod(axis=1) / (
        sizes.prod(axis=1) * pitch**2
    )
    scores -= 1 - inside
    best = int(scores.argmax())
    left, top, right, bottom = boxes[best].tolist()
    box, score = Box(left, top, right - left, bottom - top), float(scores[best])
    for mover in scene.movers:
        seen = mover.box_at(scene.time_s)
        if mover.is_alone and seen.overlap(box) > 0.4 and all(each.is_fixed for each in scene.foregrounds.values()):
            score += _MOVER_SAY * seen.overlap(box)
            box = seen if seen.overlap(box) > 0.6 else box
            break
    return score, box


def _means(sums: Floats, corners: Vector) -> Floats:
    left, top, right, bottom = corners.round().clip(0, _SIDE).astype(int).T
    total = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    means: Floats = total / np.maximum((right - left) * (bottom - top), 1)[:, None]
    return means


def _tones(image: Image, point: Vector, extent: Vector) -> Floats:
    """(rows, columns, tones): how far each pixel belongs to each of the region's main colours."""
    planes = sample(image, point, extent, _SIDE, image.shape[2])
    for plane in planes:
        fill_gaps(plane)
    grey = planes.mean(axis=0)
    pixels = np.dstack([grey, *(2 * (planes - grey))]).reshape(_SIDE**2, -1)
    floor = 5.0 if image.dtype == np.uint8 else float(np.abs(np.diff(grey)).mean()) + 1e-9
    some = pixels[::7]
    labels = np.argsort(np.argsort(some[:, 0], kind="stable")) * _TONES // len(some)
    _, _, tones = cv2.kmeans(
        some,
        _TONES,
        labels.astype(np.int32)[:, None],
        (cv2.TERM_CRITERIA_MAX_ITER, 8, 0),
        1,
        cv2.KMEANS_USE_INITIAL_LABELS,
    )
    distances = ((pixels[:, None] - tones) ** 2).sum(axis=2)
    nearest = distances.min(axis=1, keepdims=True)
    belonging = np.exp((nearest - distances) / (2 * (nearest.mean() + floor**2)))
    shares: Floats = (belonging / belonging.sum(axis=1, keepdims=True)).reshape(_SIDE, _SIDE, -1).astype(f32)
    return shares
