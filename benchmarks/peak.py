"""Runs Python with the arguments after the first, and writes its seconds and peak bytes there."""

import resource
import subprocess
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run([sys.executable, *sys.argv[2:]], check=True)
    seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
    Path(sys.argv[1]).write_text(f"{seconds} {peak}")
