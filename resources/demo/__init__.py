"""A street at dusk, rendered from a seed for a visible and a thermal camera."""

from duotrack_resources.demo.scene import DemoScene
from duotrack_resources.demo.script import Event

__all__ = ["DemoScene", "Event"]
