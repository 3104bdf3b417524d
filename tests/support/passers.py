"""Figures that walk through a still view, one after another."""

from duotrack.model.frames import Role
from tests.support.synthetic import picture, truth
from tracker_core import Box

EVERY = 110  # Frames. Each is in view from its 25th to its 95th.
_AT = truth(0)


def passer(number):
    """Its box, which may be partly or wholly outside the picture."""
    return Box(5 * (number % EVERY) - 157, 100, 32, 40)


def passing(role, number):
    image, x = picture(role, None, number), passer(number).x
    left, right = max(x, 0), min(x + 32, image.shape[1])
    if left < right:
        image[100:140, left:right] = picture(role, 0, number)[100:140, _AT.x + left - x : _AT.x + right - x]
    return image


def frames_of(count):
    return ([passing(role, number) for number in range(count)] for role in Role)
