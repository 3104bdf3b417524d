"""The targets and events that were saved with a recording."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from duotrack.capture.files.clip import Clip
from duotrack.pipeline.engine import Step
from duotrack.pipeline.history import CAPACITY, History
from duotrack.pipeline.target import Target
from duotrack.storage.logs.events import EVENTS_FILE, NAMES_FILE, Incident, read_incidents, read_names
from duotrack.storage.logs.track_log import read_track_log
from duotrack.storage.recordings.format import TRACK_FILE

_LONGEST_SKIP = 15  # Pairs.


def saved_targets(folder: Path, clip: Clip) -> dict[int, Target]:
    names = read_names(folder / NAMES_FILE) if (folder / NAMES_FILE).is_file() else {}
    targets: dict[int, Target] = {}
    times = clip.times.tolist()
    for frame, number, result in read_track_log(folder / TRACK_FILE) if (folder / TRACK_FILE).is_file() else ():
        if 0 <= frame < len(times):
            if number not in targets:
                target = targets[number] = Target.numbered(number)
                target.name, target.history = names.get(number, target.name), History(max(CAPACITY, len(times)))
            targets[number].history.add(frame, times[frame], result)
    return targets


def bridged(step: Step, targets: Mapping[int, Target]) -> Step:
    """For display. A pair that the live tracker skipped keeps the box before it, which would otherwise flicker."""
    results = dict(step.results)
    for number in targets.keys() - results.keys():
        history = targets[number].history
        before, after = history.last_before(step.pair.index), history.first_from(step.pair.index)
        is_skip = before is not None and after is not None and after - before <= _LONGEST_SKIP
        if is_skip and (result := history.at(before or 0)):
            results[number] = result
    return replace(step, results=results)


def saved_incidents(folder: Path, clip: Clip) -> list[Incident]:
    """Each is placed by its time of day, since its frame number is that of the live session."""
    clocks = clip.timeline.clocks
    if clocks is None or not (folder / EVENTS_FILE).is_file():
        return []
    incidents = []
    for incident in read_incidents(folder / EVENTS_FILE):
        frame = min(int(np.searchsorted(clocks, (incident.clock or 0) - 0.002)), len(clip) - 1)
        incidents.append(replace(incident, frame=frame, time_s=float(clip.times[frame])))
    return incidents
