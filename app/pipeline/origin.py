"""Where an open clip came from, and the labels that lie there."""

from pathlib import Path

import numpy as np

from duotrack.capture.files.clip import Clip
from duotrack.capture.files.demo import DEMO_ADDRESSES
from duotrack.capture.files.recorded import RecordedStream
from duotrack.model.spec import NO_SOURCE, Specs
from duotrack.storage.datasets.labels import Boxes
from duotrack.storage.datasets.layouts import Sequence, find_sequence


def recording_folder(clip: Clip) -> Path | None:
    streams = (channel.stream for channel in clip.channels if channel)
    return next((stream._folder.resolve() for stream in streams if isinstance(stream, RecordedStream)), None)


def specs_of(clip: Clip) -> Specs:
    visible, thermal = (channel._spec if channel else None for channel in clip.channels)
    return visible, thermal


def _sequence_of(clip: Clip) -> Sequence | None:
    paths = [spec.path.absolute() if spec else None for spec in specs_of(clip)]
    first = next(filter(None, paths))
    sequence = find_sequence(first.parent) if clip.first_box and first.exists() else None
    return sequence if sequence and paths == [sequence.visible, sequence.thermal] else None


def input_of(clip: Clip) -> list[str] | None:
    """The INPUT that opens this clip again; None for the demo."""
    if folder := recording_folder(clip):
        return [str(folder)]
    if sequence := _sequence_of(clip):
        return [str(sequence.folder)]
    if any(spec and spec.name.lower() in DEMO_ADDRESSES for spec in specs_of(clip)):
        return None
    return [str(spec.path.absolute()) if spec else NO_SOURCE for spec in specs_of(clip)]


def truths_of(clip: Clip) -> Boxes | None:
    """The labelled target, (1 or 2, pairs, 4), with NaN on a pair that has no label."""
    if (sequence := _sequence_of(clip)) is None or (truths := sequence.truths) is None:
        return None
    numbers = clip.timeline.frames[:, 0 if clip.channels[0] else 1]
    padded = np.concatenate([truths, np.full((len(truths), 1, 4), np.nan)], axis=1)
    placed = padded[:, np.minimum(numbers, truths.shape[1])]
    placed[(placed[..., 2:] <= 0).any(axis=-1)] = np.nan
    return placed
