"""OpenCV's single-camera trackers, for comparison."""

from pathlib import Path
from typing import Any

import cv2

from calibration.structure import stretched, to_grey
from duotrack.model.errors import UserError
from duotrack.model.frames import Image
from tracker_core import Box, CameraStatus, State, TrackResult

# OpenCV's class, and for each of its model files the parameter that names it and a word in the file's name.
_KINDS: dict[str, tuple[str, dict[str, str]]] = {
    "mil": ("TrackerMIL", {}),
    "kcf": ("TrackerKCF", {}),
    "csrt": ("TrackerCSRT", {}),
    "nanotrack": ("TrackerNano", {"backbone": "backbone", "neckhead": "head"}),
    "vit": ("TrackerVit", {"net": "vit"}),
    "dasiamrpn": ("TrackerDaSiamRPN", {"model": "model", "kernel_cls1": "cls1", "kernel_r1": "r1"}),
}
PEERS = tuple(_KINDS)
_SMALLEST_SIDE = 5  # MIL never returns from a smaller box.


def installed_peers() -> list[str]:
    return [name for name, (kind, _) in _KINDS.items() if hasattr(cv2, kind)]


def model_files(name: str, folder: Path | None) -> dict[str, Path]:
    kind, words = _KINDS[name]
    if not hasattr(cv2, kind):
        raise UserError(f"This build of OpenCV has no {name} tracker; it has {', '.join(installed_peers())}")
    if words and folder is None:
        raise UserError(f"{name} needs its ONNX files: name their folder with --peer-weights")
    files = {}
    for parameter, word in words.items():
        matches = [path for path in (folder or Path()).glob("*.onnx") if word in path.stem.lower()]
        if len(matches) != 1:
            raise UserError(f'{name} needs one .onnx file with "{word}" in its name; {folder} has {len(matches)}')
        files[parameter] = matches[0]
    return files


class Peer:
    """Sees the one camera that it is given, or an even blend of both."""

    def __init__(self, name: str, folder: Path | None, seed: int) -> None:
        kind: Any = getattr(cv2, _KINDS[name][0])
        parameters = kind.Params()
        for parameter, path in model_files(name, folder).items():
            setattr(parameters, parameter, str(path))
        cv2.setRNGSeed(seed)
        self._tracker = kind.create(parameters)
        self._box = Box(0, 0, 0, 0)

    def start(self, visible: Image | None, thermal: Image | None, box: Box, time_s: float) -> TrackResult:
        if min(box.w, box.h) < _SMALLEST_SIDE:
            raise UserError(f"OpenCV's trackers need a first box of at least {_SMALLEST_SIDE} pixels a side")
        self._tracker.init(_picture(visible, thermal), [round(side) for side in box])
        self._box = box
        return self._result(visible, thermal, found=True)

    def update(self, visible: Image | None, thermal: Image | None, time_s: float) -> TrackResult:
        found, box = self._tracker.update(_picture(visible, thermal))
        if found:
            self._box = Box(*map(float, box))
        return self._result(visible, thermal, found=found)

    def _result(self, visible: Image | None, thermal: Image | None, *, found: bool) -> TrackResult:
        share = 0.0 if visible is None else 1.0 if thermal is None else 0.5
        seen, felt = (CameraStatus.MISSING if frame is None else CameraStatus.OK for frame in (visible, thermal))
        state = State.TRACKING if found else State.LOST
        return TrackResult(self._box, (share, 1 - share), float(found), state, (seen, felt))


def _picture(visible: Image | None, thermal: Image | None) -> Image:
    frames = [
        frame if frame.dtype == "uint8" else stretched(to_grey(frame))
        for frame in (visible, thermal)
        if frame is not None
    ]
    colour = [frame if frame.ndim == 3 else cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR) for frame in frames]
    return cv2.addWeighted(colour[0], 0.5, colour[1], 0.5, 0) if len(colour) == 2 else colour[0]
