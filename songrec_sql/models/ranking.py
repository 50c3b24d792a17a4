"""Askers' lists, as sql/questions/ ranks them. A single question is a batch of one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from songrec_sql.models import kernel
from songrec_sql.models.arrays import Arrays
from songrec_sql.models.shapes import (
    NO_KEYS,
    NO_ROWS,
    Array,
    Askers,
    Sparse,
    Terms,
    one_row,
    places_in,
    starts_of,
)
from songrec_sql.options.asking import HistoryFilters
from songrec_sql.options.kinds import declared
from songrec_sql.options.model import Model

JACCARD = Model()
# Fewer terms than the first are not worth a thread. More than the second would keep Ctrl-C waiting.
FEWEST_TERMS_PER_THREAD, MOST_TERMS_PER_STEP = 1_000_000, 40_000_000
RELATED_FILTERS = [name for name in declared(HistoryFilters) if name != "include_heard"]


class Lists(NamedTuple):
    """One row for each asker. A score is the mean, of a sum that was rounded to be ranked."""

    songs: Sparse
    totals: Array
    scores: Array


class Ranker:
    """The similarities are `listed`, or else counted by the model's measure.

    With `falls_back`, an asker none of whose songs is listed is scored by Jaccard. `sharers` is how
    many askers are to come, which says whose similarities are worth counting once for them all.
    """

    def __init__(
        self,
        arrays: Arrays,
        model: Model,
        filters: Mapping[str, Any],
        n: int,
        *,
        is_plain: bool,
        listed: Sparse | None = None,
        falls_back: bool = False,
        fills: bool = True,
        sharers: int = 1,
    ) -> None:
        self.arrays, self._filters = arrays, filters
        self._is_counted, self._falls_back = listed is None, falls_back
        if listed is None:
            measure = model.built_part()
            shared = _shared_rows(arrays, measure, sharers) if sharers > 1 else NO_ROWS
            self._terms = Terms(shared, arrays.product(measure))
        else:
            self._terms = Terms(listed)
        if model.artist_boost:
            rows, boosts = arrays.groups("boosts", amount=model.artist_boost)
            self._terms = self._terms._replace(boosts=boosts, boost_rows=rows)
        order = arrays.order(filters, lists_new_songs=model.artist_boost > 0)
        self._order = order._replace(is_plain=is_plain, fillers=order.fillers if fills else NO_KEYS)
        self.n = min(n, len(order.ranks))

    def askers(self, played: Sparse, heard: Sparse | None = None, **more: Any) -> Askers:
        """`played` is what the filters take as heard. Unless given, `heard` is that too."""
        return Askers(played if heard is None else heard, self._hidden(played), **more)

    def _hidden(self, played: Sparse) -> Sparse:
        """The rows of `hidden` in sql/method/filters.sql."""
        parts = [] if self._filters.get("include_heard") else [played]
        for name in RELATED_FILTERS:
            if self._filters.get(name):
                groups, members = self.arrays.groups("related", filter=name)
                kin = members.rows(groups[played.columns])
                related = Sparse(kin.starts[played.starts], kin.columns)
                if name == "hide_duplicates" and self._filters.get("include_heard"):
                    related = _where(related, ~np.isin(_cells(related), _cells(played)))
                parts.append(related)
        return joined(*parts) if parts else NO_ROWS

    def lists(self, askers: Askers) -> Lists:
        heard = askers.heard
        if len(heard.starts) > 2:
            [found] = self.in_turn([askers])
            return found
        _, songs, _, totals = self._one_list(*self._with_terms(askers))
        weight = heard.values.sum() if len(heard.values) else len(heard.columns)
        return Lists(one_row(songs), totals, totals / (weight or 1))

    def in_turn(self, blocks: Iterable[Askers]) -> Iterator[Lists]:
        """Each block's lists. The threads work on while the caller deals with them."""

        def ranked(task: tuple[Askers, Terms, slice]) -> tuple[Sparse, int, kernel.Rows]:
            askers, terms, step = task
            with self.arrays.work() as work:
                rows = kernel.lists(
                    askers, step.start, step.stop, terms, self._order, self.n, work, 0
                )
            return askers.heard, step.stop, rows

        tasks = (
            (*both, step) for both in map(self._with_terms, blocks) for step in self._steps(*both)
        )
        parts = []
        for heard, end, rows in self.arrays.memory.in_threads(ranked, tasks):
            parts.append(rows)
            if end == len(heard.starts) - 1:
                lengths, songs, _, totals = map(np.concatenate, zip(*parts, strict=True))
                weights = heard.row_sums(heard.values) if len(heard.values) else heard.lengths
                scores = totals / np.where(weights > 0, weights, 1).repeat(lengths)
                parts.clear()
                yield Lists(Sparse(starts_of(lengths), songs), totals, scores)

    def _with_terms(self, askers: Askers) -> tuple[Askers, Terms]:
        heard, terms = askers.heard, self._terms
        is_counted = np.full(len(heard.starts) - 1, self._is_counted)
        if self._falls_back:
            has_row = terms.listed.starts[heard.columns + 1] > terms.listed.starts[heard.columns]
            counts = heard.values > 0 if len(heard.values) else True
            is_counted = heard.row_sums(has_row & counts) == 0
            if is_counted.any():
                terms = terms._replace(counted=self.arrays.product(JACCARD))
        return askers._replace(is_counted=is_counted), terms

    def _costs(self, songs: Array, terms: Terms, is_counted: Any) -> Array:
        """About how many terms each of these heard songs adds."""
        sizes, starts = self.arrays.sizes, terms.listed.starts
        costs: Array = (
            starts[songs + 1] - starts[songs] if len(starts) else np.zeros(len(songs), "i8")
        )
        if len(listeners := terms.counted.left.starts):
            counted = (listeners[songs + 1] - listeners[songs]) * (2 * sizes.listens // sizes.users)
            costs = np.where((costs == 0) & is_counted, counted, costs)
        return costs

    def _steps(self, askers: Askers, terms: Terms) -> Iterator[slice]:
        heard, memory = askers.heard, self.arrays.memory
        work = 50 * self.n + heard.lengths * (len(terms.listed.columns) // self.arrays.sizes.songs)
        if askers.is_counted.any():
            costs = self._costs(heard.columns, terms, askers.is_counted.repeat(heard.lengths))
            work = np.diff(starts_of(costs)[heard.starts]) + 50 * self.n
        share = max(FEWEST_TERMS_PER_THREAD, work.sum() / memory.budget.threads / 2)
        return memory.steps(work, min(share, MOST_TERMS_PER_STEP))

    def _one_list(self, askers: Askers, terms: Terms) -> kernel.Rows:
        """If there is much to count, threads share the heard songs out."""
        order, (_, songs, weights), noted = self._order, askers.heard, 0
        with self.arrays.work() as scratch:
            may_be_much = (
                askers.is_counted[0] and self.arrays.sizes.listens > FEWEST_TERMS_PER_THREAD
            )
            costs = self._costs(songs, terms, True) if may_be_much else NO_KEYS
            threads = min(
                self.arrays.memory.budget.threads,
                len(costs),
                int(costs.sum()) // FEWEST_TERMS_PER_THREAD,
            )
            if threads > 1:
                width, (starts, places) = len(order.ranks), _shared_out(costs, threads)
                shares = Askers(
                    Sparse(starts, songs[places], weights[places] if len(weights) else weights),
                    stands_in=askers.stands_in[places]
                    if len(askers.stands_in)
                    else askers.stands_in,
                    is_counted=np.ones(threads, bool),
                )

                def totals(share: int) -> Array:
                    with self.arrays.work() as own:
                        kernel.add_terms(shares, share, terms, width, own, kernel.DENSE)
                        found: Array = own.totals[:width].copy()
                        own.totals[:width] = 0
                        return found

                for found in self.arrays.memory.in_threads(totals, range(threads)):
                    scratch.totals[:width] += found
                askers, noted = askers._replace(heard=one_row(NO_KEYS)), kernel.DENSE
            return kernel.lists(askers, 0, 1, terms, order, self.n, scratch, noted)


def followed(
    by_followers: Ranker, askers: Askers, by_jaccard: Callable[[], Ranker]
) -> tuple[Lists, Lists | None]:
    """The lists of `next`: the followers and, if any list is short, what fills it."""
    first = by_followers.lists(askers)
    is_short = first.songs.lengths < by_followers.n
    if not is_short.any():
        return first, None
    heard = askers.heard._replace(
        values=askers.heard.values * is_short.repeat(askers.heard.lengths)
    )
    return first, by_jaccard().lists(askers._replace(heard=heard, taken=first.songs))


def _shared_rows(arrays: Arrays, measure: Model, sharers: int) -> Sparse:
    """The rows of the most-listened songs, as far as several askers need each and memory allows."""
    product, memory, listeners = arrays.product(measure), arrays.memory, arrays.listener_counts()
    cells = np.minimum(arrays.pair_counts(), product.width)
    songs = np.argsort(-listeners, kind="stable")[
        : (listeners * (sharers / arrays.sizes.users) >= 2).sum()
    ]
    songs = np.sort(
        songs[: np.searchsorted(12 * np.cumsum(cells[songs]), memory.budget.room * 0.7)]
    )
    columns, values = (memory.zeros(cells[songs].sum(), kind) for kind in ("u4", "f8"))
    lengths, end = np.zeros(product.width, "i8"), 0

    def counted(step: slice) -> tuple[slice, kernel.Rows]:
        with arrays.work() as scratch:
            return step, kernel.whole_rows(product, songs[step], cells[songs[step]].sum(), scratch)

    for step, (found, others, similarities, _) in memory.in_threads(
        counted, memory.steps(cells[songs])
    ):
        places = slice(end, end := end + len(others))
        lengths[songs[step]], columns[places], values[places] = found, others, similarities
    return Sparse(starts_of(lengths), columns, values)


def _shared_out(costs: Array, threads: int) -> tuple[Array, Array]:
    """The starts and the places of shares that cost about the same."""
    shares: list[list[int]] = [[] for _ in range(threads)]
    loads = [0] * threads
    for place in np.argsort(-costs, kind="stable").tolist():
        least = loads.index(min(loads))
        shares[least].append(place)
        loads[least] += int(costs[place])
    return starts_of(np.array([len(share) for share in shares])), np.array(
        [p for s in shares for p in s]
    )


def joined(first: Sparse, *others: Sparse) -> Sparse:
    """Each row with the same row of the others after it, without values."""
    if not others:
        return first
    lengths = [part.lengths for part in (first, *others)]
    starts = starts_of(sum(lengths[1:], lengths[0]))
    columns, ends = np.empty(starts[-1], "u4"), starts[:-1].copy()
    for part, own in zip((first, *others), lengths, strict=True):
        columns[ends.repeat(own) + places_in(own)] = part.columns
        ends += own
    return Sparse(starts, columns)


def grouped(rows: Array, count: int, columns: Array, values: Array) -> Sparse:
    """From cells in any order, each with its row."""
    order = np.argsort(rows, kind="stable")
    return Sparse(
        starts_of(np.bincount(rows, minlength=count)), columns[order].astype("u4"), values[order]
    )


def _cells(matrix: Sparse) -> Array:
    cells: Array = np.arange(len(matrix.starts) - 1).repeat(matrix.lengths) << 32 | matrix.columns
    return cells


def _where(matrix: Sparse, is_kept: Array) -> Sparse:
    kept = np.flatnonzero(is_kept)
    return Sparse(kept.searchsorted(matrix.starts), matrix.columns[kept])
