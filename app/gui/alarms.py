"""Making a lost target, a lost camera or a stopped recording impossible to miss."""

import math
import shutil
import sys
from importlib.resources import files

from PySide6.QtCore import QObject, QProcess, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from duotrack.capture.drivers.camera import now_s
from duotrack.gui import theme
from duotrack.gui.controller import Controller
from duotrack.gui.views.camera_views import CameraViews
from duotrack.gui.widgets import Banner, switch
from duotrack.model.frames import Role
from duotrack.storage.logs.events import Incident, Kind
from tracker_core import State

_PLAYERS = ("pw-play", "paplay", "aplay", "afplay")  # Qt's own sound module would double the size of the install.
_QUIET_S = 2.0  # Between two sounds.


def play_sound() -> None:
    path = str(files("duotrack_resources") / "alarm.wav")
    if sys.platform == "win32":
        import winsound

        winsound.PlaySound(path, winsound.SND_FILENAME | winsound.SND_ASYNC)
    elif player := next(filter(None, map(shutil.which, _PLAYERS)), None):
        QProcess.startDetached(player, [path])
    else:
        QApplication.beep()


class Alarms(QObject):
    def __init__(self, window: QWidget, controller: Controller, cameras: CameraViews, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._controller, self._cameras, self._banner = window, controller, cameras, banner
        self.failure = ""  # Stays up until it is acknowledged.
        self.showing: list[str] = []
        self._acknowledged: set[str] = set()  # Or a camera that is dark all night would hide every later alarm.
        self._sounded_s = -math.inf
        self.mute = switch(window, "Mute the alarm sound", self._show_mute, "M", "mute")
        self._show_mute(False)
        controller.happened.connect(self._hear)
        controller.opened.connect(self.acknowledge)
        timer = QTimer(self, interval=100)
        timer.timeout.connect(self._refresh)
        timer.start()

    def acknowledge(self) -> None:
        self.failure = ""
        self._acknowledged.update(self.showing)

    def _show_mute(self, muted: bool) -> None:
        self.mute.setIcon(theme.icon("volume-off" if muted else "volume-high"))

    def _hear(self, incident: Incident) -> None:
        if incident.kind is Kind.FAILURE:
            self.failure = incident.text.partition(". ")[0]
            self._banner.say(incident.text, theme.DANGER, ("Acknowledge", self.acknowledge))
        elif incident.kind is Kind.RECORDING_STARTED:
            self.failure = ""
        # A camera that failed in a clip is nothing that anyone can go and mend.
        is_urgent = incident.kind.is_alarm and (self._controller.live or incident.kind is not Kind.CAMERA_LOST)
        target = self._controller.targets.get(incident.target or 0)
        if is_urgent and not (target and target.rival_of):
            QApplication.alert(self._window)
            if not self.mute.isChecked() and now_s() - self._sounded_s > _QUIET_S:
                self._sounded_s = now_s()
                play_sound()

    def _refresh(self) -> None:
        step, live, targets = self._controller.step, self._controller.live, self._controller.targets
        parts = [self.failure] if self.failure else []
        if live:
            parts += [f"{role.label.title()} camera {how}" for role in Role if (how := live.cameras.down[role])]
        lost = [
            targets[number].name
            for number, result in (step.results.items() if step else ())
            if result.state is State.LOST and number in targets and targets[number].rival_of is None
        ]
        parts += [f"{name} lost" for name in lost]
        self._acknowledged.intersection_update(parts)
        self.showing = [part for part in parts if part not in self._acknowledged]
        self._cameras.show_alarm("  ·  ".join(self.showing))
