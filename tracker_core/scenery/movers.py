"""Everything that moves before the background, each with a course, linked from one look to the next."""

import math
from dataclasses import dataclass, replace

from tracker_core.box import Box
from tracker_core.scenery.blobs import Blob

_LEAST_FIT = 0.1
_ESTABLISHED_LOOKS, _STEADY_FIT = 3, 0.42
_UNSEEN_S, _MERGED_S = 0.5, 2.0  # How long a mover is kept with no blob, and with none of its own.
_VELOCITY_RATE, _TRAIL = 0.35, 14
_INSIDE = 0.5  # The share of a mover's box in a blob that makes it part of the blob.


@dataclass(frozen=True, slots=True)
class Mover:
    number: int
    box: Box
    area: float  # Of its blob, in pixels.
    velocity: tuple[float, float]  # Pixels a second.
    first: Box
    born_s: float
    time_s: float  # Of `box`.
    alone_s: float  # When it last had a blob of its own.
    strength: float  # Of its blobs lately.
    looks: int = 1
    trail: tuple[Box, ...] = ()  # Its last few boxes, oldest first.
    fit: float = 0.5  # How well its blobs have lately matched what was expected, from 0 to 1.

    @property
    def is_established(self) -> bool:
        return self.looks >= _ESTABLISHED_LOOKS

    @property
    def is_steady(self) -> bool:
        """One thing, and not a flicker."""
        return self.is_established and self.fit > _STEADY_FIT

    @property
    def is_alone(self) -> bool:
        return self.alone_s == self.time_s

    def box_at(self, time_s: float) -> Box:
        box, ahead = self.box, time_s - self.time_s
        return Box(box.x + ahead * self.velocity[0], box.y + ahead * self.velocity[1], box.w, box.h)


class Movers:
    def __init__(self) -> None:
        self.movers: tuple[Mover, ...] = ()
        self._count = 0

    def link(self, blobs: list[Blob], time_s: float) -> None:
        expected = {mover.number: mover.box_at(time_s) for mover in self.movers}
        fits = [
            (fit * (1.5 if mover.is_established else 1), mover.number, index)
            for mover in self.movers
            for index, blob in enumerate(blobs)
            if (fit := _fit(expected[mover.number], blob.box, mover.looks)) > _LEAST_FIT
        ]
        owners: dict[int, int] = {}
        places: dict[int, int] = {}
        for _, number, index in sorted(fits, reverse=True):
            if index not in owners and number not in places:
                owners[index], places[number] = number, index
        shared = {}
        for mover in self.movers:
            if mover.number not in places and mover.is_established and time_s - mover.alone_s < _MERGED_S:
                box = expected[mover.number]
                for index, number in owners.items():
                    is_inside = box.common_area(blobs[index].box) > _INSIDE * box.area
                    if is_inside and box.area > 0.25 * expected[number].area:
                        shared[mover.number] = index
        found = dict(enumerate(blobs))
        for index, blob in enumerate(blobs):
            if index not in owners and (whole := _whole_of(blob, found, places, expected)) is not None:
                found[whole] = found[whole].joined(found.pop(index))
        movers = []
        for mover in self.movers:
            place, box = places.get(mover.number, shared.get(mover.number)), expected[mover.number]
            if place is None:
                if mover.is_established and time_s - mover.alone_s < _UNSEEN_S:
                    movers.append(replace(mover, box=box, time_s=time_s))
            elif place in shared.values() and mover.is_established:
                movers.append(replace(mover, box=_kept_within(box, found[place].box), time_s=time_s))
            else:
                movers.append(_seen(mover, box, found[place], time_s))
        for index, blob in found.items():
            if index not in owners:
                self._count += 1
                movers.append(
                    Mover(self._count, blob.box, blob.area, (0.0, 0.0), blob.box, time_s, time_s, time_s, blob.strength)
                )
        self.movers = tuple(movers)


def _fit(expected: Box, seen: Box, looks: int) -> float:
    """Overlap, or for something new whose speed is unknown, nearness and a like size."""
    if abs(expected.x - seen.x) > 2 * (expected.w + seen.w) or abs(expected.y - seen.y) > expected.h + seen.h:
        return 0.0
    distance = math.dist(expected.centre, seen.centre) / math.sqrt(expected.area)
    alike = min(expected.area, seen.area) / max(expected.area, seen.area)
    return max(expected.overlap(seen), 0.4 * alike * (1 - distance / (2.0 if looks == 1 else 1.0)))


def _whole_of(piece: Blob, found: dict[int, Blob], places: dict[int, int], expected: dict[int, Box]) -> int | None:
    """The blob that, with this piece, is more like the mover that was expected there."""
    for number, index in places.items():
        box, whole = expected[number], found[index].box
        is_part = box.common_area(piece.box) > _INSIDE * piece.box.area and piece.area < 0.5 * found[index].area
        if is_part and box.overlap(whole.joined(piece.box)) > box.overlap(whole):
            return index
    return None


def _kept_within(box: Box, group: Box) -> Box:
    w, h = min(box.w, group.w), min(box.h, group.h)
    return Box(min(max(box.x, group.x), group.x + group.w - w), min(max(box.y, group.y), group.y + group.h - h), w, h)


def _seen(mover: Mover, expected: Box, blob: Blob, time_s: float) -> Mover:
    (x, y), (old_x, old_y), fit = blob.box.centre, expected.centre, expected.overlap(blob.box)
    alike = min(expected.h, blob.box.h) / max(expected.h, blob.box.h)  # A change of size moves the centre too.
    rate = max(_VELOCITY_RATE * alike**2, 1 / mover.looks) / (time_s - mover.alone_s)
    return replace(
        mover,
        box=blob.box,
        area=blob.area,
        velocity=(mover.velocity[0] + rate * (x - old_x), mover.velocity[1] + rate * (y - old_y)),
        time_s=time_s,
        alone_s=time_s,
        strength=mover.strength + _VELOCITY_RATE * (blob.strength - mover.strength),
        looks=mover.looks + 1,
        trail=(*mover.trail[1 - _TRAIL :], mover.box),
        fit=mover.fit + _VELOCITY_RATE * (fit - mover.fit),
    )
