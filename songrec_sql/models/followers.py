"""What follows each song: the rows of sql/method/next/3_followers.sql, for all songs at once."""

from __future__ import annotations

import logging
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from songrec_sql.db import progress
from songrec_sql.models import kernel
from songrec_sql.models.arrays import Arrays
from songrec_sql.models.shapes import NO_KEYS, Array, Askers, Sparse, Terms, places_in, starts_of
from songrec_sql.options.sequence import FOLLOWERS, REACH, NextModel
from songrec_sql.store.saving import save
from songrec_sql.store.state import Followers
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

Rows = tuple[Array, Array, Array]
"""For a run of songs: each one's number of cells, and the cells' songs and values."""


def build_followers(store: Store, model: NextModel) -> None:
    """Stores the followers, and records which model and which plays they are of."""
    table, first = f"{store.state.schema}.followers", 0
    # A new table, since in memory the room of deleted rows is not given back.
    store.engine.rows(f"CREATE OR REPLACE TABLE {table} AS FROM {table} LIMIT 0")
    for lengths, others, strengths in counted(Arrays(store), model):
        songs = np.arange(first, first := first + len(lengths)).repeat(lengths)
        store.engine.append(table, _table(songs, places_in(lengths) + 1, others, strengths))
    with store.transaction():
        save(store, followers=Followers(model.built_part(), store.state.revision))
    log.info(f"Stored what follows each song: {model.built_part()}.")


def _table(*columns: Array) -> pa.Table:
    return pa.table(list(columns), ["song_key", "rank", "other_key", "strength"])


def similarities(arrays: Arrays, model: NextModel, *, is_stored: bool) -> Sparse:
    """Songs by their followers, with the terms of sql/method/next/5_list.sql."""
    if is_stored:
        found = arrays.listed(f"{arrays.store.state.schema}.followers", "strength")
    else:
        found = arrays.memory.stacked(counted(arrays, model))
    for step in arrays.memory.steps(len(found.values)):
        found.values[step] **= model.sharpness
    return found


def counted(arrays: Arrays, model: NextModel) -> Iterator[Rows]:
    """Each song's routes of no hop or one, times the last hop."""
    memory, totals = arrays.memory, np.zeros(arrays.sizes.heard_keys)
    hops = memory.stacked(_nearest(arrays, model, totals))
    with arrays.store.engine.viewing(
        "nearby_totals", pa.table([np.arange(len(totals)), totals], ["song_key", "total"])
    ):
        factors, dampings = arrays.columns("arrays/followers_factors", model=model)
    lengths = hops.lengths
    for songs in memory.steps(lengths):
        cells = slice(hops.starts[songs.start], hops.starts[songs.stop])
        hops.values[cells] *= factors[songs].repeat(lengths[songs]) * dampings[hops.columns[cells]]

    def follow(songs: slice) -> Rows:
        starts = hops.starts[songs.start : songs.stop + 1]
        middles = hops.columns[starts[0] : starts[-1]]
        chances = hops.values[starts[0] : starts[-1]] / dampings[middles]
        starts = starts - starts[0]
        routes = Sparse(
            starts + np.arange(len(starts)),
            np.insert(middles, starts[:-1], np.arange(songs.start, songs.stop)),
            np.insert(model.two_hops * chances, starts[:-1], 1),
        )
        return strongest(routes, hops)

    strongest = _Strongest(arrays)
    with progress.count("Finding followers", len(lengths)) as advance:
        for rows in memory.in_threads(follow, memory.steps(4 * (lengths + FOLLOWERS))):
            yield rows
            advance(len(rows[0]))


class _Strongest:
    """The rows of a product, cut to the followers that a song keeps."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays, self._order = arrays, arrays.order({})._replace(fillers=NO_KEYS)

    def __call__(self, left: Sparse, right: Sparse) -> Rows:
        with self._arrays.work() as work:
            rows = len(left.starts) - 1
            return kernel.lists(
                Askers(left), 0, rows, Terms(right), self._order, FOLLOWERS, work, 0
            )[:3]


def _nearest(arrays: Arrays, model: NextModel, totals: Array) -> Iterator[Rows]:
    """The songs that gain most by playing near each song. Notes in `totals` what all gain."""
    memory, strongest = arrays.memory, _Strongest(arrays)
    songs, is_first, repeats, counts = _plays(arrays, model)
    starts, plays = starts_of(counts), memory.zeros(len(songs), "u4")
    ends = starts.copy()
    for step in memory.steps(len(songs)):
        kernel.deal(songs[step], np.arange(step.start, step.stop, dtype="u4"), ends, plays)
    closeness = arrays.columns("arrays/followers_closeness", model=model)[0].reshape(2, REACH)
    [votes] = arrays.columns(
        "arrays/followers_votes", model=model, most=int(repeats.max(initial=0))
    )

    def near(step: slice) -> Rows:
        own = plays[starts[step.start] : starts[step.stop]]
        around = Sparse(*kernel.nearby(songs, is_first, own, closeness))
        own_starts = starts[step.start : step.stop + 1] - starts[step.start]
        voting = Sparse(own_starts, np.arange(len(own), dtype="u4"), votes[repeats[own]])
        totals[step] = voting.row_sums(voting.values * around.row_sums(around.values))
        return strongest(voting, around)

    with progress.count("Counting what plays near", len(counts)) as advance:
        for rows in memory.in_threads(near, memory.steps(2 * REACH * counts + FOLLOWERS)):
            yield rows
            advance(len(rows[0]))


def _plays(arrays: Arrays, model: NextModel) -> tuple[Array, Array, Array, Array]:
    """For the ordered plays: the song, if it starts a session, and how often its user played it.

    And for each song, its number of those plays.
    """
    memory, (users, lengths) = arrays.memory, arrays.columns("arrays/ordered_users")
    starts, counts = starts_of(lengths), np.zeros(arrays.sizes.heard_keys, "i8")
    songs, is_first = memory.zeros(starts[-1], "u4"), memory.zeros(starts[-1] + 1, bool)
    repeats = memory.zeros(starts[-1], np.min_scalar_type(lengths.max(initial=0)))
    with progress.count("Ordering plays", starts[-1]) as advance:
        for step in memory.steps(lengths):
            first, last = users[step][[0, -1]]
            keys, steps, sessions, heard, repeated = arrays.columns(
                "arrays/followers_plays", model=model, first=first, last=last
            )
            places = starts[step][np.searchsorted(users[step], keys)] + steps - 1
            songs[places], repeats[places] = heard, repeated
            in_order = np.empty_like(sessions)
            in_order[places - starts[step.start]] = sessions
            is_first[starts[step.start] + 1 : starts[step.stop]] = np.diff(in_order) != 0
            counts += np.bincount(heard, minlength=len(counts))
            advance(len(keys))
    is_first[starts] = True
    return songs, is_first, repeats, counts


def latest_sessions(arrays: Arrays, model: NextModel) -> Sparse:
    """User keys by the plays of their latest session, in order."""
    users, lengths = arrays.columns("arrays/ordered_users")

    def parts() -> Iterator[Rows]:
        first = 0
        for step in arrays.memory.steps(lengths):
            last = int(users[step][-1])
            keys, songs = arrays.columns(
                "arrays/latest_sessions", model=model, first=first, last=last
            )
            yield np.bincount(keys - first, minlength=last + 1 - first), songs, np.zeros(0)
            first = last + 1

    return arrays.memory.stacked(parts())
