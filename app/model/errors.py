"""The failure that users are meant to read."""


class UserError(Exception):
    """A failure whose one-line message names the cause. It is shown without a traceback."""
