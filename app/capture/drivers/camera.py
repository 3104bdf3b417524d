"""The interface of a live camera."""

import math
from abc import ABC, abstractmethod

from duotrack.model.errors import UserError
from duotrack.model.frames import Frame


class CameraError(UserError):
    """The camera is not there, or stopped answering. Worth another try."""


class CameraRefusedError(CameraError):
    """Trying again cannot help, as with a missing SDK or the wrong kind of device."""


class PasswordRejectedError(CameraRefusedError):
    """A few more tries would lock the account."""


class Camera(ABC):
    """One connection: constructing it connects. All but `trigger_shutter` is called from the camera's own thread."""

    warning: str | None = None
    has_shutter = False
    heard_s = -math.inf  # When data last came that is not yet a picture, as before a stream's first key frame.
    # A device that was unplugged may go on repeating its last picture, so a long freeze is a reason to reopen it.
    reopen_when_frozen = True

    @abstractmethod
    def read(self) -> Frame | None:
        """Wait for the next frame and stamp it with `now_s()`. None means nothing yet."""

    @abstractmethod
    def close(self) -> None: ...

    def trigger_shutter(self) -> None:
        raise CameraError("This camera's shutter cannot be triggered.")
