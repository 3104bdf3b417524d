"""The colours of the window and the exports."""

# Over pictures, in any look.
INK = "#0b0d10"
CHALK = "#f2f4f8"
ALARM = "#d92626"

# On a dark ground.
BORDER = "#2f3540"
TEXT = "#e3e7ee"
MUTED = "#8f99a8"
VISIBLE = "#56b4ff"
THERMAL = "#ff9f43"

# None of them is the red of a lost target, or a camera's blue or orange.
_TARGETS = ("#3ddc84", "#ff7ad9", "#ffe14a", "#35e0e0", "#b79cff", "#c4f04d", "#ffc2a8", "#9fb8d9")


def target_colour(number: int) -> str:
    return _TARGETS[(number - 1) % len(_TARGETS)]
