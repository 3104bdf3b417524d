"""The View menu."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu, QWidget

from duotrack.gui.views.camera_views import CameraViews, Mode
from duotrack.gui.widgets import action, choices, switch
from duotrack.render.thermal import PALETTES


class ViewMenu(QMenu):
    """`rearrange` and `restyle` are the window's part in it."""

    def __init__(
        self, window: QWidget, cameras: CameraViews, rearrange: Callable[[], None], restyle: Callable[[], None]
    ) -> None:
        super().__init__("View", window)
        self.modes = choices(window, {mode: str(key) for key, mode in enumerate(Mode, 1)}, cameras.set_mode, "view")
        self.palettes = choices(window, dict.fromkeys(PALETTES, ""), cameras.set_palette, "palette")
        self.lock = switch(window, "Lock the thermal range", cameras.lock_range, "K")
        self.trails = switch(window, "Trails", cameras.show_trails, "", "trails")
        self.trails.setChecked(True)
        self.sidebar = switch(window, "Side panel", lambda _: None, "F9", "sidebar")
        self.sidebar.setChecked(True)
        self.sidebar.toggled.connect(lambda: rearrange())
        self.projector = switch(window, "Projector look", lambda _: restyle(), "F10", "projector")
        self.full_screen = switch(window, "Full screen", lambda _: rearrange(), "F11")
        next_palette = action(window, "Next thermal palette", self._next_palette, "P")
        fit = action(window, "Fit the picture", cameras.fit, "0")
        self.addActions(self.modes)
        self.addSeparator()
        self.addMenu("Thermal palette").addActions([*self.palettes, next_palette])
        self.addActions([self.lock, self.trails, fit])
        self.addSeparator()
        self.addActions([self.sidebar, self.projector, self.full_screen])
        self.keys = [*self.modes, next_palette, self.lock, fit, self.sidebar, self.projector, self.full_screen]

    def _next_palette(self) -> None:
        now = [each.isChecked() for each in self.palettes].index(True)
        self.palettes[(now + 1) % len(self.palettes)].setChecked(True)
