"""Keeping one live camera running: its thread, its health, and reconnection."""

import logging
import math
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from duotrack.capture.drivers.camera import Camera, CameraError, CameraRefusedError, PasswordRejectedError
from duotrack.capture.pairing import RateMeter
from duotrack.model.clock import now_s
from duotrack.model.errors import UserError
from duotrack.model.frames import Frame, Image, Role, conform, orient
from duotrack.model.health import FeedStatus, Health
from duotrack.model.messages import hide_passwords
from duotrack.model.spec import SourceSpec

log = logging.getLogger(__name__)

Connect = Callable[[SourceSpec, Role], Camera]

_MAX_THREADS = 4  # Counting those given up on while they block inside a driver.


@dataclass(frozen=True, slots=True)
class Patience:
    stalled_s: float = 1.0
    reconnect_s: float = 5.0  # Longer than a thermal shutter pause, which lasts up to 3 s.
    first_retry_s: float = 0.5
    longest_retry_s: float = 3.0
    rejected_retry_s: float = 30.0


DEFAULT_PATIENCE = Patience()


class Account:
    """One login, which the two streams of a dual camera share. Five wrong tries in half an hour would lock it."""

    _TRIES, _LOCKOUT_S = 4, 1860.0

    def __init__(self) -> None:
        self.has_worked = False
        self._tries_s: list[float] = []  # Those rejected, and those booked.
        self._lock = threading.Lock()

    def accepted(self) -> None:
        with self._lock:
            self.has_worked, self._tries_s = True, []

    def book_retry(self, time_s: float, rejections: int, first_s: float) -> float:
        """How long to wait after a stream's `rejections`th in a row."""
        with self._lock:
            tries = sorted([*self._tries_s, *[time_s] * (rejections == 1)])[-self._TRIES :]
            free_s = tries[0] + self._LOCKOUT_S if len(tries) == self._TRIES else -math.inf
            due_s = max(time_s + min(first_s * 4 ** min(rejections - 1, 9), 2 * self._LOCKOUT_S), free_s)
            self._tries_s = [*tries, due_s]
            return due_s - time_s


def _same_picture(a: Image, b: Image) -> bool:
    return a.shape == b.shape and np.array_equal(a[::16, ::16], b[::16, ::16]) and np.array_equal(a, b)


