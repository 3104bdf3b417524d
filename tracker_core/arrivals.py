"""Targets that start by themselves: which movers deserve one, and which targets have gone."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, TypeVar

from tracker_core.box import Box
from tracker_core.frames import MIN_BOX_SIDE
from tracker_core.result import State, TrackResult
from tracker_core.scene import Scene

if TYPE_CHECKING:
    from tracker_core.scenery.movers import Mover

Key = TypeVar("Key", bound=Hashable)

_LEAST_AREA, _MOST_AREA = 1 / 900, 0.4  # Of the frame.
_LEAST_WAY, _STRAIGHT = 0.22, 0.7  # How far it has come: in its own sizes, and as a share of its whole path.
_STRONG, _FAINT_WAY = 0.35, 0.9  # Foliage barely passes the threshold, so a faint mover must come further.
_RESTLESS_S = 4.0  # So must one in a place where another lately came and went without leaving it.
_THINNEST = 7  # Length over width.
_SURE_FIT = 0.65  # Of one that keeps its shape, so that its centre tells its way.
_EDGE = 0.015  # Of the frame.
_LEAST_FILL = 0.3
_COVERED = 0.35  # The share of a mover, or of a target, that makes them the same thing.
_ABANDONED_S = 0.6  # With no mover under it for this long, a target has gone.
_MISFIT, _MISFIT_LOOKS = 0.5, 2


@dataclass(frozen=True)
class News(Generic[Key]):
    arrived: list[Box] = field(default_factory=list)  # Start a target on each.
    refitted: dict[Key, Box] = field(default_factory=dict)  # Start these again: more of them has come into view.
    gone: list[Key] = field(default_factory=list)


@dataclass
class _Watch:
    seen_s: float
    misfits: int = 0


class Arrivals(Generic[Key]):
    """Call `review` on every scene, after the trackers."""

    def __init__(self) -> None:
        self._watches: dict[Key, _Watch] = {}
        self._movers: tuple[Mover, ...] = ()
        self._flickers: list[Mover] = []

    def review(self, scene: Scene, started: Mapping[Key, TrackResult], drawn: Iterable[TrackResult] = ()) -> News[Key]:
        """`started` has the results of the targets that began as arrivals, and `drawn` those of any others."""
        self._watches = {key: self._watches.get(key) or _Watch(scene.time_s) for key in started}
        news: News[Key] = News(gone=[key for key, result in started.items() if self._has_gone(scene, key, result)])
        if not scene.is_fixed:
            return news
        self._note_flickers(scene)
        kept = {key: result for key, result in started.items() if key not in news.gone}
        others = [result.box for result in drawn if result.state is not State.LOST]
        for mover in scene.movers:
            if mover.alone_s != scene.time_s or not _is_solid(mover, scene.size):
                continue
            if any(_same(mover.box, box) for box in others):
                continue
            on_it = [key for key, result in kept.items() if _same(mover.box, result.box)]
            if not on_it and _has_come_far(mover, scene, is_restless=self._is_restless(mover.box)):
                news.arrived.append(mover.box)
            elif len(on_it) == 1 and self._misfits(on_it[0], kept[on_it[0]], mover):
                news.refitted[on_it[0]] = mover.box
        return news

    def _note_flickers(self, scene: Scene) -> None:
        if scene.movers is not self._movers:
            numbers = {mover.number for mover in scene.movers}
            ended = [mover for mover in self._movers if mover.number not in numbers and mover.is_established]
            self._flickers += [mover for mover in ended if mover.box.common_area(mover.first)]
            self._flickers = [mover for mover in self._flickers if scene.time_s - mover.time_s < _RESTLESS_S]
            self._movers = scene.movers

    def _is_restless(self, box: Box) -> bool:
        return any(_same(box, flicker.first.joined(flicker.box)) for flicker in self._flickers)

    def _has_gone(self, scene: Scene, key: Key, result: TrackResult) -> bool:
        watch = self._watches[key]
        if not scene.is_fixed or any(_same(mover.box, result.box) for mover in scene.movers):
            watch.seen_s = scene.time_s
        return result.state is State.LOST or scene.time_s - watch.seen_s > _ABANDONED_S

    def _misfits(self, key: Key, result: TrackResult, mover: "Mover") -> bool:
        watch = self._watches[key]
        watch.misfits = watch.misfits + 1 if mover.box.overlap(result.box) < _MISFIT else 0
        if watch.misfits < _MISFIT_LOOKS:
            return False
        watch.misfits = 0
        return True


def _same(one: Box, other: Box) -> bool:
    return one.common_area(other) > _COVERED * min(one.area, other.area)


def _is_solid(mover: "Mover", frame_size: tuple[int, int]) -> bool:
    box = mover.box
    return (
        mover.is_steady
        and min(box.w, box.h) > max(MIN_BOX_SIDE, max(box.w, box.h) / _THINNEST)
        and _LEAST_AREA < box.area / math.prod(frame_size) < _MOST_AREA
        and mover.area > _LEAST_FILL * box.area
    )


def _has_come_far(mover: "Mover", scene: Scene, *, is_restless: bool) -> bool:
    """Leaves in the wind go to and fro, or spread, and a change of light goes nowhere."""
    now, side = mover.box, math.sqrt(mover.box.area)
    needed = side * (_LEAST_WAY if mover.strength > _STRONG and not is_restless else _FAINT_WAY)
    path, last = 0.0, now
    for looks, earlier in enumerate(reversed(mover.trail), 1):
        path, last = path + math.dist(earlier.centre, last.centre), earlier
        way = math.dist(earlier.centre, now.centre)
        across = _advance((earlier.x, earlier.w), (now.x, now.w), scene.size[0])
        down = _advance((earlier.y, earlier.h), (now.y, now.h), scene.size[1])
        advance = way if mover.fit > _SURE_FIT else math.hypot(across, down)
        if looks > 1 and way > _STRAIGHT * path and advance > needed:
            return True
    return False


def _advance(first: tuple[float, float], now: tuple[float, float], length: int) -> float:
    """How far both ends of a (start, size) have gone the same way. An end on the frame's edge cannot."""
    start, end = now[0] - first[0], sum(now) - sum(first)
    if first[0] < _EDGE * length:
        return max(end, 0)
    if sum(first) > (1 - _EDGE) * length:
        return max(-start, 0)
    return min(abs(start), abs(end)) if start * end > 0 else 0.0
