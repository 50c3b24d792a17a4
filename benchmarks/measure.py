"""Clocks, and the table of results."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field

import numpy as np

MEMORY_LIMIT = "1500MB"
HEADER = (
    "| Job | songrec-sql | p95 | Peak | Peer | Its time | p95 | Peak | Ratio | Of p95 | Target |\n"
    + "|---" * 11
    + "|"
)


@dataclass
class Times:
    """The runs of one job by one program."""

    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0

    def call(self, function, *arguments, **options):
        start = time.perf_counter()
        result = function(*arguments, **options)
        self.seconds.append(time.perf_counter() - start)
        return result

    def process(self, *command):
        """Runs Python with these arguments, and returns what it prints."""
        with tempfile.NamedTemporaryFile("r") as report:
            # A child starts with its parent's peak, so a small process in between measures it.
            measured = [sys.executable, "-m", "benchmarks.peak", report.name, *map(str, command)]
            printed = subprocess.run(measured, stdout=subprocess.PIPE, text=True, check=True).stdout
            seconds, peak = report.read().split()
        self.seconds.append(float(seconds))
        self.peak_bytes = max(self.peak_bytes, int(peak))
        return printed

    def songrec(self, *arguments):
        return self.process("-m", "songrec_sql", *arguments, "-q", "--memory-limit", MEMORY_LIMIT)

    def scaled(self, factor):
        return Times([seconds * factor for seconds in self.seconds], self.peak_bytes)

    @property
    def median(self):
        return float(np.median(self.seconds))

    @property
    def p95(self):
        return float(np.percentile(self.seconds, 95)) if len(self.seconds) >= 20 else None

    def cells(self):
        peak = f"{self.peak_bytes / 1e9:.2f} GB" if self.peak_bytes else ""
        return [duration(self.median), duration(self.p95), peak]


def duration(seconds):
    if seconds is None:
        return ""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"


def report(job, ours, peer_name, peer, target=""):
    tail = f"{ours.p95 / peer.p95:.2g}" if ours.p95 and peer.p95 else ""
    ratio = f"{ours.median / peer.median:.3g}"
    cells = [job, *ours.cells(), peer_name, *peer.cells(), ratio, tail, str(target)]
    print(f"| {' | '.join(cells)} |", flush=True)


def note(text):
    print(text, file=sys.stderr, flush=True)


def check_agree(ours, theirs):
    """Both are lists of (song id, score)."""
    ours, theirs = list(ours), list(theirs)
    same_songs = [song for song, _ in ours] == [song for song, _ in theirs]
    if not (same_songs and np.allclose([s for _, s in ours], [s for _, s in theirs], 0, 1e-9)):
        raise SystemExit(f"The answers differ:\n{ours}\n{theirs}")


def hardware():
    import duckdb

    return f"{os.cpu_count()} cores, DuckDB {duckdb.__version__}, Python {sys.version.split()[0]}"
