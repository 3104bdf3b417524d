"""Loading a tracker's compiled kernels, which takes a second, or half a minute the first time ever."""

import threading

from tracker_core import warm_up

_warm: set[str] = set()
_lock = threading.Lock()


def is_warm(name: str) -> bool:
    return name in _warm


def warm_up_once(name: str) -> None:
    with _lock:
        if name not in _warm:
            try:
                warm_up(name)
            finally:
                _warm.add(name)  # If it failed, so will the tracker, and that says why.
