"""Three ways to EASE's weights, and the choice among them.

X is the matrix of users by songs, and P the inverse of X'X + regularization * I. The weight from
heard song i to candidate j is -P[i, j] / P[j, j].
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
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
BLOCK_SONGS, SOLVED_SHARE, SEED_SHARE = 4_000, 0.4, 0.02
MOST_CELLS_AT_ONCE, BYTES_PER_CELL = 2_000_000, 400
# Rough speeds, to tell whether a solve fits in a time budget.
FLOPS_PER_THREAD, CELLS_PER_SECOND = 2.5e10, 4e7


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
    def __init__(self, store: Store, side: int) -> None:
        """`side` is that of the matrices to invert."""
        self.store, self.side = store, side
        self.songs = self._song_keys("learning/songs")

    @abstractmethod
    def rows(self, regularization: float) -> Iterator[Rows]:
        """Every song's row, once."""

    def seconds(self) -> float:
        """A rough guess at how long `rows` takes."""
        return self._seconds(1, len(self.songs) ** 2)

    def __str__(self) -> str:
        return "by an exact solve"

    def _seconds(self, inversions: float, cells: float) -> float:
        [(threads,)] = self.store.engine.rows("SELECT current_setting('threads')")
        inverting = inversions * self.side**3 / (FLOPS_PER_THREAD * int(threads))
        return inverting + cells / CELLS_PER_SECOND

    def _columns(self, query: str) -> list[Array]:
        return list(
            map(np.asarray, self.store.engine.connection.execute(query).fetchnumpy().values())
        )

    def _song_keys(self, template: str) -> Array:
        return self._columns(self.store.render(template))[0]

    @contextmanager
    def _about(self, songs: Array) -> Iterator[None]:
        """Makes these songs the relation ease_songs."""
        connection = self.store.engine.connection
        frame = pd.DataFrame({"song_key": songs, "song_place": np.arange(len(songs), dtype="i4")})
        connection.register("ease_songs", frame)
        yield
        connection.unregister("ease_songs")

    def _slices(self, places: Array, width: int) -> list[Array]:
        """Cuts rows of this width into as many as can be worked on at once."""
        cells = min(MOST_CELLS_AT_ONCE, self.store.engine.memory_bytes() // BYTES_PER_CELL)
        return np.array_split(places, math.ceil(len(places) / max(1, cells // width)))

    def _inverse(self, songs: Array, regularization: float, *, of_users: bool = False) -> Array:
        """The regularized Gram matrix's inverse from the diagonal up, and the counts below it."""
        with self._about(songs):
            self.store.run("learning/cells", of_users=of_users)
        matrix = np.zeros((self.side, self.side))
        for places in self._slices(np.arange(self.side), self.side // 4 + 1):
            query = self.store.render("learning/gram", first=places[0], last=places[-1])
            place, other_place, shared = self._columns(query)
            matrix[place, other_place] = matrix[other_place, place] = shared
        matrix[np.diag_indices(self.side)] += regularization
        # The transpose is in LAPACK's order, so both steps work in place, on one triangle.
        factor, failed = lapack.dpotrf(matrix.T, lower=True, clean=False, overwrite_a=True)
        if failed:
            raise OptionError(
                f"EASE cannot be solved with regularization {regularization:g}. Raise it."
            )
        return lapack.dpotri(factor, lower=True, overwrite_c=True)[0].T

    def _weigh(
        self, songs: Array, inverse: Array, places: Array, diagonal: Array
    ) -> Iterator[Rows]:
        for some in self._slices(places, len(songs)):
            precision, shared = _unfold(inverse, some)
            yield Rows(songs, some, precision / -diagonal, shared)


class BySongs(Solver):
    """Inverts the Gram matrix of all songs."""

    def rows(self, regularization: float) -> Iterator[Rows]:
        inverse = self._inverse(self.songs, regularization)
        return self._weigh(self.songs, inverse, np.arange(self.side), inverse.diagonal())


class ByUsers(Solver):
    """Inverts the users' Gram matrix to K. By Woodbury's identity, P is a multiple of I - X'KX."""

    def rows(self, regularization: float) -> Iterator[Rows]:
        inverse = self._inverse(self.songs, regularization, of_users=True)
        for users in self._slices(np.arange(self.side), self.side):
            inverse[users] = _unfold(inverse, users)[0]
        users, songs = self._columns("FROM ease_cells")
        listeners = sparse.csr_array((np.ones(len(users)), (songs, users)))
        histories = listeners.T.tocsr()
        slices = self._slices(np.arange(len(self.songs)), len(self.songs))
        diagonal = 1 - np.concatenate(
            [listeners[some].multiply(listeners[some] @ inverse).sum(1) for some in slices]
        )
        for some in slices:
            products = listeners @ (listeners[some] @ inverse).T
            shared = (listeners[some] @ histories).toarray()
            yield Rows(self.songs, some, products.T / diagonal, shared)


class InBlocks(Solver):
    """The sparse approximation (Steck, NeurIPS 2019): inverts blocks of related songs.

    A song's row of P is nearly what it is in a block that holds the songs related to it. So each
    block settles the rows of the songs at its centre, and the others are there as their context.
    """

    def rows(self, regularization: float) -> Iterator[Rows]:
        diagonal = np.zeros(self.store.state.sizes.song_keys)  # Zero until the song is solved.
        while len(unsolved := self.songs[diagonal[self.songs] == 0]):
            centre = unsolved[:1]
            for share in (SEED_SHARE, SOLVED_SHARE):
                related = self._related(centre)
                centre = related[diagonal[related] == 0][: math.ceil(share * self.side)]
            members = self._related(centre)[: self.side]
            block = self.songs[np.isin(self.songs, members)]
            places = np.flatnonzero(np.isin(block, centre))
            inverse = self._inverse(block, regularization)
            diagonal[block[places]] = inverse.diagonal()[places]
            # A solved song's own block gave a better P[j, j] than this one does.
            best_known = np.where(diagonal[block] > 0, diagonal[block], inverse.diagonal())
            yield from self._weigh(block, inverse, places, best_known)
            del inverse  # Two would not fit.

    def seconds(self) -> float:
        blocks = len(self.songs) / (SOLVED_SHARE * self.side)
        return self._seconds(blocks, blocks * (self.side**2 + 20 * self.store.state.sizes.listens))

    def __str__(self) -> str:
        return f"approximately, in blocks of {self.side:,}: an exact solve does not fit in memory"

    def _related(self, songs: Array) -> Array:
        """These songs, then all others, the most related to them first."""
        with self._about(songs):
            ordered = self._song_keys("learning/related_songs")
        return np.concatenate([songs, ordered[~np.isin(ordered, songs)]])


def _unfold(matrix: Array, places: Array) -> tuple[Array, Array]:
    """Whole rows of the two symmetric matrices that are kept above and below one diagonal."""
    across, down = matrix[places], matrix[:, places].T
    is_above = np.arange(len(matrix)) > places[:, None]
    return np.where(is_above, across, down), np.where(is_above, down, across)
