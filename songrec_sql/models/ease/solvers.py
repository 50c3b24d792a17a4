"""Three ways to EASE's weights, and the choice among them.

X is the scaled matrix of users by songs, and P the inverse of X'X + regularization * I. The weight
from heard song i to candidate j is -P[i, j] / P[j, j].
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from songrec_sql.models.ease.matrices import Matrices, unfold
from songrec_sql.models.shapes import Array
from songrec_sql.store.store import Store

# The dense matrix, or a block's two, get what DuckDB and the listens leave of the memory,
# but no less and no more than these shares of it. LAPACK counts in 32 bits.
LEAST_SHARE, MOST_SHARE, LARGEST_SIDE = 0.25, 0.5, 46_000
# A listen is held by song and by user, with a code. Its value and its copies are larger.
BYTES_PER_LISTEN, BYTES_PER_VALUE = 12, 96
BLOCK_SONGS, CENTRE_SHARE, SEED_SHARE = 4_000, 0.4, 0.02
# Widening a block's row to all songs takes a pass over the listens, and needs their values.
MOST_WIDENING_WORK = 500_000_000_000


class Rows(NamedTuple):
    """Some rows of the weights, with a column for each candidate, most listened first."""

    candidates: Array
    own_columns: Array
    weights: Array
    shared_listeners: Array


# Jobs that share one inverse, and so can run side by side.
Jobs = list[Callable[[], Rows]]


def choose(store: Store) -> Solver:
    """An exact solver on the smaller side of the data if that fits in memory, or else blocks."""
    sizes, limit = store.state.sizes, store.engine.budget.total
    left = limit * 2 // 3 - sizes.listens * BYTES_PER_LISTEN
    cells = int(min(max(left, limit * LEAST_SHARE), limit * MOST_SHARE)) // 8
    side = min(LARGEST_SIDE, math.isqrt(cells))
    if sizes.users < sizes.songs and sizes.users <= side and _values_fit(store):
        return ByUsers(store, sizes.users)
    if sizes.songs <= side:
        return BySongs(store, sizes.songs)
    return InBlocks(store, min(side, BLOCK_SONGS, math.isqrt(cells // 2)))


def _values_fit(store: Store) -> bool:
    return store.state.sizes.listens * BYTES_PER_VALUE <= store.engine.budget.total


class Solver(ABC):
    """Songs go by their places in `Matrices.songs`, or in a block, which keeps their order."""

    def __init__(self, store: Store, side: int) -> None:
        """`side` is that of the matrices to invert."""
        self.store, self.side = store, side

    @abstractmethod
    def jobs(self, matrices: Matrices, is_wanted: Array) -> Iterator[Jobs]:
        """Jobs that give each wanted song's row, once."""

    def __str__(self) -> str:
        return "by an exact solve"


class BySongs(Solver):
    """Inverts the Gram matrix of all songs."""

    def jobs(self, matrices: Matrices, is_wanted: Array) -> Iterator[Jobs]:
        everything = np.arange(self.side)
        inverse = matrices.inverse(matrices.gram(everything))

        def rows(places: Array) -> Rows:
            precision, shared = unfold(inverse, places)
            return Rows(everything, places, precision / -inverse.diagonal(), shared)

        yield [partial(rows, part) for part in matrices.slices(everything[is_wanted], self.side)]


class ByUsers(Solver):
    """Inverts the users' Gram matrix to K. By Woodbury's identity, P is a multiple of I - X'KX."""

    def jobs(self, matrices: Matrices, is_wanted: Array) -> Iterator[Jobs]:
        everything = np.arange(len(matrices.songs))
        inverse = matrices.inverse(matrices.gram_of_users())
        for users in matrices.slices(np.arange(self.side), self.side):
            inverse[users] = unfold(inverse, users)[0]
        by_song = matrices.values
        slices = (by_song[part] for part in matrices.slices(everything, self.side))
        diagonal = 1 - np.concatenate([part.multiply(part @ inverse).sum(1) for part in slices])
        candidates = by_song.multiply(1 / diagonal[:, None]).tocsr()

        def rows(places: Array) -> Rows:
            weights = (candidates @ (by_song[places] @ inverse).T).T
            return Rows(everything, places, weights, matrices.shared(places))

        wanted = everything[is_wanted]
        yield [partial(rows, part) for part in matrices.slices(wanted, len(everything))]


class InBlocks(Solver):
    """The sparse approximation (Steck, NeurIPS 2019): inverts blocks of related songs.

    A song's row of P is nearly what it is in a block that holds the songs related to it. So each
    block settles the rows of the songs at its centre, and the others are there as their context.
    """

    def jobs(self, matrices: Matrices, is_wanted: Array) -> Iterator[Jobs]:
        sizes = self.store.state.sizes
        most_widened = MOST_WIDENING_WORK // sizes.listens if _values_fit(self.store) else 0
        diagonal = np.zeros(sizes.songs)  # Zero until the song is solved.
        while not diagonal[is_wanted].all():
            is_widened = int(np.count_nonzero(diagonal)) < most_widened
            yield self._block_jobs(matrices, diagonal, is_wanted, is_widened)

    def __str__(self) -> str:
        return f"approximately, in blocks of {self.side:,}: an exact solve does not fit in memory"

    def _block_jobs(
        self, matrices: Matrices, diagonal: Array, is_wanted: Array, is_widened: bool
    ) -> Jobs:
        """Solves the next block, and enters its centre in `diagonal`."""
        block, centre = self._next_block(matrices, diagonal > 0)
        inverse = matrices.inverse(matrices.memory.counted(matrices.gram(block).copy()))
        diagonal[block[centre]] = inverse.diagonal()[centre]
        # A solved song's own block gave a better P[j, j] than this one does.
        divisors = -np.where(diagonal[block] > 0, diagonal[block], inverse.diagonal())
        members = matrices.values[block].T if is_widened else None

        def rows(places: Array) -> Rows:
            precision, shared = unfold(inverse, places)
            if members is None:
                return Rows(block, places, precision / divisors, shared)
            # The weight that each outside song would get if it alone joined the block.
            weights = (matrices.values @ (members @ precision.T)).T
            weights[:, block] = precision / divisors
            heard = block[places]
            return Rows(np.arange(len(diagonal)), heard, weights, matrices.shared(heard))

        sizes = self.store.state.sizes
        width = max(sizes.songs, sizes.users // 8) if is_widened else self.side
        wanted = centre[is_wanted[block[centre]]]
        return [partial(rows, part) for part in matrices.slices(wanted, width)]

    def _next_block(self, matrices: Matrices, is_solved: Array) -> tuple[Array, Array]:
        """The places of a block around the most listened unsolved song, and its centre's in it."""
        centre = np.flatnonzero(~is_solved)[:1]
        for share in (SEED_SHARE, CENTRE_SHARE):
            centre = matrices.related(centre, math.ceil(share * self.side), is_solved, exponent=0.5)
        block = np.sort(matrices.related(centre, self.side, np.zeros_like(is_solved), exponent=0))
        return block, np.flatnonzero(np.isin(block, centre))
