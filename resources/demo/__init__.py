"""A street at dusk, rendered from a seed for a visible and a thermal camera."""

from resources.demo.scene import DemoScene
from resources.demo.script import Event

__all__ = ["DemoScene", "Event"]
