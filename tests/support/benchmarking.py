"""What the window's benchmarks share."""

import math
import os
import tempfile
import time
from contextlib import contextmanager

import cv2
import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer

from duotrack.gui.application import start_application
from duotrack.gui.main_window import MainWindow
from duotrack.model.frames import Role
from duotrack.pipeline.warming import warm_up_once
from tracker_core import Box


@contextmanager
def benchmark_window(tracker):
    """A window whose settings and logs are thrown away afterwards."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_VIDEOS_DIR", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            os.environ[name] = scratch
        start_application()
        warm_up_once(tracker)
        window = MainWindow(tracker)
        window.notices.mute.setChecked(True)
        window.resize(1366, 768)
        window.show()
        try:
            yield window
        finally:
            window.shut_down()


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def gui_gaps_ms(seconds):
    """The times between the ticks of a 5 ms timer: a long one is a stall of the GUI thread."""
    ticks, timer = [], QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    wait(seconds)
    timer.stop()
    return 1000 * np.diff(ticks)


class Crowd:
    """Figures that sway on a textured ground, drawn beforehand so that the cameras cost nothing."""

    FRAMES = 90

    def __init__(self, size, count=8):
        rng = np.random.default_rng(1)
        self._count, self._columns = count, math.ceil(math.sqrt(2 * count))
        self._unit = size[0] // (4 * self._columns)
        ground = cv2.resize(rng.integers(50, 110, (48, 64, 3), np.uint8), size)
        looks = [
            cv2.resize(look, (self._unit, 2 * self._unit)) for look in rng.integers(90, 250, (count, 6, 4, 3), np.uint8)
        ]
        self._frames = []
        for number in range(self.FRAMES):
            image = ground + rng.integers(0, 4, (size[1], size[0], 1), np.uint8)
            for look, (x, y, w, h) in zip(looks, self._boxes(number), strict=True):
                image[y : y + h, x : x + w] = look
            self._frames.append((image, 29000 + 2 * image[..., 1].astype(np.uint16)))

    def _boxes(self, number):
        unit, phase = self._unit, 2 * np.pi * number / self.FRAMES
        places = (
            (1.5 + 4 * (n % self._columns) + 0.8 * np.sin(phase + n), 2 + 5 * (n // self._columns))
            for n in range(self._count)
        )
        return [Box(round(x * unit), y * unit, unit, 2 * unit) for x, y in places]

    def boxes_on(self, pair):
        """None unless the pair has a new visible frame."""
        image = pair.images[Role.VISIBLE]
        return next((self._boxes(n) for n, frames in enumerate(self._frames) if frames[0] is image), None)

    def at_rate(self, fps):
        return lambda role, time_s, _number: self._frames[round(time_s * fps) % self.FRAMES][role]
