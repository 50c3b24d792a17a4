"""Many askers' lists, as `recommend` ranks them: their plays times a source's similarities."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from songrec_sql.db.templates import MANY_ASKERS
from songrec_sql.models import kernel, matrices
from songrec_sql.models.kernel import Array, Order, Scale, Sparse
from songrec_sql.models.sources import Boost, Counted, Listed, grouped
from songrec_sql.options.model import Model
from songrec_sql.store.resolving import filters_in
from songrec_sql.store.store import Store

# For each heard, hidden and listed song of the askers who are scored together.
BYTES_PER_ENTRY = 600
MOST_TERMS_PER_STEP = 40_000_000
TERMS_PER_PLACE = 50


def entries_per_group(store: Store) -> int:
    return max(1, store.engine.memory_bytes() // BYTES_PER_ENTRY)


def _row_sums(values: Array, matrix: Sparse) -> Array:
    """`values` has one for each cell. A row may have no cell."""
    return np.diff(matrices.starts(values)[matrix.starts])


class Scorer:
    """Use it inside `engine.lending()`. A source keeps what it loads, for the next Scorer too."""

    def __init__(
        self,
        store: Store,
        model: Model,
        source: Counted | Listed,
        filters: Mapping[str, Any],
        n: int,
    ) -> None:
        self._store, self._model, self._source = store, model, source
        self._filters = filters_in(filters)
        self._boost = Boost(store, model.artist_boost)
        ranks, groups = self._query("bulk/candidates", lists_new_songs=model.artist_boost > 0)
        self._songs = store.state.sizes.song_keys
        self._n = min(n, self._songs)
        cap = filters.get("max_per_artist") or 0
        self._order = Order(ranks, model == Model(), groups=groups.view("u4"), cap=cap)
        self._fillers = np.argsort(ranks)[
            (ranks < 0).sum() : (ranks <= store.state.sizes.songs).sum()
        ]

    def is_in_memory(self) -> bool:
        """Loads a table, and says whether it fits whole. If so, threads may score at once."""
        source = self._source
        return isinstance(source, Listed) and not source.otherwise and source.fits(self._boost)

    def on(self, store: Store) -> Scorer:
        """The same scorer, asking through another cursor of the store."""
        scorer = copy.copy(self)
        scorer._store = store
        return scorer

    def _query(self, template: str, **context: object) -> list[Array]:
        store, model, filters = self._store, self._model, self._filters
        return matrices.columns(
            store, template, model=model, filters=filters, **MANY_ASKERS, **context
        )

    def lists(self, plays: str) -> Iterator[pd.DataFrame]:
        """Frames of asker, rank, song_key, total and total_weight, in order of asker and rank.

        `plays` names a relation of asker (a whole number), song_key and play_count. A song
        whose weight is 0 is heard, and adds nothing.
        """
        askers, entries, weights = self._query("bulk/askers", plays=plays)
        for run in matrices.runs(entries + self._n, entries_per_group(self._store)):
            group = askers[run.start : run.stop]
            if run.start:
                self._store.engine.shed()  # The earlier lists would crowd out the similarities.
            best = self._score(plays, group)
            lengths = np.diff(best.starts)
            columns = {
                "asker": group.repeat(lengths),
                "rank": np.arange(1, len(best.columns) + 1) - best.starts[:-1].repeat(lengths),
                "song_key": best.columns.view("i4"),
                "total": best.values,
                "total_weight": weights[run.start : run.stop].repeat(lengths),
            }
            yield pd.DataFrame(columns, copy=False)

    def _score(self, plays: str, askers: Array) -> Sparse:
        query = partial(self._query, plays=plays, first=askers[0], last=askers[-1])
        heard, source = self._heard(askers, *query("bulk/heard")), self._source
        starts, songs = grouped(askers, *query("bulk/hidden"))
        hidden = Sparse(starts, songs.view("u4"))
        if not (isinstance(source, Listed) and source.otherwise):
            return self._best(source, self._model, heard, hidden, np.ones(len(askers), bool))
        known = np.isin(heard.columns, np.flatnonzero(source.lengths))
        is_known = _row_sums(known, heard) > 0
        best = self._best(source, self._model, heard, hidden, is_known)
        if is_known.all():
            return best
        return self._merged(best, self._best(source.otherwise, Model(), heard, hidden, ~is_known))

    def _heard(self, askers: Array, keys: Array, songs: Array, weights: Array) -> Sparse:
        """Askers by songs and then, for the boost, by artists."""
        if self._boost.amount:
            artists = self._boost.artists[songs]
            named = artists >= 0
            songs = np.append(songs, artists[named] + self._songs)
            keys, weights = np.append(keys, keys[named]), np.append(weights, weights[named])
        starts, songs, weights = grouped(askers, keys, songs, weights)
        return Sparse(starts, songs.view("u4"), weights)

    def _best(
        self, source: Counted | Listed, model: Model, heard: Sparse, hidden: Sparse, wanted: Array
    ) -> Sparse:
        """The lists of the askers who are `wanted`. The others' are empty."""
        is_heard = np.zeros(self._songs + len(self._boost.artists), bool)
        is_heard[heard.columns[wanted.repeat(np.diff(heard.starts))]] = True
        songs, best = np.flatnonzero(is_heard[: self._songs]), None
        for keys, similarities in source.similarities(model, songs, self._boost):
            found = self._product(heard, similarities, wanted, self._order_in(keys, hidden))
            del similarities  # The next would not fit beside them.
            found.columns[:] += keys.start
            best = found if best is None else self._merged(best, found)
        assert best is not None
        return best

    def _order_in(self, keys: range, hidden: Sparse) -> Order:
        """The order of a range of candidates, whose columns count from its start."""
        order, fillers = self._order, self._fillers
        if len(keys) < len(order.ranks):
            inside = np.flatnonzero((hidden.columns >= keys.start) & (hidden.columns < keys.stop))
            hidden = Sparse(inside.searchsorted(hidden.starts), hidden.columns[inside] - keys.start)
            fillers = fillers[(fillers >= keys.start) & (fillers < keys.stop)] - keys.start
            groups = np.unique(order.groups[keys.start : keys.stop], return_inverse=True)[1]
            ranks = order.ranks[keys.start : keys.stop]
            order = order._replace(ranks=ranks, groups=groups.astype("u4"))
        return order._replace(hidden=hidden, fillers=fillers.astype("u4"))

    def _merged(self, one: Sparse, other: Sparse) -> Sparse:
        """The best of each asker's two lists, which have no song in common."""
        askers = len(one.starts) - 1
        both = Sparse(
            np.append(one.starts[:-1], other.starts + len(one.columns)),
            np.append(one.columns, other.columns),
            np.append(one.values, other.values),
        )
        rows = np.arange(2 * askers, dtype="u4").reshape(2, askers).T.flatten()
        own = Sparse(2 * np.arange(askers + 1), rows)
        return self._product(own, both, np.ones(askers, bool), self._order)

    def _product(self, left: Sparse, right: Sparse, wanted: Array, order: Order) -> Sparse:
        """The best n cells of each wanted row, in steps that keep all threads equally busy."""
        rows, depth = np.flatnonzero(wanted), min(self._n, len(order.ranks))
        terms = _row_sums(np.diff(right.starts).take(left.columns), left)
        work, threads = terms[rows] + TERMS_PER_PLACE * depth, self._store.engine.threads()
        steps = threads * max(1, math.ceil(work.sum() / MOST_TERMS_PER_STEP / threads))

        def multiply(run: range) -> tuple[Array, ...]:
            depths = np.full(len(run), depth)
            some = rows[run.start : run.stop]
            return kernel.product(left, right, some, depths, Scale(), order, True)[:3]

        runs = matrices.runs(work, work.sum() / steps + 1) or [range(0)]
        parts = zip(*matrices.in_threads(self._store, multiply, runs), strict=True)
        lengths = np.zeros(len(wanted), "i8")
        lengths[rows], columns, totals = map(np.concatenate, parts)
        return Sparse(matrices.starts(lengths), columns, totals)
