"""Showing what the station has to say: its alarms, on the pictures and aloud, and that it is compiling."""

import shutil
import sys
from importlib.resources import files

from PySide6.QtCore import QObject, QProcess, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from duotrack.gui import theme
from duotrack.gui.banner import Banner
from duotrack.gui.controller import Controller
from duotrack.gui.widgets import switch
from duotrack.station.state import State
from duotrack.station.station import Station

_PLAYERS = ("pw-play", "paplay", "aplay", "afplay")  # Qt's own sound module would double the size of the install.
_USUAL_LOADING_MS = 3000
_COMPILING = (
    "Compiling the tracker for this computer. This happens once and takes up to a minute. "
    "Tracking starts by itself when it is done."
)


def play_sound() -> None:
    path = str(files("duotrack_resources") / "alarm.wav")
    if sys.platform == "win32":
        import winsound

        winsound.PlaySound(path, winsound.SND_FILENAME | winsound.SND_ASYNC)
    elif player := next(filter(None, map(shutil.which, _PLAYERS)), None):
        QProcess.startDetached(player, [path])
    else:
        QApplication.beep()


class Notices(QObject):
    def __init__(self, window: QWidget, controller: Controller, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._controller, self._banner = window, controller, banner
        self._rings, self._failure, self._is_warming = 0, "", False
        self.mute = switch(window, "Mute the alarm sound", self._show_mute, "M", "mute")
        self._show_mute(False)
        self.loading = QTimer(self, interval=_USUAL_LOADING_MS, singleShot=True)
        self.loading.timeout.connect(lambda: banner.say(_COMPILING, theme.WARNING, topic="compiling"))
        controller.opened.connect(self._reset)
        controller.changed.connect(self._follow)

    def _show_mute(self, muted: bool) -> None:
        self.mute.setIcon(theme.icon("volume-off" if muted else "volume-high"))

    def _reset(self) -> None:
        self._rings, self._failure, self._is_warming = 0, "", False
        self.loading.stop()

    def _follow(self, state: State) -> None:
        if state.rings > self._rings:
            QApplication.alert(self._window)
            if not self.mute.isChecked():
                play_sound()
        if state.failure != self._failure:
            self._banner.dismiss("failure")
            if state.failure:
                offer = "Acknowledge", lambda: self._controller.send(Station.acknowledge)
                self._banner.say(state.failure, theme.DANGER, offer, "failure")
        if state.is_warming and not self._is_warming:
            self.loading.start()
        elif self._is_warming and not state.is_warming:
            self.loading.stop()
            self._banner.dismiss("compiling")
        self._rings, self._failure, self._is_warming = state.rings, state.failure, state.is_warming
