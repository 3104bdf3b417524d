"""Time `duotrack evaluate` on GTOT's result files and on a run: python tests/benchmarks/evaluation.py SHARED"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(label, *arguments):
    began = time.perf_counter()
    command = [sys.executable, "-c", "from duotrack.cli.main import main; main()", "evaluate", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    print(f"{label}: {time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    shared = Path(sys.argv[1])
    gtot, clips = shared / "published/GTOT", shared / "footage/paired"
    results = [f"--results={folder}" for folder in (gtot / "results").iterdir()]
    with tempfile.TemporaryDirectory() as scratch:
        timed("Score three trackers on 50 sequences", gtot / "truth", *results)
        timed("The same with a report", gtot / "truth", *results, "--report", scratch)
        timed("Run the default tracker, one job", clips, "-o", scratch, "-j", 1)
        timed("Run it on every core", clips, "-o", scratch, "--fresh")
        timed("Resume the finished run", clips, "-o", scratch)
