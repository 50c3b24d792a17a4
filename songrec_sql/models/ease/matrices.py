"""The listens as a matrix, and what the kernel counts from it for EASE."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from songrec_sql.errors import OptionError
from songrec_sql.models import kernel
from songrec_sql.models.kernel import Array, Order, Scale, Sparse
from songrec_sql.models.matrices import columns, histories, in_threads, runs
from songrec_sql.options.model import Model
from songrec_sql.store.store import Store

MOST_CELLS_AT_ONCE, BYTES_PER_CELL = 1_000_000, 400
MOST_LISTENS_AT_ONCE = 4_000_000


class Matrices:
    """A song's place is its position in `songs`, which holds the keys, most listened first.

    A listen's value is its confidence, times its user's scale and its song's.
    """

    def __init__(self, store: Store, model: Model) -> None:
        self._store, self._model = store, model
        room = store.engine.memory_bytes() // (BYTES_PER_CELL * store.engine.threads())
        self._cells_at_once = min(MOST_CELLS_AT_ONCE, room)
        self.songs, self.scales, self.candidate_factors = columns(store, "ease/songs", model=model)
        [self._user_scales] = columns(store, "ease/users", model=model)
        self._confidences, codes = self._coded_confidences()
        self._by_user = histories(store, range(store.state.sizes.song_keys))
        places, songs = np.zeros(store.state.sizes.song_keys, "u4"), self._by_user.columns
        places[self.songs] = np.arange(len(self.songs))
        for part in self._pieces(len(songs)):
            songs[part] = places[songs[part]]
        shape = len(self._user_scales), len(self.songs)
        ends = self._by_user.starts.astype("i4" if len(songs) < 2**31 else "i8")
        self._codes = sparse.csr_array((codes, songs.view("i4"), ends), shape).T.tocsr()
        self._by_song = _pattern(self._codes)
        self._last_gram = np.zeros(0, int), np.zeros((0, 0))

    def slices(self, places: Array, width: int) -> list[Array]:
        """Cuts rows of this width into as many as a thread can work on at once."""
        return [places[part] for part in self._pieces(len(places), width)]

    def gram(self, places: Array) -> Array:
        """For these ascending places: products from the diagonal up, shared listeners below it.

        Cells of the last result are copied. Blocks share popular songs, the slowest to count.
        """
        cells = np.zeros((len(places), len(places)))
        _, known, there = np.intersect1d(places, self._last_gram[0], return_indices=True)
        for part in self._pieces(len(known), len(places)):
            cells[np.ix_(known[part], known)] = self._last_gram[1][there[part]].take(there, 1)
        self._last_gram = places, cells
        self._count(cells, known, self._codes, places, self.scales[places], self._user_scales)
        return cells

    def gram_of_users(self) -> Array:
        users = np.arange(len(self._user_scales))
        cells = np.zeros((len(users), len(users)))
        self._count(cells, users[:0], self._codes.T.tocsr(), users, self._user_scales, self.scales)
        return cells

    def inverse(self, matrix: Array) -> Array:
        """Turns a Gram matrix's products into its regularized inverse, in place."""
        matrix[np.diag_indices(len(matrix))] += self._model.regularization
        # The transpose is in LAPACK's order, so both steps work in place, on one triangle.
        factor, failed = lapack.dpotrf(matrix.T, lower=True, clean=False, overwrite_a=True)
        if failed:
            raise OptionError(f"There is no solution for {self._model}. Raise the regularization.")
        inverse: Array = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
        return inverse.T

    @cached_property
    def values(self) -> Any:
        """A sparse array of songs by users."""
        codes = self._codes
        values = self._user_scales[codes.indices] * self.scales.repeat(np.diff(codes.indptr))
        values *= self._confidences[codes.data]
        return sparse.csr_array((values, codes.indices, codes.indptr), codes.shape)

    def shared(self, places: Array) -> Array:
        """How many listeners each of these songs shares with each song."""
        cells, _, terms = _product(self._by_song, self._by_user, places, len(self.songs))
        shared = np.zeros((len(places), len(self.songs)), "u4")
        shared[cells] = terms
        return shared

    def related(self, places: Array, count: int, is_out: Array, exponent: float) -> Array:
        """These places, and the most related others that are not out, up to `count` in all.

        A song is related by its sum over these of shared / (listeners * listeners) ** exponent.
        """
        if count <= len(places):
            return places
        divisors, first = np.diff(self._by_song.starts) ** float(exponent), np.zeros(1, "i8")
        songs = Sparse(np.array([0, len(places)]), places.astype("u4"), 1 / divisors[places])
        (_, users), weights, _ = _product(songs, self._by_song, first, len(self._user_scales))
        ranks = np.where(is_out, -1, np.arange(len(self.songs))).astype("i4")
        ranks[places] = -1
        _, others, _, _ = kernel.product(
            Sparse(np.array([0, len(users)]), users, weights),
            self._by_user,
            first,
            np.array([count - len(places)]),
            Scale(rows=np.array([[1.0, 0]]), columns=np.stack([divisors, 0 * divisors], 1)),
            Order(ranks, False, fillers=np.flatnonzero(ranks >= 0).astype("u4")),
            True,
        )
        return np.concatenate([places, others])

    def _coded_confidences(self) -> tuple[Array, Array]:
        """The confidences that occur, and each listen's place among them, which is far smaller."""
        if not self._model.confidence:
            return np.ones(1), np.zeros(self._store.state.sizes.listens, "u1")
        counts, confidences = columns(self._store, "ease/confidences", model=self._model)
        [plays] = columns(self._store, "ease/play_counts")
        codes = np.empty(len(plays), np.min_scalar_type(len(counts)))
        for part in self._pieces(len(plays)):
            codes[part] = np.searchsorted(counts, plays[part])
        return confidences, codes

    def _count(
        self, cells: Array, known: Array, codes: sparse.csr_array[Any], places: Array,
        scales: Array, inner_scales: Array,
    ) -> None:  # fmt: skip
        """Fills in the Gram matrix of these rows of `codes`, but for the cells among `known`."""
        is_known = np.isin(np.arange(len(places)), known)
        new, lengths = np.flatnonzero(~is_known), np.diff(codes.indptr)[places]
        factors = inner_scales**2 if self._model.alpha else np.zeros(0)

        def fill(right: Sparse, run: range, rows: Array) -> None:
            left = self._confident(codes[places[rows]])
            (at, column), sums, terms = _product(left, right, np.arange(len(rows)), len(run))
            row, column = rows[at], column + run.start
            sums *= scales[row] * scales[column]
            cells[row, column] = np.where(column >= row, sums, terms)
            mirrored = np.flatnonzero(is_known[column])
            row, column = row[mirrored], column[mirrored]
            cells[column, row] = np.where(row >= column, sums[mirrored], terms[mirrored])

        parts = runs(lengths[new] + len(places), self._cells_at_once // 2)
        slices = [new[part.start : part.stop] for part in parts]
        for run in runs(lengths, MOST_LISTENS_AT_ONCE):
            right = self._confident(codes[places[run.start : run.stop]].T.tocsr())
            list(
                in_threads(self._store, partial(fill, right._replace(factors=factors), run), slices)
            )

    def _confident(self, codes: sparse.csr_array[Any]) -> Sparse:
        if not self._model.confidence:
            return _pattern(codes)
        return _pattern(codes)._replace(values=self._confidences[codes.data])

    def _pieces(self, length: int, width: int = 1) -> list[slice]:
        size = max(1, self._cells_at_once // width)
        return [slice(start, start + size) for start in range(0, length, size)]


def _pattern(matrix: sparse.csr_array[Any]) -> Sparse:
    return Sparse(matrix.indptr.astype("i8"), matrix.indices.astype("i4", copy=False).view("u4"))


def _product(
    left: Sparse, right: Sparse, rows: Array, width: int
) -> tuple[tuple[Array, Array], Array, Array]:
    """Every cell of these rows: its place in `rows` and its column, its sum, and its terms."""
    depths, order = np.full(len(rows), width), Order(np.zeros(width, "i4"), False)
    lengths, found, sums, terms = kernel.product(left, right, rows, depths, Scale(), order, False)
    return (np.arange(len(rows)).repeat(lengths), found), sums, terms


def unfold(matrix: Array, places: Array) -> tuple[Array, Array]:
    """Whole rows of the two symmetric matrices that are kept above and below one diagonal."""
    across, down = matrix[places], matrix.take(places, 1).T
    is_above = np.arange(len(matrix)) > places[:, None]
    return np.where(is_above, across, down), np.where(is_above, down, across)
