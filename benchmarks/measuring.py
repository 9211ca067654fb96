"""The time and peak memory of a command, on Linux or macOS."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence

TOOLKIT = [sys.executable, "-m", "toolkit"]


def measured(command: Sequence[object]) -> tuple[float, float]:
    """Seconds and megabytes, from a cold process."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(list(map(str, command))).pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
