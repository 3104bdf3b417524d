"""A small moving target with known boxes, as files and as live cameras."""

import time
from contextlib import contextmanager
from fractions import Fraction

import av
import cv2
import numpy as np

from duotrack.capture.drivers.camera import Camera, CameraError
from duotrack.capture.live.rig import LiveRig
from duotrack.model.clock import now_s
from duotrack.model.frames import Frame, Role
from duotrack.model.spec import SourceSpec
from duotrack.storage.recordings.recorder import Recorder
from tracker_core import Box

SIZE = (320, 240)
_RNG = np.random.default_rng(0)
_GROUND = cv2.resize(_RNG.integers(50, 110, (24, 32, 3), np.uint8), SIZE)
_TARGET = cv2.resize(_RNG.integers(140, 250, (5, 4, 3), np.uint8), (32, 40), interpolation=cv2.INTER_NEAREST)
_NOISE = _RNG.integers(0, 4, (7, SIZE[1], SIZE[0], 1), np.uint8)


def truth(time_s):
    return Box(round(140 + 60 * np.sin(time_s * 0.7)), 100, 32, 40)


def picture(role, time_s, number=0):
    """With no time, the target is away."""
    image = _GROUND + _NOISE[number % len(_NOISE)]
    if time_s is not None:
        x, y, w, h = truth(time_s)
        image[y : y + h, x : x + w] = _TARGET
    return image if role is Role.VISIBLE else 29000 + 2 * image[..., 1].astype(np.uint16)


def is_near(box, other, pixels=10):
    return np.hypot(*np.subtract(box.centre, other.centre)) < pixels


def near_colour(image, colour):
    return np.abs(image.astype(int) - list(bytes.fromhex(colour[1:]))[::-1]).sum(axis=-1) < 70


def write_video(path, images, fps=25, stamps_ms=None, codec="libx264"):
    with av.open(str(path), "w") as container:
        deep = images[0].dtype == np.uint16
        stream = container.add_stream("ffv1" if deep else codec, rate=fps, options={} if deep else {"g": "12"})
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        stream.codec_context.pix_fmt = "gray16le" if deep else "yuv420p"
        if stamps_ms:
            stream.codec_context.time_base = Fraction(1, 1000)
        for number, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, format="gray16le" if deep else "bgr24")
            frame.pts = stamps_ms[number] if stamps_ms else number
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return str(path)


def write_images(folder, images, suffix=".png"):
    folder.mkdir(parents=True)
    for number, image in enumerate(images, 1):
        cv2.imencode(suffix, image)[1].tofile(folder / f"{number}{suffix}")
    return str(folder)


def write_clip(folder, count=50):
    visible, thermal = ([picture(role, n / 25, n) for n in range(count)] for role in Role)
    return [write_video(folder / "visible.mp4", visible), write_video(folder / "thermal.mkv", thermal)]


class FakeCamera(Camera):
    """Set `fault` to "repeat", "silent", "block" or "unplugged"."""

    def __init__(self, role, fps=25, render=picture):
        self.role, self.fps, self.render = role, fps, render
        self.fault = None
        self.attempts = self.number = 0
        self._image = render(role, now_s(), 0)

    def connect(self):
        self.attempts += 1
        if self.fault == "unplugged":
            raise CameraError("unplugged")
        return self

    def read(self):
        time.sleep(1 / self.fps - now_s() % (1 / self.fps))
        while self.fault == "block":
            time.sleep(0.02)
        if self.fault == "unplugged":
            raise CameraError("unplugged")
        if self.fault == "silent":
            return None
        if self.fault != "repeat":
            self.number += 1
            self._image = self.render(self.role, now_s(), self.number)
        return Frame(self._image, now_s(), 0.01 if self.role is Role.THERMAL else None)

    def close(self):
        pass


def fake_rig(rates=(25, 25), render=picture, **options):
    cameras = [FakeCamera(role, fps, render) for role, fps in zip(Role, rates, strict=True)]
    specs = SourceSpec(address="usb:200"), SourceSpec(address="lepton:201")
    return LiveRig(specs, lambda _spec, role: cameras[role].connect(), **options), cameras


def wait_for(condition, timeout_s=20):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


@contextmanager
def recording(rig, folder):
    """A recorder on its own, from the seconds that the rig remembers."""
    recorder = Recorder(rig.specs, folder)
    recorder.start()
    rig.subscribe(recorder.add_pair, with_history=True)
    try:
        yield recorder
    finally:
        rig.unsubscribe(recorder.add_pair)
        recorder.stop()
        recorder.join()
