"""Opening footage: two files or folders, the demo, a benchmark sequence or a recording."""

from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from duotrack.capture.files.clip import Channel, Clip
from duotrack.capture.files.demo import DEMO_ADDRESSES, DemoStream, demo_scene
from duotrack.capture.files.images import DEFAULT_FPS, ImageStream, list_images, read_image
from duotrack.capture.files.stream import Stream
from duotrack.capture.files.video import VideoFile, VideoStream
from duotrack.model.errors import UserError
from duotrack.model.events import Stretch
from duotrack.model.frames import Role
from duotrack.model.likeness import Likeness
from duotrack.model.spec import NO_SOURCE, SourceSpec, Specs
from duotrack.storage.datasets.format import DESCRIPTION_FILE, TIMES_FILE, has_tracker_labels, read_image_times
from duotrack.storage.datasets.labels import Boxes
from duotrack.storage.datasets.layouts import Sequence
from duotrack.storage.files import is_image
from tracker_core import Box


def open_clip(specs: Specs) -> Clip:
    """Open a visible and a thermal source, either of which may be None."""
    streams = _open_streams(specs)
    visible, thermal = streams
    untimed = not any(spec and (spec.offset_s or spec.fps) for spec in specs)
    if isinstance(visible, ImageStream) and isinstance(thermal, ImageStream) and untimed:
        counts = len(visible.times), len(thermal.times)
        if counts[0] != counts[1]:
            raise UserError(
                f"There are {counts[0]} visible and {counts[1]} thermal images, so it is unclear which belong "
                "together. Give each folder's frame rate (--fps 25,50), or make the counts equal."
            )
    clip = _clip_of(" + ".join(Path(spec.name).name for spec in specs if spec), streams, specs)
    if all(spec is None or spec.name.lower() == DEMO_ADDRESSES[role] for role, spec in enumerate(specs)):
        _describe_demo(clip, specs)
    return clip


def open_sequence(sequence: Sequence, settings: Specs = (None, None)) -> Clip:
    """Open a benchmark sequence. `settings` gives each camera's flip, rotation, rate and offset."""
    visible, thermal = (
        (spec or SourceSpec()).at(str(path.absolute())) if path else None
        for path, spec in zip((sequence.visible, sequence.thermal), settings, strict=True)
    )
    streams = _open_streams((visible, thermal))
    if not any(spec and spec.fps for spec in settings) and (times := read_image_times(sequence.folder)) is not None:
        for stream in streams:
            if stream and len(stream.times) == len(times):
                stream.times = times
    clip = _clip_of(sequence.name, streams, (visible, thermal))
    about = clip.about
    about.arguments = [str(sequence.folder.resolve())]
    about.files += [file for files in sequence.label_files.values() for file in files]
    about.files += [sequence.folder / TIMES_FILE, sequence.folder / DESCRIPTION_FILE]
    about.is_demonstration = bool(sequence.label_files) and not (sequence.folder / DESCRIPTION_FILE).exists()
    counts = [len(stream.times) for stream in streams if stream]
    if len(set(counts)) > 1:
        about.notes.append(f"{sequence.name} has {counts[0]} visible and {counts[1]} thermal frames.")
    reference = visible or thermal
    if sequence.truths is not None and reference and _is_upright(reference):
        _place_labels(clip, sequence.truths)
        about.labels_name = "Tracker's labels" if has_tracker_labels(sequence.folder) else about.labels_name
    return clip


def _place_labels(clip: Clip, truths: Boxes) -> None:
    """From the reference camera's frames to the clip's pairs."""
    padded = np.concatenate([truths, np.full((len(truths), 1, 4), np.nan)], axis=1)
    placed = padded[:, np.minimum(clip.table.frames[:, clip.cameras[0]], truths.shape[1])]
    placed[(placed[..., 2:] <= 0).any(axis=-1)] = np.nan
    if len(labelled := np.flatnonzero(np.isfinite(placed[0, :, 0]))):
        clip.about.labels = placed
        clip.about.first_box = int(labelled[0]), Box(*placed[0, labelled[0]].tolist())


def _is_upright(spec: SourceSpec) -> bool:
    return spec.flip == "none" and not spec.rotation


def _clip_of(name: str, streams: list[Stream | None], specs: Specs) -> Clip:
    visible, thermal = (Channel(s, spec) if s and spec else None for s, spec in zip(streams, specs, strict=True))
    clip = Clip.paired_by_time(name, (visible, thermal))
    clip.about.files = [spec.path for spec in specs if spec and spec.kind == "file"]
    if len(clip.about.files) == len(clip.cameras):
        clip.about.arguments = [str(spec.path.absolute()) if spec else NO_SOURCE for spec in specs]
    for role, channel in zip(Role, clip.channels, strict=True):
        if channel:
            clip.about.likenesses[role.label] = Likeness.of(channel.frame(0).image)
    return clip


def _open_streams(specs: Specs) -> list[Stream | None]:
    # Videos first: an image folder beside a video runs at that video's rate unless told otherwise.
    streams: list[Stream | None] = [None, None]
    fps = DEFAULT_FPS
    for role, spec in sorted(zip(Role, specs, strict=True), key=lambda item: _holds_images(item[1])):
        if spec is not None:
            streams[role] = stream = _open_stream(spec, role, fps)
            fps = stream.fps if isinstance(stream, VideoStream) else fps
    return streams


def _holds_images(spec: SourceSpec | None) -> bool:
    return spec is not None and (spec.path.is_dir() or is_image(spec.path))


def holds_deep_grey(spec: SourceSpec) -> bool:
    """Whether a file or folder has one channel of more than 8 bits, which is how thermal cameras save."""
    path = spec.path
    with suppress(UserError):  # Opening it for real says what is wrong.
        if not _holds_images(spec):
            if path.is_file():
                with closing(VideoFile(path, Role.THERMAL)) as video:
                    return video.is_deep_grey
        elif paths := list_images(path) if path.is_dir() else [path]:
            image = read_image(paths[0])
            return image.ndim == 2 and image.itemsize > 1
    return False


def _open_stream(spec: SourceSpec, role: Role, fps: float) -> Stream:
    if spec.kind == "demo":
        return DemoStream(spec.target.lower(), role)
    path = spec.path
    if "://" in spec.name or (spec.address.has_password and not path.exists()):
        raise UserError(f"{spec.name} cannot be opened: network cameras are reached by rtsp:// or rtsps://.")
    if not path.exists():
        raise UserError(f"{spec.name} does not exist.")
    if path.is_file() and not path.stat().st_size:
        raise UserError(f"{path} is empty.")
    return ImageStream(path, role, spec.fps or fps) if _holds_images(spec) else VideoStream(path, role)


def _describe_demo(clip: Clip, specs: Specs) -> None:
    scene = demo_scene()
    clip.name = "Demo"
    clip.about.is_demonstration = True
    clip.about.stretches = tuple(Stretch(event.name, event.start_s, event.end_s) for event in scene.events)
    clip.about.calibrations = [(0, scene.calibration)]
    visible = specs[Role.VISIBLE]
    if visible and _is_upright(visible):
        clip.about.first_box = int(np.argmax(clip.table.frames[:, Role.VISIBLE] == 0)), scene.truth(0)
