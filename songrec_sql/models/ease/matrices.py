"""The listens as a matrix, and what the kernel counts from it for EASE."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from songrec_sql.errors import OptionError
from songrec_sql.models import kernel
from songrec_sql.models.arrays import Arrays
from songrec_sql.models.shapes import (
    NO_NUMBERS,
    Array,
    Askers,
    Order,
    Product,
    Sparse,
    Terms,
    Work,
    one_row,
)
from songrec_sql.options.model import Model
from songrec_sql.store.store import Store


class Matrices:
    """A song's place is its position in `songs`, which holds the keys, most listened first.

    A listen's value is its confidence, times its user's scale and its song's.
    """

    def __init__(self, store: Store, model: Model) -> None:
        arrays = self._arrays = Arrays(store)
        self.memory, self._model = arrays.memory, model
        self.songs, self._listeners, self.scales, self.candidate_factors = arrays.columns(
            "ease/songs", model=model
        )
        [self._user_scales] = arrays.columns("ease/users", model=model)
        self._by_user, self._by_song = arrays.histories(), arrays.listeners()
        self._confidences, codes = self._coded_confidences()
        starts, users, _ = self._by_song
        cells = codes, users.view("i4"), starts.astype("i4" if len(users) < 2**31 else "i8")
        self._codes = sparse.csr_array(cells, (len(starts) - 1, len(self._user_scales)))
        self._last_gram = np.zeros(0, int), np.zeros((0, 0))

    def _coded_confidences(self) -> tuple[Array, Array]:
        """The confidences that occur and, to save room, each listen's place among them."""
        arrays, (starts, songs, _) = self._arrays, self._by_user
        if not self._model.confidence:
            return np.ones(1), self.memory.zeros(len(songs), "u1")
        counts, confidences = arrays.columns("ease/confidences", model=self._model)
        codes = self.memory.zeros(len(songs), np.min_scalar_type(len(counts)))
        ends = self._by_song.starts.copy()
        for users, plays in arrays.history_steps("play_counts"):
            own = np.searchsorted(counts, plays).astype(codes.dtype)
            kernel.deal(songs[starts[users.start] : starts[users.stop]], own, ends, codes)
        return confidences, codes

    def slices(self, places: Array, width: int) -> list[Array]:
        """Cuts rows of this width into as many as a thread can work on at once."""
        return [places[part] for part in self._steps(len(places), width)]

    def square(self, side: int) -> Array:
        """A matrix of zeros, which LAPACK needs in memory whatever the budget."""
        return self.memory.counted(np.zeros((side, side)))

    def gram(self, places: Array) -> Array:
        """For these ascending places: products from the diagonal up, shared listeners below it.

        Cells of the last result are copied. Blocks share popular songs, the slowest to count.
        """
        cells = self.square(len(places))
        _, known, there = np.intersect1d(places, self._last_gram[0], return_indices=True)
        for part in self._steps(len(known), len(places)):
            cells[np.ix_(known[part], known)] = self._last_gram[1][there[part]].take(there, 1)
        self._last_gram = places, cells
        self._count(
            cells, known, self._codes, self.songs[places], self.scales[places], self._user_scales
        )
        return cells

    def gram_of_users(self) -> Array:
        scales = self._user_scales
        users, cells = np.arange(len(scales)), self.square(len(scales))
        self._count(cells, users[:0], self._codes[self.songs].T.tocsr(), users, scales, self.scales)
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
        codes = self._codes[self.songs]
        values = self._user_scales[codes.indices] * self.scales.repeat(np.diff(codes.indptr))
        values *= self._confidences[codes.data]
        return sparse.csr_array(
            (self.memory.counted(values), codes.indices, codes.indptr), codes.shape
        )

    def shared(self, places: Array) -> Array:
        """How many listeners each of these songs shares with each song."""
        width = self._arrays.sizes.heard_keys
        cells, _, terms = _cells(Product(self._by_song, self._by_user, width), self.songs[places])
        shared = np.zeros((len(places), width), "u4")
        shared[cells] = terms
        return shared[:, self.songs]

    def related(self, places: Array, count: int, is_out: Array, exponent: float) -> Array:
        """These places, and the most related others that are not out, up to `count` in all.

        A song is related by its sum over these of shared / (listeners * listeners) ** exponent.
        """
        if count <= len(places):
            return places
        divisors, first = self._listeners ** float(exponent), np.zeros(1, "i8")
        songs, sums = (
            one_row(self.songs[places], 1 / divisors[places]),
            np.zeros(self._arrays.sizes.heard_keys),
        )
        (_, users), weights, _ = _cells(
            Product(songs, self._by_song, len(self._user_scales)), first
        )
        (_, found), parts, _ = _cells(
            Product(one_row(users, weights), self._by_user, len(sums)), first
        )
        sums[found] = parts
        everything = np.arange(len(self.songs))
        ranks = np.where(is_out, -1, everything).astype("i4")
        ranks[places] = -1
        order = Order(ranks, fillers=np.flatnonzero(ranks >= 0).astype("u4"))
        terms = Terms(one_row(everything, sums[self.songs] / divisors))
        with self._arrays.work() as work:  # An asker who heard one song, with these as its terms.
            others = kernel.lists(
                Askers(one_row(first)), 0, 1, terms, order, count - len(places), work, 0
            )[1]
        return np.concatenate([places, others])

    def _count(
        self, cells: Array, known: Array, codes: sparse.csr_array[Any], keys: Array, scales: Array,
        inner_scales: Array,
    ) -> None:  # fmt: skip
        """Adds the Gram matrix of these rows of `codes`, but for the cells among `known`."""
        is_known = np.isin(np.arange(len(keys)), known)
        new, lengths = np.flatnonzero(~is_known), np.diff(codes.indptr)[keys]
        flat, memory = cells.reshape(-1), self.memory
        factors = inner_scales**2 if self._model.alpha else NO_NUMBERS

        def fill(right: Sparse, run: slice, rows: Array) -> None:
            product = Product(
                self._confident(codes[keys[rows]]), right, run.stop - run.start, factors
            )
            (at, column), sums, terms = _cells(product, np.arange(len(rows)))
            row, column = rows[at], column + run.start
            sums *= scales[row] * scales[column]
            np.add.at(flat, row * len(cells) + column, np.where(column >= row, sums, terms))
            mirrored = np.flatnonzero(is_known[column])
            row, column = row[mirrored], column[mirrored]
            added = np.where(row >= column, sums[mirrored], terms[mirrored])
            np.add.at(flat, column * np.int64(len(cells)) + row, added)

        slices = [new[part] for part in memory.steps(2 * (lengths[new] + len(keys)))]
        # A listen takes far fewer bytes than a cell, and each run costs a pass over the rows.
        for run in memory.steps(lengths, 4 * memory.budget.cells_per_step):
            right = self._confident(codes[keys[run]].T.tocsr())
            list(memory.in_threads(partial(fill, right, run), slices))

    def _confident(self, codes: sparse.csr_array[Any]) -> Sparse:
        values = self._confidences[codes.data] if self._model.confidence else NO_NUMBERS
        return Sparse(
            codes.indptr.astype("i8"), codes.indices.astype("i4", copy=False).view("u4"), values
        )

    def _steps(self, length: int, width: int) -> Iterator[slice]:
        return self.memory.steps(length, max(1, self.memory.budget.cells_per_step // width))


def _cells(product: Product, rows: Array) -> tuple[tuple[Array, Array], Array, Array]:
    """Every cell of these rows: its place in `rows` and its column, its sum, and its terms."""
    room, work = len(rows) * product.width, Work.of(product.width)
    lengths, found, sums, terms = kernel.whole_rows(product, rows.astype("i8"), room, work)
    return (np.arange(len(rows)).repeat(lengths), found), sums, terms


def unfold(matrix: Array, places: Array) -> tuple[Array, Array]:
    """Whole rows of the two symmetric matrices that are kept above and below one diagonal."""
    across, down = matrix[places], matrix.take(places, 1).T
    is_above = np.arange(len(matrix)) > places[:, None]
    return np.where(is_above, across, down), np.where(is_above, down, across)
