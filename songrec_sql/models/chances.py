"""Every song's chances, as in sql/method/next/2_chances.sql: the kernel adds what plays near it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from songrec_sql.db import progress
from songrec_sql.models import kernel, matrices
from songrec_sql.models.kernel import Array, Order, Scale, Sparse
from songrec_sql.models.shelf import Shelf
from songrec_sql.models.sources import Rows
from songrec_sql.options.sequence import FOLLOWERS, REACH
from songrec_sql.store.store import Store

# A play with the songs around it takes about 120 bytes, which leaves over half for other work.
BYTES_PER_PLAY = 250
MOST_PLAYS_PER_PIECE, MOST_PLAYS_PER_STEP = 1_000_000, 60_000
# A song's own lists weigh on a step as much as this many plays.
PLAYS_PER_SONG = 25


class _Plays(NamedTuple):
    """Plays in order. `songs` has REACH more at either end, so that every play has neighbours."""

    songs: Array
    votes: Array
    patterns: Array  # For the steps before each play and those after, a row of `_gains`.


class _Step(NamedTuple):
    """Some songs by their plays, and for each of those its patterns and the songs around it."""

    plays: Sparse
    patterns: Array
    around: Array


class Chances:
    """The best chances of each song, by runs of songs. Use it inside `engine.lending()`."""

    def __init__(self, store: Store, settings: dict[str, float], order: Order) -> None:
        self._store, self._order = store, order
        self._query = partial(matrices.columns, store, model=settings)
        self._gains = _gains(*self._query("bulk/followers_closeness"))
        width, memory = len(order.ranks), store.engine.memory_bytes()
        self._counts, self._totals = np.zeros(width, "i8"), np.zeros(width)
        self.cells_per_candidate = np.zeros(width, "i8")
        users, lengths = self._query("bulk/followers_users")
        pieces = matrices.runs(lengths, min(MOST_PLAYS_PER_PIECE, memory // BYTES_PER_PLAY))
        with progress.count("Ordering plays", lengths.sum()) as advance:
            plays = Shelf(store, pieces, partial(self._plays, users, lengths, advance))
        totals = pd.DataFrame({"song_key": np.arange(width), "total": self._totals})
        store.engine.connection.register("nearby_totals", totals)
        self._factors, self.dampings = self._query("bulk/followers_factors")
        store.engine.connection.unregister("nearby_totals")
        work = self._counts + PLAYS_PER_SONG
        ranges = [
            [keys[run.start : run.stop] for run in matrices.runs(work[keys], MOST_PLAYS_PER_STEP)]
            for keys in matrices.runs(self._counts, memory // BYTES_PER_PLAY)
        ]
        if len(ranges) > 1:
            store.engine.shed()  # The plays take the room of the table that they came from.
        # One pool for all the ranges, since the allocator keeps memory for each new thread.
        steps = chain.from_iterable(self._steps(plays, songs) for songs in ranges)
        found = matrices.in_threads(store, self._best, steps)

        def rows(songs: range) -> Sparse:
            cells, columns, values = next(found)
            np.add.at(self.cells_per_candidate, columns, 1)
            advance(work[songs].sum())
            return Sparse(matrices.starts(cells), columns, values)

        with progress.count("Counting what plays near", work.sum()) as advance:
            self.rows = Shelf(store, list(chain(*ranges)), rows)

    def _plays(
        self, users: Array, lengths: Array, advance: Callable[[float], None], run: range
    ) -> _Plays:
        users, lengths = users[run.start : run.stop], lengths[run.start : run.stop]
        keys, steps, *found = self._query("bulk/followers_plays", first=users[0], last=users[-1])
        firsts = np.zeros(users[-1] - users[0] + 1, "i8")
        firsts[users - users[0]] = matrices.starts(lengths)[:-1]
        first, in_order = firsts[keys - users[0]], np.empty(len(keys), "i8")
        in_order[first + steps - 1] = np.arange(len(keys))
        found[0] = found[0] + first  # No two users' sessions then have the same number.
        sessions, songs, votes = (column[in_order] for column in found)
        patterns = _patterns(songs, sessions.astype("u4"))
        near = self._gains.sum(1).take(patterns)
        self._counts += np.bincount(songs, minlength=len(self._counts))
        self._totals += np.bincount(songs, votes * (near[:, 0] + near[:, 1]), len(self._totals))
        advance(len(songs))
        return _Plays(np.pad(songs.view("u4"), REACH), votes, patterns)

    def _steps(self, plays: Shelf[_Plays], steps: list[range]) -> Iterator[_Step]:
        """Reads the plays once for all these runs of songs, which adjoin."""
        keys = range(steps[0].start, steps[-1].stop)
        heard, votes, patterns, around = _of_songs(plays, keys, self._counts[keys].sum())
        starts, by_song = kernel.transposed(Sparse(np.arange(len(heard) + 1), heard), len(keys))
        for songs in steps:
            ends = starts[songs.start - keys.start : songs.stop - keys.start + 1]
            some = by_song[ends[0] : ends[-1]]
            weights = votes[some] * self._factors[songs].repeat(np.diff(ends))
            own_plays = Sparse(ends - ends[0], np.arange(len(some), dtype="u4"), weights)
            yield _Step(own_plays, patterns.take(some, 0), around.take(some, 0))

    def _best(self, step: _Step) -> Rows:
        is_counted, patterns = self._gains > 0, step.patterns.ravel()
        counted = is_counted.take(patterns, 0).ravel()
        near = Sparse(
            matrices.starts(is_counted.sum(1).take(patterns))[::2].copy(),
            step.around.ravel()[counted],
            self._gains.take(patterns, 0).ravel()[counted],
        )
        return strongest(step.plays, near, self._order)


def strongest(left: Sparse, right: Sparse, order: Order) -> Rows:
    """The lengths, columns and values of the product's rows, cut to the followers a song keeps."""
    rows = np.arange(len(left.starts) - 1)
    depths = np.full(len(rows), FOLLOWERS)
    return kernel.product(left, right, rows, depths, Scale(), order, True)[:3]


