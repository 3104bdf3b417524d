"""What INPUT means, on the command line and in the window alike."""

from collections.abc import Sequence
from pathlib import Path

from duotrack.capture.files.clip import Clip
from duotrack.capture.files.demo import demo_scene
from duotrack.capture.files.images import list_images
from duotrack.capture.files.opening import holds_deep_grey, open_clip, open_sequence
from duotrack.capture.files.recorded import open_recording
from duotrack.capture.live.rig import LiveRig
from duotrack.model.errors import UserError
from duotrack.model.spec import NO_SOURCE, SourceSpec, Specs
from duotrack.storage.datasets.layouts import find_sequence
from duotrack.storage.recordings.format import recording_at

_THERMAL_KINDS = ("magnity", "lepton", "boson", "p2pro")


def open_input(arguments: Sequence[str], settings: Specs = (None, None)) -> Clip | LiveRig:
    """Open `VISIBLE THERMAL` (either may be "none"), one source alone, or a recording's or sequence's folder.

    `settings` gives each camera's flip, rotation, rate and offset; their addresses are ignored. Use the result as a
    context manager: live cameras run between entering and leaving it.
    """
    if len(arguments) == 1 and SourceSpec().at(arguments[0]).kind == "file":
        folder = Path(arguments[0])
        if recording := recording_at(folder):
            if any(spec and spec != SourceSpec().at(spec.address) for spec in settings):
                raise UserError("A recording replays as it was made: its flip, rotation, rate and offset are fixed.")
            return open_recording(recording)
        if folder.is_dir() and (sequence := find_sequence(folder)):
            return open_sequence(sequence, settings)
        if folder.is_dir() and not list_images(folder):
            raise UserError(f"{folder} is not a recording, a benchmark sequence or a folder of images.")
    return open_sources(_specs_of(arguments, settings))


def open_cameras(arguments: Sequence[str], settings: Specs = (None, None)) -> LiveRig:
    """As `open_input`, for live cameras only. The demo plays in real time, as if it were a rig."""
    specs = _specs_of(arguments, settings)
    if file := next((spec for spec in specs if spec and spec.kind == "file"), None):
        raise UserError(f"{file.name} is not a live camera. `duotrack cameras` lists those attached.")
    rig = LiveRig(specs)
    if all(spec and spec.kind == "demo" for spec in specs):
        rig.about.calibrations = [(0, demo_scene().calibration)]
    return rig


def open_sources(specs: Specs) -> Clip | LiveRig:
    live = {spec.is_live for spec in specs if spec}
    if len(live) > 1:
        raise UserError("A live camera cannot be paired with a file: give two cameras or two files.")
    if not live:
        raise UserError("Give at least one source.")
    return LiveRig(specs) if live.pop() else open_clip(specs)


def _specs_of(arguments: Sequence[str], settings: Specs) -> Specs:
    if len(arguments) == 1:
        arguments = (NO_SOURCE, arguments[0]) if _is_thermal(arguments[0]) else (arguments[0], NO_SOURCE)
    if len(arguments) != 2:
        raise UserError(f"INPUT is VISIBLE THERMAL, or one folder, but {len(arguments)} inputs were given.")
    visible, thermal = (
        None if address.lower() == NO_SOURCE else (spec or SourceSpec()).at(address)
        for address, spec in zip(arguments, settings, strict=True)
    )
    if not (visible or thermal):
        raise UserError("Give at least one source.")
    return visible, thermal


def _is_thermal(address: str) -> bool:
    spec = SourceSpec().at(address)
    if spec.kind == "file":
        return address.lower() != NO_SOURCE and holds_deep_grey(spec)
    return spec.kind in _THERMAL_KINDS or address.lower() == "demo:thermal"
