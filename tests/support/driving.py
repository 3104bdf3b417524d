"""Using the window as a person does."""

from PySide6.QtCore import QPointF, Qt

from tests.support.synthetic import truth

LEFT = Qt.MouseButton.LeftButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


def until(qtbot, window, condition):
    qtbot.waitUntil(lambda: bool(window.controller.step and condition(window.controller.step)), timeout=30_000)


def point(view, x, y):
    return view.to_widget().map(QPointF(x, y)).toPoint()


def drag(qtbot, view, box, meanwhile=lambda: None, keys=PLAIN):
    start, end = (point(view, box.x + k * box.w, box.y + k * box.h) for k in (0, 1))
    qtbot.mousePress(view, LEFT, keys, start)
    qtbot.mouseMove(view, end)
    meanwhile()
    qtbot.mouseRelease(view, LEFT, keys, end)


def seek(qtbot, window, index):
    """Returns the step, once every target has its result there."""
    window.controller.station.seek(index)
    until(qtbot, window, lambda step: step.pair.index == index and window.controller.is_settled)
    return window.controller.step


def accept(qtbot, window, topic):
    qtbot.mouseClick(window.banner.messages[topic].button, LEFT)


def draw_live_target(qtbot, window):
    until(qtbot, window, lambda step: all(step.pair.frames))
    drag(qtbot, window.cameras.views[0], truth(window.controller.step.pair.frames[0].arrived_s))
    until(qtbot, window, lambda step: step.results)


def rename(qtbot, window, name):
    panel = window.sidebar.targets
    panel.refresh()
    panel.rename.trigger()
    editor = panel.targets.indexWidget(
        panel.targets.model().index(list(window.controller.targets).index(window.controller.state.selected), 0)
    )
    editor.setText(name)
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: window.controller.state.target.name == name)


def events(window):
    window.sidebar.targets.refresh()
    rows = window.sidebar.targets.events
    return [rows.topLevelItem(row).text(1) for row in range(rows.topLevelItemCount())]
