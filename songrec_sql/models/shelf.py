"""Holds what is too large for memory in pieces, and gives them back one after another."""

from __future__ import annotations

import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from songrec_sql.store.store import Store

Piece = TypeVar("Piece")


class Shelf(Generic[Piece]):
    """A piece for each range. One stays in memory; several wait in a file for their turn."""

    def __init__(self, store: Store, ranges: list[range], load: Callable[[range], Piece]) -> None:
        self._ranges, self._places = ranges, []
        if len(ranges) == 1:
            self._only = load(ranges[0])
            return
        self._file = tempfile.TemporaryFile(dir=store.engine.scratch())  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for keys in ranges:
            self._places.append(self._file.tell())
            pickle.dump(load(keys), self._file, pickle.HIGHEST_PROTOCOL)

    def __iter__(self) -> Iterator[tuple[range, Piece]]:
        if len(self._ranges) == 1:
            yield self._ranges[0], self._only
            return
        for keys, place in zip(self._ranges, self._places, strict=True):
            self._file.seek(place)
            yield keys, pickle.load(self._file)
