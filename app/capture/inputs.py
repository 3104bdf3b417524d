"""What INPUT means, on the command line and in the window alike."""

from collections.abc import Sequence
from pathlib import Path

from app.capture.clip import Clip
from app.capture.images import list_images
from app.capture.recorded import open_recording
from app.capture.replay import open_clip, open_sequence
from app.capture.rig import LiveRig
from app.capture.spec import NO_SOURCE, SourceSpec, Specs
from app.errors import UserError
from app.storage.datasets import find_sequence
from app.storage.recording_format import is_recording

Source = Clip | LiveRig

_THERMAL_KINDS = ("magnity", "lepton", "boson", "p2pro")


def open_input(arguments: Sequence[str], settings: Specs = (None, None)) -> Source:
    """Open `VISIBLE THERMAL` (either may be "none"), one source alone, or a recording's or sequence's folder.

    `settings` gives each camera's flip, rotation, rate and offset; their addresses are ignored. Use the result as a
    context manager: live cameras run between entering and leaving it.
    """
    if len(arguments) == 1:
        folder = Path(arguments[0])
        if is_recording(folder) or (is_recording(folder.parent) and folder.suffix == ".json"):
            if any(spec and spec != SourceSpec(address=spec.address) for spec in settings):
                raise UserError("A recording replays as it was made: its flip, rotation, rate and offset are fixed.")
            return open_recording(folder if folder.is_dir() else folder.parent)
        if folder.is_dir() and (sequence := find_sequence(folder)):
            return open_sequence(sequence, settings)
        if folder.is_dir() and not list_images(folder):
            raise UserError(f"{folder} is not a recording, a benchmark sequence or a folder of images.")
        alone = SourceSpec(address=arguments[0])
        is_thermal = alone.kind in _THERMAL_KINDS or alone.address.lower() == "demo:thermal"
        arguments = (NO_SOURCE, alone.address) if is_thermal else (alone.address, NO_SOURCE)
    if len(arguments) != 2:
        raise UserError(f"INPUT is VISIBLE THERMAL, or one folder, but {len(arguments)} inputs were given.")
    visible, thermal = (
        None
        if address.lower() == NO_SOURCE
        else (spec or SourceSpec(address="")).model_copy(update={"address": address})
        for address, spec in zip(arguments, settings, strict=True)
    )
    return open_sources((visible, thermal))


def open_sources(specs: Specs) -> Source:
    live = {spec.is_live for spec in specs if spec}
    if not live:
        raise UserError("Give at least one source.")
    if len(live) > 1:
        raise UserError("A live camera cannot be paired with a file: give two cameras or two files.")
    return LiveRig(specs) if live.pop() else open_clip(specs)
