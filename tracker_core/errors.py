"""The one error that trackers raise."""


class TrackerError(ValueError):
    """A name, setting, box or frame that a tracker cannot use. The message is one line and names the cause."""
