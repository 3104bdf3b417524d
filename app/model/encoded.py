"""A network camera's own compressed video, kept so that it can be recorded without re-encoding."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, eq=False)
class StreamFormat:
    """One per connection, and compared by identity: timestamps start afresh with each."""

    codec: str
    width: int
    height: int
    extradata: bytes | None


@dataclass(frozen=True, slots=True)
class VideoPacket:
    data: bytes
    pts_ms: int


@dataclass(frozen=True, slots=True, eq=False)
class PacketGroup:
    """A key frame and the packets that depend on it, in decoding order. The camera's thread appends to it."""

    format: StreamFormat
    packets: list[VideoPacket] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Encoded:
    """Where a frame lies in its camera's stream. With the whole group at hand, a recording can start at any frame."""

    group: PacketGroup
    pts_ms: int

    @property
    def is_key(self) -> bool:
        return self.pts_ms == self.group.packets[0].pts_ms

    @property
    def is_leading(self) -> bool:
        """Shown before its group's key frame. Such a frame needs the group before as well, so no file starts on it."""
        return self.pts_ms < self.group.packets[0].pts_ms
