"""Three ways to EASE's weights, and the choice among them.

X is the matrix of users by songs, and P the inverse of X'X + regularization * I. The weight from
heard song i to candidate j is -P[i, j] / P[j, j].
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lapack

from songrec_sql.errors import OptionError
from songrec_sql.store.store import Store

Array = NDArray[Any]

# The one dense matrix gets this share of the memory limit. LAPACK counts its cells in 32 bits.
MATRIX_SHARE, LARGEST_SIDE = 0.5, 46_000
BLOCK_SONGS, CENTRE_SHARE, SEED_SHARE = 4_000, 0.4, 0.02
# Widening a block's row to all songs takes a pass over the listens, and needs them in memory.
MOST_WIDENING_WORK, BYTES_PER_LISTEN = 500_000_000_000, 100
MOST_CELLS_AT_ONCE, BYTES_PER_CELL = 2_000_000, 400
# Rough speeds, to tell whether a solve fits in a time budget.
FLOPS_PER_THREAD, CELLS_PER_SECOND, LISTENS_PER_SECOND = 2.5e10, 4e7, 1e9


class Rows(NamedTuple):
    """Some rows of the weights, with a column for each candidate, most listened first."""

    candidates: Array
    own_columns: Array
    weights: Array
    shared_listeners: Array

    @property
    def heard(self) -> Array:
        keys: Array = self.candidates[self.own_columns]
        return keys


def choose(store: Store) -> Solver:
    """An exact solver on the smaller side of the data if that fits in memory, or else blocks."""
    sizes = store.state.sizes
    side = min(LARGEST_SIDE, math.isqrt(int(store.engine.memory_bytes() * MATRIX_SHARE) // 8))
    if min(sizes.users, sizes.songs) > side:
        return InBlocks(store, min(side, BLOCK_SONGS))
    return ByUsers(store, sizes.users) if sizes.users < sizes.songs else BySongs(store, sizes.songs)


class Solver(ABC):
    """A song's place is its position in `songs`, or in a block, which keeps their order."""

    def __init__(self, store: Store, side: int) -> None:
        """`side` is that of the matrices to invert."""
        self.store, self.side = store, side
        [self.songs] = self._columns("learning/songs")

    @abstractmethod
    def rows(self, regularization: float) -> Iterator[Rows]:
        """Every song's row, once."""

    def seconds(self) -> float:
        """A rough guess at how long `rows` takes."""
        [(threads,)] = self.store.engine.rows("SELECT current_setting('threads')")
        sizes = self.store.state.sizes
        inverting = self._inversions() * self.side**3 / (FLOPS_PER_THREAD * int(threads))
        each_row = sizes.songs / CELLS_PER_SECOND + sizes.listens / LISTENS_PER_SECOND
        return inverting + sizes.songs * each_row

    def __str__(self) -> str:
        return "by an exact solve"

    def _inversions(self) -> float:
        return 1

    def _columns(self, template: str, **context: object) -> list[Array]:
        cursor = self.store.engine.connection.execute(self.store.render(template, **context))
        return [np.asarray(column) for column in cursor.fetchnumpy().values()]

    def _name(self, songs: Array) -> None:
        """Makes these songs the relation ease_songs."""
        frame = pd.DataFrame({"song_key": songs, "song_place": np.arange(len(songs), dtype="i4")})
        self.store.engine.connection.register("ease_songs", frame)

    def _slices(self, places: Array, width: int) -> list[Array]:
        """Cuts rows of this width into as many as can be worked on at once."""
        cells = min(MOST_CELLS_AT_ONCE, self.store.engine.memory_bytes() // BYTES_PER_CELL)
        return np.array_split(places, math.ceil(len(places) / max(1, cells // width)))

    def _inverse(self, songs: Array, regularization: float, *, of_users: bool = False) -> Array:
        """The regularized Gram matrix's inverse from the diagonal up, and the counts below it."""
        self._name(songs)
        self.store.run("learning/gram_lists", of_users=of_users)
        matrix = np.zeros((self.side, self.side))
        for places in self._slices(np.arange(self.side), self.side):
            place, other, shared = self._columns("learning/gram", first=places[0], last=places[-1])
            matrix[place, other] = matrix[other, place] = shared
        matrix[np.diag_indices(self.side)] += regularization
        # The transpose is in LAPACK's order, so both steps work in place, on one triangle.
        factor, failed = lapack.dpotrf(matrix.T, lower=True, clean=False, overwrite_a=True)
        if failed:
            raise OptionError(f"EASE has no solution at regularization {regularization}. Raise it.")
        inverse: Array = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
        return inverse.T

    @cached_property
    def _listeners(self) -> sparse.csr_array:
        """X', with a row for each song."""
        self._name(self.songs)
        users, songs = self._columns("learning/cells")
        return sparse.csr_array((np.ones(len(users)), (songs, users)))

    @cached_property
    def _histories(self) -> sparse.csr_array:
        return self._listeners.T.tocsr()

    def _whole_rows(self, places: Array, weights: Array) -> Rows:
        shared = (self._listeners[places] @ self._histories).toarray()
        return Rows(self.songs, places, weights, shared)


class BySongs(Solver):
    """Inverts the Gram matrix of all songs."""

    def rows(self, regularization: float) -> Iterator[Rows]:
        inverse = self._inverse(self.songs, regularization)
        for places in self._slices(np.arange(self.side), self.side):
            precision, shared = _unfold(inverse, places)
            yield Rows(self.songs, places, precision / -inverse.diagonal(), shared)


class ByUsers(Solver):
    """Inverts the users' Gram matrix to K. By Woodbury's identity, P is a multiple of I - X'KX."""

    def rows(self, regularization: float) -> Iterator[Rows]:
        inverse = self._inverse(self.songs, regularization, of_users=True)
        for users in self._slices(np.arange(self.side), self.side):
            inverse[users] = _unfold(inverse, users)[0]
        listeners = self._listeners
        slices = self._slices(np.arange(len(self.songs)), len(self.songs))
        diagonal = 1 - np.concatenate(
            [listeners[places].multiply(listeners[places] @ inverse).sum(1) for places in slices]
        )
        for places in slices:
            products = listeners @ (listeners[places] @ inverse).T
            yield self._whole_rows(places, products.T / diagonal)


class InBlocks(Solver):
    """The sparse approximation (Steck, NeurIPS 2019): inverts blocks of related songs.

    A song's row of P is nearly what it is in a block that holds the songs related to it. So each
    block settles the rows of the songs at its centre, and the others are there as their context.
    """

    def rows(self, regularization: float) -> Iterator[Rows]:
        sizes = self.store.state.sizes
        has_room = sizes.listens * BYTES_PER_LISTEN <= self.store.engine.memory_bytes()
        most_widened = MOST_WIDENING_WORK // sizes.listens if has_room else 0
        diagonal = np.zeros(sizes.song_keys)  # Zero until the song is solved.
        while not diagonal[self.songs].all():
            is_widened = np.count_nonzero(diagonal) < most_widened
            in_block, centre = self._next_block(diagonal > 0)
            block = self.songs[in_block]
            inverse = self._inverse(block, regularization)
            diagonal[block[centre]] = inverse.diagonal()[centre]
            # A solved song's own block gave a better P[j, j] than this one does.
            divisors = -np.where(diagonal[block] > 0, diagonal[block], inverse.diagonal())
            block_histories = self._listeners[in_block].T if is_widened else None
            width = max(sizes.songs, sizes.users // 8) if is_widened else self.side
            for places in self._slices(centre, width):
                precision, shared = _unfold(inverse, places)
                if block_histories is None:
                    yield Rows(block, places, precision / divisors, shared)
                else:
                    # The weight that each outside song would get if it alone joined the block.
                    weights = (self._listeners @ (block_histories @ precision.T)).T
                    weights[:, in_block] = precision / divisors
                    yield self._whole_rows(in_block[places], weights)
            del inverse  # Two would not fit.

    def __str__(self) -> str:
        return f"approximately, in blocks of {self.side:,}: an exact solve does not fit in memory"

    def _inversions(self) -> float:
        return len(self.songs) / (CENTRE_SHARE * self.side)

    def _next_block(self, is_solved: Array) -> tuple[Array, Array]:
        """The places of a block around the most listened unsolved song, and its centre's in it."""
        centre = self.songs[~is_solved[self.songs]][:1]
        for share in (SEED_SHARE, CENTRE_SHARE):
            related = self._related(centre, by_cosine=True)
            centre = related[~is_solved[related]][: math.ceil(share * self.side)]
        members = self._related(centre, by_cosine=False)[: self.side]
        in_block = np.flatnonzero(np.isin(self.songs, members))
        return in_block, np.flatnonzero(np.isin(self.songs[in_block], centre))

    def _related(self, songs: Array, *, by_cosine: bool) -> Array:
        """These songs, then all others, the most related to them first."""
        self._name(songs)
        [ordered] = self._columns("learning/related_songs", exponent=0.5 if by_cosine else 0)
        return np.concatenate([songs, ordered[~np.isin(ordered, songs)]])


def _unfold(matrix: Array, places: Array) -> tuple[Array, Array]:
    """Whole rows of the two symmetric matrices that are kept above and below one diagonal."""
    across, down = matrix[places], matrix[:, places].T
    is_above = np.arange(len(matrix)) > places[:, None]
    return np.where(is_above, across, down), np.where(is_above, down, across)