class Feed:
    """Delivers each new frame, upright and stamped with its arrival, to `deliver` on the camera's own thread."""

    def __init__(
        self,
        spec: SourceSpec,
        role: Role,
        connect: Connect,
        deliver: Callable[[Role, Frame], None],
        patience: Patience,
        account: Account,
    ) -> None:
        self.spec = spec
        self.role = role
        self.camera: Camera | None = None
        self._connect = connect
        self._deliver = deliver
        self._patience, self._account = patience, account
        self._rejections = 0
        self._meter = RateMeter()
        self._down: FeedStatus | None = FeedStatus(Health.CONNECTING)
        self._heard_s = self._fresh_s = now_s()
        self._news_level = logging.INFO  # Until its first frame, whoever is waiting for the camera reports on it.
        self._cancel = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        self._cancel = threading.Event()
        thread = threading.Thread(target=self._run, args=(self._cancel,), name=f"{self.role.label} camera", daemon=True)
        self._threads.append(thread)
        thread.start()

    def stop(self) -> None:
        self._cancel.set()

    def join(self, timeout_s: float) -> None:
        if self._threads:
            self._threads[-1].join(timeout_s)

    @property
    def awaits_key_frame(self) -> bool:
        camera = self.camera
        return camera is not None and now_s() - camera.heard_s < 2 * self._patience.stalled_s

    @property
    def status(self) -> FeedStatus:
        if self.awaits_key_frame and (self._down or now_s() - self._fresh_s > self._patience.stalled_s):
            health = Health.CONNECTING if self._down else Health.STALLED
            return FeedStatus(health, detail="Waiting for the camera's next key frame.")
        if down := self._down:
            return down
        now, limit = now_s(), max(self._patience.stalled_s, min(2.5 * self._meter.period_s, 1.9))
        if now - self._fresh_s > limit:
            if now - self._heard_s < limit / 2:
                return FeedStatus(Health.FROZEN, detail="The picture is not changing.")
            return FeedStatus(Health.STALLED, detail="No frames are arriving.")
        camera = self.camera
        return FeedStatus(Health.LIVE, self._meter.is_known / self._meter.period_s, (camera and camera.warning) or "")

    def watch(self) -> None:
        """Call now and then. A read that blocks for good cannot be interrupted, so its thread is replaced."""
        if self.camera is None or self._cancel.is_set() or now_s() - self._heard_s < 1.5 * self._patience.reconnect_s:
            return
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if len(self._threads) < _MAX_THREADS:
            self.stop()
            self.camera = None
            self._report(Health.DISCONNECTED, f"{self.spec.name} stopped answering.")
            self.start()

    def _run(self, cancel: threading.Event) -> None:
        pause_s = self._patience.first_retry_s
        while not cancel.is_set():
            began_s = now_s()
            try:
                with closing(self._connect(self.spec, self.role)) as camera:
                    self._pump(camera, cancel)
            except Exception as error:  # Whatever a driver throws, the other camera and the operator carry on.
                if cancel.is_set():
                    return
                self.camera = None
                refused = isinstance(error, CameraRefusedError)
                cause = str(error) if isinstance(error, UserError) else f"{self.spec.name} failed: {error!r}"
                if isinstance(error, PasswordRejectedError) and self._account.has_worked:
                    self._wait_after_rejection(cancel)  # A camera that is restarting may reject a good password.
                    continue
                self._report(Health.FAILED if refused else Health.DISCONNECTED, cause)
                if refused:
                    return
            if self._fresh_s - began_s > self._patience.reconnect_s:
                pause_s = self._patience.first_retry_s
            cancel.wait(pause_s)
            pause_s = min(2 * pause_s, self._patience.longest_retry_s)

    def _wait_after_rejection(self, cancel: threading.Event) -> None:
        self._rejections += 1
        wait_s = self._account.book_retry(now_s(), self._rejections, self._patience.rejected_retry_s)
        delay = f"{wait_s:.0f} s" if wait_s < 100 else f"{wait_s / 60:.0f} min"
        self._report(Health.DISCONNECTED, f"{self.spec.name} rejected a password that worked. Next try in {delay}.")
        cancel.wait(wait_s)

    def _pump(self, camera: Camera, cancel: threading.Event) -> None:
        self._heard_s = self._fresh_s = now_s()
        self.camera = camera
        self._account.accepted()
        self._rejections = 0
        previous: Image | None = None
        while not cancel.is_set():
            frame = camera.read()
            if cancel.is_set():
                return
            if frame is None:
                self._heard_s = max(self._heard_s, camera.heard_s)
                cancel.wait(0.02)
            else:
                self._heard_s = now_s()
                if previous is None or not _same_picture(frame.image, previous):
                    previous = frame.image
                    self._accept(frame)
                else:
                    cancel.wait(0.002 * camera.reopen_when_frozen)  # A dead device may repeat without waiting.
            if now_s() - (self._fresh_s if camera.reopen_when_frozen else self._heard_s) > self._patience.reconnect_s:
                raise CameraError(f"{self.spec.name} stopped sending new pictures.")

    def _accept(self, frame: Frame) -> None:
        self._fresh_s = self._heard_s
        self._meter.tick(frame.time_s)
        if self._down:
            log.log(self._news_level, "The %s camera is live: %s", self.role.label, self.spec.name)
            self._down, self._news_level = None, logging.WARNING
        image = orient(conform(frame.image, self.role), self.spec.flip, self.spec.rotation)
        self._deliver(self.role, replace(frame, image=image, arrived_s=frame.time_s))

    def _report(self, health: Health, cause: str) -> None:
        status = FeedStatus(health, detail=hide_passwords(cause, [self.spec.address.reveal()]))
        if status != self._down:
            log.log(self._news_level, "The %s camera is %s: %s", self.role.label, health, status.detail)
        self._down = status
