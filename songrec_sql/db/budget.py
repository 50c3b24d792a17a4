"""The one memory budget, which DuckDB and the arrays share."""

from __future__ import annotations

import weakref

# Python with its libraries, and the share of a limit that DuckDB takes without counting it.
PYTHON_BYTES, UNCOUNTED_SHARE = 225_000_000, 0.05
LEAST_BUDGET, LEAST_BYTES_PER_THREAD = 400_000_000, 100_000_000
# Work on arrays is done in steps. One has at most so many cells, of about so many bytes each.
MOST_CELLS_PER_STEP, BYTES_PER_CELL = 500_000, 48
SHARE_FOR_STEPS = 1 / 8
# Memory that one of the two has freed is not always there for the other.
SHARE_OF_THE_REST = 0.7


def budget(limit: int) -> int:
    """What tables, queries and arrays may take, if the whole process is to stay within `limit`.

    A limit too low for that is given to the work, and Python comes on top.
    """
    return max(limit - PYTHON_BYTES - int(limit * UNCOUNTED_SHARE), min(limit, LEAST_BUDGET))


class Budget:
    """DuckDB has most of what the arrays do not hold, and always enough to work with."""

    def __init__(self, total: int, threads: int) -> None:
        self.total, self.threads = total, threads
        self._held: dict[int, int] = {}

    def count(self, owner: object, size: int) -> None:
        """Counts these bytes as held, for as long as their owner lives."""
        if size:
            self._held[id(owner)] = size
            weakref.finalize(owner, self._held.pop, id(owner), None)

    @property
    def held(self) -> int:
        return sum(self._held.copy().values())

    @property
    def room(self) -> int:
        """For more arrays."""
        return max(0, self._left - self._least_for_duckdb)

    @property
    def for_duckdb(self) -> int:
        share = int(self._left * SHARE_OF_THE_REST)
        return max(self._least_for_duckdb, share) if self._held else self.total

    @property
    def cells_per_step(self) -> int:
        room = self.total * SHARE_FOR_STEPS / (self.threads + 1)
        return max(1, min(MOST_CELLS_PER_STEP, int(room / BYTES_PER_CELL)))

    @property
    def _left(self) -> int:
        return int(self.total * (1 - SHARE_FOR_STEPS)) - self.held

    @property
    def _least_for_duckdb(self) -> int:
        return max(self.total // 6, min(self.total // 2, LEAST_BYTES_PER_THREAD * self.threads))
