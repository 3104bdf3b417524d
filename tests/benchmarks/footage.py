"""Footage of any size and length for the benchmarks, and a way to time the command line on it."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np

from calibration import Calibration, CameraGeometry, save_calibration
from duotrack.model.frames import Frame, Role
from duotrack.storage.recordings import format as layout
from duotrack.storage.recordings.segments import SegmentWriter, suffix_for
from tests.support.synthetic import SIZE, picture, truth

FPS = 30
RIGS = {
    "320x240": ((320, 240), (320, 240)),
    "640x480": ((640, 480), (384, 288)),
    "1080p": ((1920, 1080), (640, 512)),
    "4K": ((3840, 2160), (640, 512)),
}
# A child's ru_maxrss starts from its parent's, so it reports its own peak.
_MEASURED = """
from duotrack.cli.main import main
try:
    main()
finally:
    print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0], flush=True)
"""


@contextmanager
def scratch_folder():
    """Also takes the place of the user's own folders."""
    with tempfile.TemporaryDirectory() as name:
        os.environ.update({f"XDG_{kind}": name for kind in ("CONFIG_HOME", "DATA_HOME", "STATE_HOME", "VIDEOS_DIR")})
        yield Path(name)


def first_box(sizes, time_s=0):
    return np.multiply(list(truth(time_s)), np.tile(np.divide(sizes[0], SIZE), 2)).tolist()


def write_recording(folder, sizes, frames, segments=1):
    """A recording whose every segment is the same `frames` frames, so that hours take no longer to make than one."""
    folder.mkdir()
    description = layout.Description(started=datetime.now().astimezone())
    for role, (width, height) in zip(Role, sizes, strict=True):
        camera = layout.RecordedCamera(source="simulated", width=width, height=height, flip="none", rotation=0)
        description.cameras[role.label] = camera
        images = (cv2.resize(picture(role, n / FPS, n), (width, height)) for n in range(frames))
        first = Frame(next(images), 0)
        original = folder / f"{role.label}-0001{suffix_for(first)}"
        with closing(SegmentWriter(original, first)) as writer:
            stamps = [writer.write(first), *(writer.write(Frame(image, n / FPS)) for n, image in enumerate(images, 1))]
        for number in range(1, segments + 1):
            path = original.with_stem(f"{role.label}-{number:04}")
            camera.segments.append(layout.Segment(file=path.name, upright=True))
            if number > 1:
                os.link(original, path)
    rows = [layout.PAIRS_HEADER]
    for index in range(frames * segments):
        place = f",{index // frames + 1},{stamps[index % frames]},{index / FPS:.4f}"
        rows.append(f"{index},{index / FPS:.4f},{1.7e9 + index / FPS:.3f}{place}{place}")
    (folder / layout.PAIRS_FILE).write_text("\n".join(rows) + "\n")
    for camera in description.cameras.values():
        for number, segment in enumerate(camera.segments):
            cells = (row.split(",") for row in rows[1 + number * frames : 1 + (number + 1) * frames])
            lines = [layout.INDEX_HEADER, *(",".join(each[:3] + each[4:6]) for each in cells)]
            (folder / segment.index_file).write_text("\n".join(lines) + "\n")
    scale = np.diag([*np.divide(*sizes), 1])
    save_calibration(Calibration(scale, *(CameraGeometry(*size) for size in sizes)), folder / "calibration-1.json")
    description.calibrations.append(layout.CalibrationChange(frame=0, file="calibration-1.json"))
    layout.write_description(description, folder)
    return folder


def timed_command(*arguments):
    """Seconds, and peak memory in MB."""
    began = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", _MEASURED, *map(str, arguments)])
    return time.perf_counter() - began, int(printed.split()[-1]) / 1024
