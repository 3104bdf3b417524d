"""The one failure this package raises."""


class CalibrationError(ValueError):
    """A calibration cannot be made, read or used. The message is one line that names the cause."""
