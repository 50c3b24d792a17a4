"""The listens as a matrix, and what the kernel counts from it for EASE."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from songrec_sql.errors import OptionError
from songrec_sql.models import kernel
from songrec_sql.models.ease import shards
from songrec_sql.models.ease.shards import Shard, pattern, pieces
from songrec_sql.models.kernel import Array, Order, Scale, Sparse
from songrec_sql.models.matrices import columns, in_threads, runs
from songrec_sql.options.model import Model
from songrec_sql.store.store import Store

MOST_CELLS_AT_ONCE, BYTES_PER_CELL = 1_000_000, 400
MOST_LISTENS_AT_ONCE = 4_000_000


class Matrices:
    """A song's place is its position in `songs`, which holds the keys, most listened first.

    A listen's value is its confidence, times its user's scale and its song's.
    Counts are sums over users, and so are added up shard by shard.
    """

    def __init__(self, store: Store, model: Model) -> None:
        self._store, self._model = store, model
        room = store.engine.memory_bytes() // (BYTES_PER_CELL * store.engine.threads())
        self._cells_at_once = min(MOST_CELLS_AT_ONCE, room)
        self.songs, self._listeners, self.scales, self.candidate_factors = columns(
            store, "ease/songs", model=model
        )
        self._shards = shards.load(store, model, self.songs)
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
        scales = self.scales[places]
        for _, shard in self._shards:
            self._count(
                cells, known, shard.codes, shard.confidences, places, scales, shard.user_scales
            )
        return cells

    def gram_of_users(self) -> Array:
        _, codes, confidences, scales = self._only_shard
        users, cells = np.arange(len(scales)), np.zeros((len(scales), len(scales)))
        self._count(cells, users[:0], codes.T.tocsr(), confidences, users, scales, self.scales)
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
        _, codes, confidences, user_scales = self._only_shard
        values = user_scales[codes.indices] * self.scales.repeat(np.diff(codes.indptr))
        values *= confidences[codes.data]
        return sparse.csr_array((values, codes.indices, codes.indptr), codes.shape)

    def shared(self, places: Array) -> Array:
        """How many listeners each of these songs shares with each song."""
        shard = self._only_shard
        cells, _, terms = _product(shard.by_song, shard.by_user, places, len(self.songs))
        shared = np.zeros((len(places), len(self.songs)), "u4")
        shared[cells] = terms
        return shared

    def related(self, places: Array, count: int, is_out: Array, exponent: float) -> Array:
        """These places, and the most related others that are not out, up to `count` in all.

        A song is related by its sum over these of shared / (listeners * listeners) ** exponent.
        """
        if count <= len(places):
            return places
        divisors, first = self._listeners ** float(exponent), np.zeros(1, "i8")
        songs, sums = _row(places, 1 / divisors[places]), np.zeros(len(self.songs))
        for _, shard in self._shards:
            (_, users), weights, _ = _product(songs, shard.by_song, first, len(shard.user_scales))
            (_, found), parts, _ = _product(_row(users, weights), shard.by_user, first, len(sums))
            sums[found] += parts
        found = np.flatnonzero(sums)
        ranks = np.where(is_out, -1, np.arange(len(self.songs))).astype("i4")
        ranks[places] = -1
        _, others, _, _ = kernel.product(
            _row(first, np.ones(1)),  # Times one: the kernel only scales the sums and ranks them.
            _row(found, sums[found]),
            first,
            np.array([count - len(places)]),
            Scale(rows=np.array([[1.0, 0]]), columns=np.stack([divisors, 0 * divisors], 1)),
            Order(ranks, False, fillers=np.flatnonzero(ranks >= 0).astype("u4")),
            True,
        )
        return np.concatenate([places, others])

    @property
    def _only_shard(self) -> Shard:
        """For the steps that are taken only if `shards.values_fit`."""
        [(_, shard)] = self._shards
        return shard

    def _count(
        self, cells: Array, known: Array, codes: sparse.csr_array[Any], confidences: Array,
        places: Array, scales: Array, inner_scales: Array,
    ) -> None:  # fmt: skip
        """Adds the Gram matrix of these rows of `codes`, but for the cells among `known`."""
        is_known = np.isin(np.arange(len(places)), known)
        new, lengths = np.flatnonzero(~is_known), np.diff(codes.indptr)[places]
        flat = cells.reshape(-1)
        factors = inner_scales**2 if self._model.alpha else np.zeros(0)

        def fill(right: Sparse, run: range, rows: Array) -> None:
            left = self._confident(codes[places[rows]], confidences)
            (at, column), sums, terms = _product(left, right, np.arange(len(rows)), len(run))
            row, column = rows[at], column + run.start
            sums *= scales[row] * scales[column]
            np.add.at(flat, row * len(cells) + column, np.where(column >= row, sums, terms))
            mirrored = np.flatnonzero(is_known[column])
            row, column = row[mirrored], column[mirrored]
            added = np.where(row >= column, sums[mirrored], terms[mirrored])
            np.add.at(flat, column * np.int64(len(cells)) + row, added)

        parts = runs(lengths[new] + len(places), self._cells_at_once // 2)
        slices = [new[part.start : part.stop] for part in parts]
        for run in runs(lengths, MOST_LISTENS_AT_ONCE):
            right = self._confident(codes[places[run.start : run.stop]].T.tocsr(), confidences)
            list(
                in_threads(self._store, partial(fill, right._replace(factors=factors), run), slices)
            )

    def _confident(self, codes: sparse.csr_array[Any], confidences: Array) -> Sparse:
        if not self._model.confidence:
            return pattern(codes)
        return pattern(codes)._replace(values=confidences[codes.data])

    def _pieces(self, length: int, width: int) -> list[slice]:
        return pieces(length, max(1, self._cells_at_once // width))


def _row(places: Array, values: Array) -> Sparse:
    return Sparse(np.array([0, len(places)]), places.astype("u4", copy=False), values)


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
