"""A calibration: where each thermal pixel lies in the visible frame."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from calibration.errors import CalibrationError
from calibration.geometry import CameraGeometry, Floats, Lens, as_points, map_points, project, resizing, translation

Model = Literal["similarity", "affine", "homography"]
Quality = Literal["good", "fair", "poor", "unchecked"]
ASPECT_TOLERANCE = 0.01  # 854x480 is 1920x1080 scaled; 640x512 is not 640x480 scaled.


@dataclass(frozen=True, slots=True)
class PointPair:
    """One spot as each camera sees it. `frame` is where in a recording it was picked."""

    visible: tuple[float, float]
    thermal: tuple[float, float]
    enabled: bool = True
    frame: int | None = None


def point_pairs(visible: ArrayLike, thermal: ArrayLike, frame: int | None = None) -> tuple[PointPair, ...]:
    rows = np.hstack([as_points(visible), as_points(thermal)]).tolist()
    return tuple(PointPair((vx, vy), (tx, ty), frame=frame) for vx, vy, tx, ty in rows)


@dataclass(frozen=True, eq=False)
class Calibration:
    """`homography` (3x3) takes a thermal pixel to a visible one; with lenses, it acts between straightened pixels."""

    homography: Floats
    visible: CameraGeometry
    thermal: CameraGeometry
    visible_lens: Lens | None = None
    thermal_lens: Lens | None = None
    points: tuple[PointPair, ...] = ()
    name: str = ""
    model: Model = "homography"
    quality: Quality = "unchecked"

    def __post_init__(self) -> None:
        matrix = np.array(self.homography, dtype=np.float64)
        if matrix.shape != (3, 3) or not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix) < 3:
            raise CalibrationError("homography: must be a 3x3 matrix of finite numbers that can be inverted")
        matrix.flags.writeable = False
        object.__setattr__(self, "homography", matrix)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Calibration) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return tuple(value.tobytes() if isinstance(value, np.ndarray) else value for value in vars(self).values())

    def to_visible(self, points: ArrayLike) -> Floats:
        return map_points(as_points(points), self.thermal_lens, self.homography, self.visible_lens)

    def to_thermal(self, points: ArrayLike) -> Floats:
        return map_points(as_points(points), self.visible_lens, np.linalg.inv(self.homography), self.thermal_lens)

    def overlap(self, count: int = 40) -> Floats:
        """The points of a `count` x `count` grid on the visible frame that the thermal camera sees too."""
        grid = self.visible.grid(count)
        return grid[self.thermal.contains(self.to_thermal(grid))]

    @property
    def has_lens(self) -> bool:
        return bool(self.visible_lens or self.thermal_lens)

    @property
    def is_mirrored(self) -> bool:
        depth = self.homography[2] @ (*self.thermal.centre, 1)
        return bool(np.linalg.det(self.homography) * depth < 0)

    @property
    def is_folded(self) -> bool:
        """Whether part of the thermal frame passes through infinity and comes back on the other side."""
        outline = self.thermal.grid(5)
        straight = self.thermal_lens.straighten(outline) if self.thermal_lens else outline
        depth = straight @ self.homography[2, :2] + self.homography[2, 2]
        return not ((depth > 0).all() or (depth < 0).all())

    def nudged(self, dx: float, dy: float) -> Self:
        """The same calibration with the thermal picture moved right and down by this many visible pixels."""
        shift = translation(dx, dy)
        lens = self.visible_lens and self.visible_lens.moved(shift)
        return replace(self, homography=shift @ self.homography, visible_lens=lens)

    def adapted(self, visible: CameraGeometry, thermal: CameraGeometry) -> Self:
        """The same rig at another resolution, flip or rotation. A change of shape is refused: it may be a crop."""
        if (visible, thermal) == (self.visible, self.thermal):
            return self
        changes = _change("visible", self.visible, visible), _change("thermal", self.thermal, thermal)
        return self.carried(*changes, visible, thermal)

    def carried(
        self, visible_change: Floats, thermal_change: Floats, visible: CameraGeometry, thermal: CameraGeometry
    ) -> Self:
        """The same mapping between other frames, given the similarity that takes each old frame to its new one."""
        return replace(
            self,
            homography=visible_change @ self.homography @ np.linalg.inv(thermal_change),
            visible=visible,
            thermal=thermal,
            visible_lens=self.visible_lens and self.visible_lens.moved(visible_change),
            thermal_lens=self.thermal_lens and self.thermal_lens.moved(thermal_change),
            points=tuple(
                replace(pair, visible=_move(visible_change, pair.visible), thermal=_move(thermal_change, pair.thermal))
                for pair in self.points
            ),
        )


def _change(camera: str, old: CameraGeometry, new: CameraGeometry) -> Floats:
    scale_x, scale_y = np.divide(new.sensor_size, old.sensor_size)
    if abs(scale_x / scale_y - 1) > ASPECT_TOLERANCE:
        raise CalibrationError(
            f"The calibration was made for {old.width}x{old.height} {camera} frames, and these are "
            f"{new.width}x{new.height}: another shape may be a crop or a stretch, so align the cameras again"
        )
    return new.from_sensor() @ resizing(scale_x, scale_y) @ np.linalg.inv(old.from_sensor())


def _move(matrix: Floats, point: tuple[float, float]) -> tuple[float, float]:
    x, y = project(matrix, as_points(point))[0]
    return float(x), float(y)
