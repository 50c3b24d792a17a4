"""The one way to keep work on arrays within the budget.

Work is cut into steps of about `budget.cells_per_step`. An array that outlasts a step is counted
against the budget. If it does not fit, a job keeps it in a file, which the system reads as needed.
"""

from __future__ import annotations

import mmap
import tempfile
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from songrec_sql.db.engine import Engine
from songrec_sql.models.shapes import Array, Sparse, starts_of

Item = TypeVar("Item")
Result = TypeVar("Result")

_mapped: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()


class NoRoomError(Exception):
    """The array does not fit, and is not wanted enough to be kept in a file."""


class Memory:
    def __init__(self, engine: Engine, *, may_spill: bool = True) -> None:
        self._engine, self._may_spill = engine, may_spill
        self.budget = engine.budget

    def require(self, size: int) -> None:
        if size > self.budget.room and not self._may_spill:
            raise NoRoomError

    def zeros(self, length: int, dtype: Any) -> Array:
        size = int(length) * np.dtype(dtype).itemsize
        self.require(size)
        if size <= self.budget.room:
            return self.counted(np.zeros(length, dtype))
        with tempfile.TemporaryFile(dir=self._engine.scratch()) as file:
            for start in range(0, size, 2**20):  # A full disk must be an error, and not a crash.
                file.write(bytes(min(2**20, size - start)))
            file.flush()
            _mapped.add(pages := mmap.mmap(file.fileno(), size))
        return self.counted(np.frombuffer(pages, dtype))

    def counted(self, array: Result) -> Result:
        """The same NumPy or Arrow array, which has been made already."""
        self._engine.hold(array, array.nbytes)  # type: ignore[attr-defined]
        return array

    def stacked(self, parts: Iterable[tuple[Array, Array, Array]]) -> Sparse:
        """Rows given as lengths, columns and values. They wait on disk until all are made."""
        folder, lengths = self._engine.scratch(), [np.zeros(0, "i8")]
        with (
            tempfile.TemporaryFile(dir=folder) as columns,
            tempfile.TemporaryFile(dir=folder) as values,
        ):
            for part in parts:
                lengths.append(part[0])
                columns.write(part[1].astype("u4", copy=False).data)
                values.write(part[2].data)
            sizes = columns.tell() // 4, values.tell() // 8
            self.require(columns.tell() + values.tell())
            arrays = self.zeros(sizes[0], "u4"), self.zeros(sizes[1], "f8")
            for file, array in zip((columns, values), arrays, strict=True):
                file.seek(0)
                for step in self.steps(len(array)):
                    file.readinto(array[step].data)
        return Sparse(starts_of(np.concatenate(lengths)), *arrays)

    def steps(self, cells: Array | int, most: float | None = None) -> Iterator[slice]:
        """Cuts so many cells, or rows with so many cells each, into steps of at least one."""
        most = max(1, int(most or self.budget.cells_per_step))
        if isinstance(cells, int):
            cuts = [*range(0, cells, most), cells]
        else:
            filled = starts_of(np.minimum(cells, most))[:-1] // most
            cuts = [0, *(np.flatnonzero(np.diff(filled)) + 1).tolist(), len(cells)]
        for start, stop in pairwise(cuts):
            if start < stop:
                yield slice(start, stop)
            if self._engine.is_abandoned():
                raise NoRoomError
            for pages in list(_mapped) if hasattr(mmap, "MADV_DONTNEED") else ():
                pages.madvise(mmap.MADV_DONTNEED)  # What one step has read need not stay.

    def in_threads(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """The results in order. Few are begun ahead, so none pile up, and Ctrl-C is prompt."""
        begun: deque[Future[Result]] = deque()
        pool = ThreadPoolExecutor(self.budget.threads)
        try:
            for item in items:
                begun.append(pool.submit(function, item))
                if len(begun) > 2 * self.budget.threads:
                    yield begun.popleft().result()
            while begun:
                yield begun.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
