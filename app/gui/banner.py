"""Messages across the window, each with at most one thing to do about it."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from duotrack.gui import theme
from duotrack.gui.widgets import action, button, plain_label

Offer = tuple[str, Callable[[], object]]


class Message(QFrame):
    def __init__(self, text: str, colour: str, offer: Offer | None, dismiss: Callable[[], None]) -> None:
        super().__init__()
        self.offer, self._dismiss = offer, dismiss
        self.label = plain_label(text, wrap=True)
        self.button = button("", self.accept)
        self.button.setProperty("primary", True)
        close = QToolButton()
        close.setIcon(theme.icon("close"))
        close.setToolTip("Dismiss (Esc)")
        close.clicked.connect(dismiss)
        self.setStyleSheet(f"Message {{ border-left: 4px solid {theme.current(colour)}; }}")
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 2, 4, 2)
        row.addWidget(self.label, 1)
        row.addWidget(self.button)
        row.addWidget(close)
        self.button.setVisible(offer is not None)

    def accept(self) -> None:
        self._dismiss()
        if self.offer:
            self.offer[1]()


class Banner(QWidget):
    """A message replaces only the one on the same topic. The window places it, so that no picture moves."""

    changed = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__()
        self.messages: dict[str, Message] = {}
        self.accept = action(window, "Accept what a message offers", self._accept, "Y")
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(2)

    @property
    def text(self) -> str:
        return "\n".join(message.label.text() for message in self.messages.values())

    def say(self, text: str, colour: str = theme.ACCENT, offer: Offer | None = None, topic: str = "") -> None:
        self.dismiss(topic)
        self.messages[topic] = message = Message(text, colour, offer, lambda: self.dismiss(topic))
        self._column.addWidget(message)
        message.show()
        self._arrange()

    def warn(self, text: str) -> None:
        self.say(text, theme.DANGER)

    def dismiss(self, *topics: str) -> None:
        for message in filter(None, (self.messages.pop(topic, None) for topic in topics)):
            self._column.removeWidget(message)
            message.hide()
            message.deleteLater()
            self._arrange()

    def clear(self) -> None:
        self.dismiss(*self.messages)

    def _offers(self) -> list[Message]:
        return [message for message in self.messages.values() if message.offer]

    def _arrange(self) -> None:
        for message in (offers := self._offers()):
            caption = message.offer[0].replace("&", "&&") if message.offer else ""
            message.button.setText(caption + " (Y)" * (message is offers[-1]))
        self.setVisible(bool(self.messages))
        self.changed.emit()

    def _accept(self) -> None:
        if offers := self._offers():
            offers[-1].accept()