def _gains(closeness: Array) -> Array:
    """One row for each pattern: the closeness at the steps whose bit it has, and else 0."""
    bits = np.arange(2**REACH)[:, None] >> np.arange(REACH) & 1
    return np.concatenate([bits * closeness[:REACH], bits * closeness[REACH:]])


def _patterns(songs: Array, sessions: Array) -> Array:
    """Which steps around each play count: those in its session whose song is not also nearer."""
    before, after = np.zeros(len(songs), "u2"), np.full(len(songs), 2**REACH, "u2")
    not_just_played, not_played_next = np.ones((2, len(songs)), bool)
    for distance in range(1, REACH + 1):
        early, late = slice(None, -distance), slice(distance, None)
        together, differ = sessions[early] == sessions[late], songs[early] != songs[late]
        after[early] |= (together & not_just_played[late]) * np.uint16(1 << distance - 1)
        before[late] |= (together & not_played_next[early]) * np.uint16(1 << REACH - distance)
        not_just_played[late] &= differ
        not_played_next[early] &= differ
    return np.stack([before, after], 1)


def _of_songs(plays: Shelf[_Plays], keys: range, size: int) -> tuple[Array, ...]:
    """These songs' plays: the song's place in `keys`, the vote, the patterns, the songs around."""
    heard, votes, patterns = np.empty(size, "u4"), np.empty(size), np.empty((size, 2), "u2")
    around, end = np.empty((size, 2, REACH), "u4"), 0
    for _, piece in plays:
        songs, windows = piece.songs[REACH:-REACH], sliding_window_view(piece.songs, REACH)
        some = np.flatnonzero((songs >= keys.start) & (songs < keys.stop))
        places = slice(end, end := end + len(some))
        heard[places], votes[places] = songs[some] - keys.start, piece.votes[some]
        patterns[places] = piece.patterns.take(some, 0)
        around[places, 0], around[places, 1] = windows[some], windows[some + REACH + 1]
    return heard, votes, patterns, around
