"""Network cameras: `rtsp://user:password@host/path`."""

import re
import socket
import ssl
from collections import deque
from urllib.parse import quote, urlsplit

import av

from duotrack.capture.drivers.camera import Camera, CameraError, CameraRefusedError, PasswordRejectedError
from duotrack.capture.files.video import FrameConverter
from duotrack.model.address import HIDDEN
from duotrack.model.clock import now_s
from duotrack.model.encoded import Encoded, PacketGroup, StreamFormat, VideoPacket
from duotrack.model.frames import Frame, Role
from duotrack.model.spec import SourceSpec

# Each brand's (visible, thermal) path.
BRANDS = {
    "Hikvision": ("/Streaming/Channels/101", "/Streaming/Channels/201"),
    "Dahua": ("/cam/realmonitor?channel=1&subtype=0", "/cam/realmonitor?channel=2&subtype=0"),
    "Axis": ("/axis-media/media.amp?camera=1", "/axis-media/media.amp?camera=2"),
}

# TCP loses no packets, so UDP is only for a camera that has nothing else.
_OPTIONS = {
    "rtsp_flags": "prefer_tcp",
    "analyzeduration": "100000",
    "fpsprobesize": "0",
    "allowed_media_types": "video",
}
_READ_S = 0.5  # The longest that a read goes on taking packets that make no picture.
_TIMEOUTS_S = (4.0, 4.0)  # To open and to read; the second outlasts a shutter pause.
_FIRST_LEAD_S = 0.1
_RTSPS_PORT = 322
_COPIED_CODECS = ("h264", "hevc")
_MAX_REORDER = 32  # Packets by which a frame may be shown after it arrived.
_MAX_GROUP = 3000  # Packets. A stream with still rarer key frames is re-encoded for recording instead.


def dual_spectrum_addresses(brand: str, host: str, user: str, password: str) -> tuple[str, str]:
    host = re.sub(r"^\w+://", "", host.strip()).partition("/")[0]
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if user else ""
    visible, thermal = (f"rtsp://{login}{host}{path}" for path in BRANDS[brand])
    return visible, thermal


def _certificate_problem(spec: SourceSpec) -> str:
    """FFmpeg says only "Input/output error", so the camera is greeted once more, with no login, to learn why."""
    try:
        url = urlsplit(spec.address.url())
        with socket.create_connection((url.hostname, url.port or _RTSPS_PORT), _TIMEOUTS_S[0]) as plain:
            ssl.create_default_context().wrap_socket(plain, server_hostname=url.hostname).close()
    except ssl.SSLCertVerificationError as error:
        return error.verify_message.rstrip(".")
    except (OSError, ValueError):
        pass
    return ""


class RtspCamera(Camera):
    """FFmpeg's errors quote the address, so none is passed on or chained."""

    reopen_when_frozen = False  # Compression can make a still scene repeat exactly.

    def __init__(self, spec: SourceSpec, role: Role) -> None:
        self._name = spec.name
        if spec.address.lacks_password:
            raise CameraRefusedError(f"The password for {spec.name} is not remembered. Type it in place of {HIDDEN}.")
        options = _OPTIONS | ({"tls_verify": str(int(not spec.trust_certificate))} if spec.kind == "rtsps" else {})
        try:
            self._container = av.open(spec.address.url(), options=options, timeout=_TIMEOUTS_S)
        except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
            hint = " In an address, write a password's % as %25." * ("%" in spec.address.reveal())
            raise PasswordRejectedError(
                f"{self._name} rejected the user name or password. It is not tried again, as that can lock the account."
                + hint
            ) from None
        except av.FFmpegError as error:
            if spec.kind == "rtsps" and not spec.trust_certificate and (doubt := _certificate_problem(spec)):
                raise CameraRefusedError(
                    f"{self._name} has a certificate that cannot be verified ({doubt}). If it is your camera, tick "
                    "Trust its certificate in the Connect dialog, or add --trust-certificate yes."
                ) from None
            raise self._failure("cannot be reached", error) from None
        if not self._container.streams.video:
            self._container.close()
            raise CameraError(f"{self._name} sends no video.")
        self._stream = self._container.streams.video[0]
        self._stream.codec_context.thread_type = "SLICE"  # Frame threads would each hold a frame back.
        self._packets = self._container.demux(self._stream)
        self._is_first = True
        self._convert = FrameConverter(role)
        self._ready: deque[Frame] = deque()
        self._format: StreamFormat | None = None
        self._groups: deque[PacketGroup] = deque(maxlen=2)  # A reordered frame can outlast its group by one.

    def _failure(self, what: str, error: av.FFmpegError) -> CameraError:
        return CameraError(
            f"{self._name} {what} ({'no answer' if isinstance(error, av.ExitError) else error.strerror})."
        )

    def read(self) -> Frame | None:
        began_s = now_s()
        try:
            while not self._ready:
                if now_s() - began_s > _READ_S:
                    self.heard_s = now_s()
                    return None
                packet = next(self._packets, None)
                if packet is None or not packet.size:
                    raise CameraError(f"{self._name} closed the connection.")
                self._decode(packet)
        except av.FFmpegError as error:
            raise self._failure("stopped sending", error) from None
        return self._ready.popleft()

    def _decode(self, packet: "av.Packet[av.VideoStream]") -> None:
        arrived_s = now_s()
        if packet.pts is None and self._is_first:  # FFmpeg counts time from this one, yet leaves it unstamped.
            packet.pts = -round(_FIRST_LEAD_S / float(self._stream.time_base or 1))
        self._is_first = False
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            frames = []
        self._keep(packet)
        self._ready.extend(Frame(self._convert(frame), arrived_s, encoded=self._locate(frame)) for frame in frames)

    def _milliseconds(self, pts: int) -> int:
        return round(pts * 1000 * (self._stream.time_base or 0))

    def _keep(self, packet: "av.Packet[av.VideoStream]") -> None:
        codec = self._stream.codec_context
        if packet.pts is None or codec.name not in _COPIED_CODECS or not codec.extradata:
            self._groups.clear()
            return
        if packet.is_keyframe:
            # A new format starts a new file in a recording, as a camera whose clock was set back needs.
            set_back = bool(self._groups) and self._milliseconds(packet.pts) <= self._groups[-1].packets[0].pts_ms
            size = self._format and (self._format.width, self._format.height)
            if self._format is None or set_back or size != (codec.width, codec.height):
                self._format = StreamFormat(codec.name, codec.width, codec.height, codec.extradata)
            self._groups.append(PacketGroup(self._format))
        if self._groups:
            self._groups[-1].packets.append(VideoPacket(bytes(packet), self._milliseconds(packet.pts)))
            if len(self._groups[-1].packets) > _MAX_GROUP:
                self._groups.clear()

    def _locate(self, frame: av.VideoFrame) -> Encoded | None:
        if frame.pts is None:
            return None
        pts_ms = self._milliseconds(frame.pts)
        for group in reversed(self._groups):
            if any(packet.pts_ms == pts_ms for packet in group.packets[-_MAX_REORDER:]):
                return Encoded(group, pts_ms)
        return None

    def close(self) -> None:
        self._container.close()
