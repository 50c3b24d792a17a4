"""The shapes of the arrays that the kernel is handed."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

NO_NUMBERS, NO_KEYS, NO_FLAGS = np.zeros(0), np.zeros(0, "u4"), np.zeros(0, bool)


class Sparse(NamedTuple):
    """Row r has columns[starts[r]:starts[r + 1]]. Without `values`, every cell is 1."""

    starts: Array  # int64
    columns: Array  # uint32
    values: Array = NO_NUMBERS

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def row(self, row: int) -> Array:
        return self.columns[self.starts[row] : self.starts[row + 1]]

    def rows(self, rows: Array) -> Sparse:
        """These rows, without their values."""
        firsts = self.starts[rows]
        lengths = self.starts[rows + 1] - firsts
        return Sparse(starts_of(lengths), self.columns[firsts.repeat(lengths) + places_in(lengths)])

    def row_sums(self, values: Array) -> Array:
        """`values` has one for each cell."""
        return np.bincount(
            np.arange(len(self.starts) - 1).repeat(self.lengths), values, len(self.starts) - 1
        )


NO_ROWS = Sparse(np.zeros(0, "i8"), NO_KEYS)


def one_row(columns: Array, values: Array = NO_NUMBERS) -> Sparse:
    return Sparse(np.array([0, len(columns)]), columns.astype("u4", copy=False), values)


def starts_of(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def places_in(lengths: Array) -> Array:
    """For rows of these lengths, each cell's place in its row, from 0."""
    starts = starts_of(lengths)
    places: Array = np.arange(starts[-1]) - starts[:-1].repeat(lengths)
    return places


class Scale(NamedTuple):
    """Turns the sum s at row r and column c into (s / d) ** power, where

    d = slope * s + row_factors[r] * column_factors[c] + row_terms[r] + column_terms[c].
    """

    slope: float = 0.0
    power: float = 1.0
    row_factors: Array = NO_NUMBERS
    row_terms: Array = NO_NUMBERS
    column_factors: Array = NO_NUMBERS
    column_terms: Array = NO_NUMBERS


class Product(NamedTuple):
    """`left` times `right`, which has `width` columns and one of `factors` for each row."""

    left: Sparse = NO_ROWS
    right: Sparse = NO_ROWS
    width: int = 0
    factors: Array = NO_NUMBERS
    scale: Scale = Scale()


class Terms(NamedTuple):
    """What a heard song adds to other songs' totals: its row of `listed` or else of `counted`."""

    listed: Sparse = NO_ROWS
    counted: Product = Product()
    boosts: Sparse = NO_ROWS
    boost_rows: Array = NO_KEYS
    """For each song, the row of `boosts` that it adds too."""


class Askers(NamedTuple):
    """One row each."""

    heard: Sparse
    hidden: Sparse = NO_ROWS
    stands_in: Array = NO_FLAGS
    """For each heard song: whether it adds nothing to itself."""
    is_counted: Array = NO_FLAGS
    """For each asker: whether their songs with no listed row are counted."""
    taken: Sparse = NO_ROWS
    """The start of their list, which is to be continued."""


class Order(NamedTuple):
    """Columns go by rounded score, then by rank. One of rank -1 is left out."""

    ranks: Array  # int32
    is_plain: bool = False
    """Rounds to 12 decimals, and not to 11 significant digits."""
    fillers: Array = NO_KEYS
    """Columns in order of rank, which score 0 if they have no term."""
    groups: Array = NO_KEYS
    cap: int = 0
    """A list has at most this many columns of one group."""


class Work(NamedTuple):
    """One thread's scratch space, with a place for each column. The kernel leaves it as it was."""

    counts: Array
    sums: Array
    counted: Array
    """The columns that have a count."""
    totals: Array
    totalled: Array
    columns: Array
    scores: Array
    shared: Array
    """These three are the cells of the row in hand."""
    best_keys: Array
    best_ties: Array
    is_out: Array
    used: Array
    """How many places each group has in the list."""

    @classmethod
    def of(cls, width: int) -> Work:
        kinds = ("u4", "f8", "u4", "f8", "u4", "u4", "f8", "u4", "f8", "i8", "?", "u4")
        return cls(*(np.zeros(width + 1, kind) for kind in kinds))
