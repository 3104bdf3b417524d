import random
import sys
import threading

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QMessageBox

from calibration import Calibration, CameraGeometry
from duotrack.capture.inputs import open_input
from duotrack.model.errors import UserError
from duotrack.pipeline.warming import warm_up_once
from tests.support.driving import LEFT, PLAIN, SHIFT, until
from tests.support.synthetic import SIZE, fake_rig
from tracker_core import DEFAULT_TRACKER

ACTIONS = 2000
NAMES = ("=1+1", "<b>x</b>", "", " ", "&a", "名前" * 60, 'a,"b"\n')
_DIALOGS = ("Quit", "Help", "Show the logs", "Connect", "Measure the delay between the cameras")


class Monkey:
    """Anything that a user can do without a dialog. The seed fixes the actions, though not how the threads meet."""

    def __init__(self, qtbot, window, clip_files, recordings):
        self.qtbot, self.window, self.clip_files, self.recordings = qtbot, window, clip_files, recordings
        self.random, self.cameras = random.Random(0), []
        self.slow = [
            window.view.projector,
            window.recording.snapshot,
            *(a for a in window.actions() if "demo" in a.text()),
        ]
        self.actions = [
            a
            for a in window.actions()
            if not (a.text().endswith("…") or a.text() in _DIALOGS or a in self.slow or a is window.banner.accept)
        ]

    def act(self):
        weights = {
            self.command: 80,
            self.draw: 25,
            self.mouse: 20,
            self.spoil: 15,
            self.seek: 10,
            self.pick: 8,
            self.rename: 4,
            self.compare: 5,
            self.tune: 4,
            self.calibrate: 2,
            self.break_camera: 4,
            self.arrange: 3,
            self.reopen: 2,
            lambda: self.random.choice(self.slow).trigger(): 1,
        }
        self.random.choices(list(weights), weights.values())[0]()

    def spot(self, widget):
        return QPoint(*(round(self.random.uniform(-0.1, 1.1) * side) for side in (widget.width(), widget.height())))

    def command(self):
        self.random.choice(self.actions).trigger()

    def draw(self):
        view, keys = self.random.choice(self.window.cameras.views), self.random.choice((PLAIN, SHIFT))
        start = self.spot(view)
        end = start + QPoint(self.random.randint(-90, 90), self.random.randint(-90, 90))
        self.qtbot.mousePress(view, LEFT, keys, start)
        if self.random.random() < 0.2:
            self.command()
        self.qtbot.mouseRelease(view, LEFT, keys, end)

    def mouse(self):
        view = self.random.choice(self.window.cameras.views)
        self.qtbot.mouseClick(view, self.random.choice((LEFT, Qt.MouseButton.RightButton)), pos=self.spot(view))
        view.pointer = at = QPointF(self.spot(view))
        turn, phase = QPoint(0, self.random.randint(-500, 400)), Qt.ScrollPhase.NoScrollPhase
        view.wheelEvent(QWheelEvent(at, at, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, phase, False))

    def spoil(self):
        panel = self.window.sidebar.demonstration
        panel.enabled.setChecked(self.random.random() < 0.9)
        if (slider := self.random.choice(list(panel.sliders.values()))).isEnabled():
            slider.setValue(self.random.choice((0, 0, 40, 100)))

    def seek(self):
        plot = self.window.transport.plot.viewport()
        self.qtbot.mouseClick(plot, LEFT, pos=self.spot(plot))

    def pick(self):
        rows = self.random.choice((self.window.sidebar.targets.targets, self.window.sidebar.targets.events))
        self.qtbot.mouseClick(rows.viewport(), LEFT, pos=QPoint(40, self.random.randint(1, 80)))

    def rename(self):
        name = self.random.choice(NAMES)
        if item := self.window.sidebar.targets.targets.topLevelItem(0):
            item.setText(0, name)

    def compare(self):
        rival = self.window.sidebar.demonstration.rival
        rival.textActivated.emit(rival.itemText(self.random.randrange(4)))

    def tune(self):
        panel = self.window.sidebar.tracker
        panel.advanced.toggle()
        name = self.random.choices((DEFAULT_TRACKER, "csr"), (5, 1))[0]
        if (row := panel.trackers.findData(name)) >= 0:
            panel.trackers.setCurrentIndex(row)
            panel.trackers.activated.emit(row)
        next(iter(panel.editors.values())).setValue(self.random.uniform(0, 3))
        panel._apply()

    def calibrate(self):
        thermal = CameraGeometry(*self.random.choice((SIZE, SIZE, (100, 100))))
        shift = [[1, 0, self.random.uniform(-30, 30)], [0, 1, 0], [0, 0, 1]]
        self.window.alignment.apply(Calibration(shift, CameraGeometry(*SIZE), thermal))

    def break_camera(self):
        for camera in self.cameras:
            camera.fault = self.random.choice((None, None, None, "repeat", "silent", "unplugged"))

    def arrange(self):
        self.window.sidebar.setCurrentIndex(self.random.randrange(3))
        self.window.resize(self.random.randint(600, 1366), self.random.randint(400, 768))

    def reopen(self):
        visible, thermal = self.clip_files
        recent = self.window.opener.recent
        recordings = sorted(self.recordings.glob("*/pairs.csv"))
        match self.random.randrange(7):
            case 0 | 1:
                rig, self.cameras = fake_rig((25, self.random.choice((9, 25))))
                self.window.opener.open(rig)
            case 2:
                self.window.opener.open(open_input(self.random.choice(([visible, "none"], ["none", thermal]))))
            case 3 if recordings:
                self.window.opener.open_input([str(recordings[0].parent)])
            case _:
                self.window.opener.open_input(self.clip_files)
        recent.aboutToShow.emit()
        until(self.qtbot, self.window, lambda step: step)


def test_random_actions_raise_nothing_and_leave_no_thread(qtbot, window, clip_files, user_folders, monkeypatch):
    warm_up_once("csr")
    threads = set(threading.enumerate())
    raised, messages, steps = [], [], []
    monkeypatch.setattr(sys, "excepthook", lambda _kind, error, _trace: raised.append(error))
    monkeypatch.setattr(threading, "excepthook", lambda arguments: raised.append(arguments.exc_value))
    window.controller.failed.connect(messages.append)
    window.controller.changed.connect(lambda state: messages.extend(event.text for event in state.events[-3:]))
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Yes)
    window.controller.stepped.connect(lambda step, _: steps.append(len(step.results)))
    window.opener.open_input(clip_files)
    monkey = Monkey(qtbot, window, clip_files, user_folders / "videos" / "duotrack")
    for _ in range(ACTIONS):
        monkey.act()
        qtbot.wait(3)
    window.close()
    for error in raised:
        if not isinstance(error, UserError):
            raise error
    assert [message for message in messages if "Unexpected" in message] == []
    assert sum(map(bool, steps)) > 100 and max(steps) > 2
    qtbot.waitUntil(lambda: set(threading.enumerate()) <= threads)
