"""What is kept from pair to pair: both backgrounds, the movers, and where the trackers say that their targets are."""

import math
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from tracker_core.box import Box
from tracker_core.camera_motion import Motion
from tracker_core.frames import Image
from tracker_core.result import CameraStatus
from tracker_core.scenery.background import Background
from tracker_core.scenery.blobs import find_blobs, joint_change
from tracker_core.scenery.foreground import Foreground
from tracker_core.scenery.movers import Movers

_LINK_S = 0.075  # Movers are linked at most this often.
_REST_S, _RESTS_FROM_S = 0.075, 0.3  # Surveys are skipped for this long, once a background has this age.


class Claim(NamedTuple):
    box: Box
    confidence: float  # 0 while the target is out of sight.


class Scenery:
    def __init__(self) -> None:
        self.backgrounds = (Background(), Background())
        self.movers = Movers()
        self.foregrounds: dict[int, Foreground] = {}  # By camera. A slow camera's last one stands.
        self.claims: dict[Hashable, Claim] = {}  # Made on the last pair, so the trackers' order does not matter.
        self._new_claims: dict[Hashable, Claim] = {}
        self._linked_s = self._surveyed_s = -math.inf

    def claim(self, owner: Hashable, claim: Claim) -> None:
        self._new_claims[owner] = claim

    def can_rest(self, cameras: tuple[CameraStatus, CameraStatus], time_s: float) -> bool:
        """Still cameras at a high frame rate need not be surveyed on every pair."""
        working = [camera for camera, status in enumerate(cameras) if not status.is_fault]
        return (
            0 < time_s - self._surveyed_s < _REST_S
            and CameraStatus.SLOW not in cameras
            and working == list(self.foregrounds)
            and all(each.is_still and each.age_s > _RESTS_FROM_S for each in self.foregrounds.values())
        )

    def turn_page(self) -> None:
        self.claims, self._new_claims = self._new_claims, {}

    def survey(
        self,
        images: Mapping[int, Image],
        cameras: tuple[CameraStatus, CameraStatus],
        time_s: float,
        motion: Callable[[], Motion],
    ) -> None:
        """`images` has the fresh frames."""
        self._surveyed_s, boxes = time_s, [claim.box for claim in self.claims.values()]
        held = {camera: old for camera, old in self.foregrounds.items() if cameras[camera] is CameraStatus.SLOW}
        fresh = {
            camera: self.backgrounds[camera].observe(image, time_s, motion, boxes) for camera, image in images.items()
        }
        if any(old.frame_size != new.frame_size for old in held.values() for new in fresh.values()):
            held = {}
        self.foregrounds = dict(sorted((held | fresh).items()))

    def link_movers(self, cameras: list[int], frame_size: tuple[int, int], time_s: float) -> None:
        """From these cameras' foregrounds."""
        if abs(time_s - self._linked_s) > _LINK_S:
            self._linked_s = time_s
            seen = {camera: self.foregrounds[camera] for camera in cameras}
            self.movers.link(find_blobs(joint_change(seen), frame_size) if seen else [], time_s)
