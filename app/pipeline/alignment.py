"""Bringing a pair into one set of pixels."""

from dataclasses import dataclass
from functools import lru_cache

from calibration import Aligner, Calibration, CalibrationError
from duotrack.capture.timeline import Geometries
from duotrack.model.frames import Image, Pair


@dataclass(frozen=True, slots=True)
class Alignment:
    """How one rig's frames line up. With a `problem` they do not, and the thermal camera is left out."""

    aligner: Aligner | None = None
    problem: str | None = None

    def images(self, pair: Pair) -> tuple[Image | None, Image | None]:
        visible, thermal = pair.images
        if self.problem or thermal is None:
            return visible, None
        return visible, self.aligner.warp(thermal) if self.aligner else thermal


@lru_cache(maxsize=4)
def align(calibration: Calibration | None, geometries: Geometries, has_both: bool) -> Alignment:
    visible, thermal = geometries
    if not has_both or thermal is None:
        return Alignment()
    if calibration:
        try:
            return Alignment(Aligner(calibration.adapted(visible or calibration.visible, thermal)))
        except CalibrationError as error:
            return Alignment(problem=f"{error}.")
    if visible and (visible.width, visible.height) != (thermal.width, thermal.height):
        sizes = f"{visible.width}x{visible.height} and {thermal.width}x{thermal.height}"
        return Alignment(problem=f"The cameras are not aligned: their frames are {sizes}, with no calibration.")
    return Alignment()
