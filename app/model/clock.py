"""The one clock of live capture and playback."""

import time

now_s = time.perf_counter  # `time.monotonic` ticks only every 16 ms on Windows before Python 3.13.
