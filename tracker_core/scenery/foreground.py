"""How one frame differs from its camera's background."""

from dataclasses import dataclass

import cv2
import numpy as np

from tracker_core.arrays import Bytes, Vector

UNIT = 32  # A change map's value at a pixel's threshold.
FIXED_TRAVEL = 0.02


@dataclass(frozen=True)
class Foreground:
    change: Bytes  # At low resolution, in `UNIT`s of each pixel's threshold.
    from_frame: Vector  # 3x3, from frame coordinates to indices of `change`.
    frame_size: tuple[int, int]
    age_s: float = 0.0  # Since the background was begun.
    travel: float = 0.0  # The camera's recent speed, in picture widths a second. Shake averages out.
    is_still: bool = False  # Whether the picture is known not to have moved since the last frame.
    is_askew: bool = False  # Whether `change` has to be resampled to lie over the frame.
    blind: Bytes | None = None  # 255 where the frame has no data, if anywhere.

    @property
    def is_fixed(self) -> bool:
        return self.travel < FIXED_TRAVEL

    def whole(self) -> Bytes:
        if not self.is_askew:
            return self.change
        size = np.array(self.frame_size, float)
        return self.around(size / 2, size, self.change.shape[::-1])

    def around(self, centre: Vector, extent: Vector, shape: tuple[int, ...]) -> Bytes:
        """The change in a region of the frame, resampled to (columns, rows)."""
        (x, y), (w, h) = centre.tolist(), extent.tolist()
        across, down = w / shape[0], h / shape[1]
        to_frame = np.array([[across, 0, x + (across - w) / 2], [0, down, y + (down - h) / 2], [0, 0, 1]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self.change, self.from_frame[:2] @ to_frame, shape, flags=flags).view(np.uint8)
