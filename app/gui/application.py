"""Starting and ending the window's process."""

import logging
import os
import signal
import sys
from contextlib import suppress
from importlib.metadata import version
from types import TracebackType
from typing import NoReturn

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from calibration import Calibration
from duotrack.capture.timeline import Timeline
from duotrack.gui.main_window import MainWindow
from duotrack.gui.theme import apply_theme
from duotrack.model.errors import UserError
from duotrack.model.messages import explain
from duotrack.storage.logs.journal import start_diagnostics


def start_application() -> QApplication:
    # Painting calls into Qt hundreds of times, and may have to win the interpreter back from the tracker after each.
    sys.setswitchinterval(0.0005)
    application = QApplication(["duotrack"])
    apply_theme(application)
    return application


def run_window(
    source: Timeline | None = None, calibration: Calibration | None = None, tracker: str | None = None
) -> NoReturn:
    """Unless a tracker is asked for, the window has the one that it was left with."""
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise UserError("There is no display to open a window on. `duotrack track` needs none.")
    application = start_application()
    with suppress(OSError):  # The track log will say so, where it matters.
        start_diagnostics()
    logging.getLogger(__name__).info("duotrack %s started on %s", version("duotrack"), sys.platform)
    window = MainWindow(tracker)

    def show_failure(_kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
        """Whatever an action raises ends up here, and so in the banner."""
        if isinstance(error, Exception):
            window.banner.warn(explain(error))
        if not isinstance(error, UserError):
            logging.getLogger(__name__).error("An action failed", exc_info=error)

    def quit_now(*_: object) -> None:
        window.shut_down()
        application.exit()

    sys.excepthook = show_failure
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, quit_now))
    window.show()
    QTimer.singleShot(0, lambda: window.opener.open(source, calibration) if source else window.opener.resume())
    code = application.exec()
    window.shut_down()
    logging.shutdown()
    # Every file is closed by now. A thread may still be inside a camera driver or the compiler, where it cannot be
    # stopped, and the interpreter's own shutdown would wait for it or crash under it.
    os._exit(code)
