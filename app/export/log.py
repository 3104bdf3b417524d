"""A run's track log as a file of the user's own."""

from contextlib import closing
from pathlib import Path

from duotrack.export.outputs import drafted_file, seekable
from duotrack.model.annotations import Restored
from duotrack.pipeline.run import Run
from duotrack.storage.files import check_unread
from duotrack.storage.logs.annotations import Footage, annotations_of, write_annotations
from duotrack.storage.logs.track_log import TrackLog


def annotate_log(run: Run, log: Path) -> bool:
    """Say beside a log which footage it is of, and what its targets are. A pipe, or /dev/stdout, has no beside."""
    if is_file := log.is_file() and not log.is_symlink():
        write_annotations(log, Footage(run.timeline.about.likenesses), Restored(run.annotations.plans), anew=True)
    return is_file


def export_log(run: Run, path: Path) -> None:
    """As it now stands, in place of any file there."""
    clip = seekable(run)
    for each in (path, annotations_of(path)):
        check_unread(each, clip.about.files)
    names = {number: target.name for number, target in run.targets.items()}
    with drafted_file(path, overwrite=True) as draft, closing(TrackLog(draft, overwrite=True, names=names)) as log:
        for index in sorted({index for target in run.targets.values() for index in target.history.indices()}):
            results = {n: result for n, target in run.targets.items() if (result := target.history.at(index))}
            log.write(index, clip.time_at(index), clip.clock_at(index), results)
    annotate_log(run, path)
