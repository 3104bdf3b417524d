"""An MP4 of a run, at the footage's own timing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import av

from duotrack.export.outputs import Progress, drafted_file, no_progress, seekable
from duotrack.pipeline.run import Run
from duotrack.pipeline.step import Step
from duotrack.render.thermal import PALETTES
from duotrack.storage.encoding import Encoder
from duotrack.storage.files import check_unread

DEFAULT_PALETTE = next(iter(PALETTES))

# B-frames would put the first picture after time zero, which some players show as a black one.
_H264 = {"preset": "superfast", "crf": "21", "g": "50", "bf": "0"}


@contextmanager
def video_writer(
    run: Run,
    selected: int,
    path: Path,
    first: Step,
    end_s: float,
    palette: str = DEFAULT_PALETTE,
    *,
    overwrite: bool = False,
) -> Iterator[Callable[[Run, Step], None]]:
    """Writes `first`, and yields a function that adds each later step. `end_s` is infinite where it is unknown."""
    from duotrack.export.composition import Composer  # Matplotlib takes half a second to load.

    check_unread(path, run.timeline.about.files)
    composer = Composer(run, selected, first, end_s, palette)
    with (
        drafted_file(path, overwrite=overwrite) as draft,
        av.open(str(draft.absolute()), "w", format="mp4", container_options={"movflags": "faststart"}) as container,
    ):
        encoder = Encoder(container, picture := composer.picture(run, first), _H264)
        encoder.write(picture, 0)

        def add(run: Run, step: Step) -> None:
            encoder.write(composer.picture(run, step), step.pair.time_s - first.pair.time_s)

        yield add
        encoder.finish()


def export_video(
    run: Run,
    selected: int,
    path: Path,
    frames: range,
    palette: str = DEFAULT_PALETTE,
    *,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> None:
    with seekable(run).twin() as clip:
        steps, end_s = replace(run, timeline=clip).steps(frames), clip.time_at(frames[-1])
        with video_writer(run, selected, path, next(steps), end_s, palette, overwrite=overwrite) as add:
            for done, step in enumerate(steps, 2):
                add(run, step)
                progress(done, len(frames))
