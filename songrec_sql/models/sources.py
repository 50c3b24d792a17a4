"""Where the similarities of a list come from: counted from the listens, or read from a table.

A source gives them as heard songs by candidates, for one range of candidates after another.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import chain

import numpy as np

from songrec_sql.models import kernel, matrices
from songrec_sql.models.kernel import Array, Scale, Sparse
from songrec_sql.models.shelf import Shelf
from songrec_sql.options.model import Model
from songrec_sql.store.store import Store

# A similarity takes 12 bytes. A table may have over a third of the memory; counts share theirs.
BYTES_PER_LISTED, BYTES_PER_COUNTED = 28, 36
LEAST_FILLED = 0.25
# The allocator keeps several steps' memory for each thread, so steps are small.
MOST_CELLS_PER_STEP = 500_000
PAIRS_PER_CELL = 30

Ranges = Iterator[tuple[range, Sparse]]
"""Ranges of song keys, each with a matrix whose columns count from the start of the range."""
Rows = tuple[Array, Array, Array]
"""The rows' lengths, and their cells' columns and values."""


class Boost:
    """One more row for each artist, after the songs' rows."""

    def __init__(self, store: Store, amount: float) -> None:
        self.amount, self.artists, self._values = amount, np.zeros(0, "i4"), np.zeros(0)
        if amount:
            self.artists, self._values = matrices.columns(store, "bulk/boosts", amount=amount)

    def rows(self, keys: range) -> Rows:
        artists, values = (of[keys.start : keys.stop] for of in (self.artists, self._values))
        songs = np.flatnonzero(artists >= 0)
        songs = songs[np.argsort(artists[songs], kind="stable")]
        lengths = np.bincount(artists[songs], minlength=self.artists.max(initial=-1) + 1)
        return lengths, songs, values[songs]


class Counted:
    """Exact similarities by any counted measure. The listens are loaded once, when first needed."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @cached_property
    def _pairs(self) -> Array:
        return matrices.columns(self._store, "bulk/song_pairs")[0]

    @cached_property
    def _by_song(self) -> Shelf[Sparse]:
        store = self._store
        return Shelf(
            store,
            matrices.key_ranges(store),
            lambda keys: matrices.listeners(store, matrices.histories(store, keys)),
        )

    def similarities(self, model: Model, heard: Array, boost: Boost) -> Ranges:
        """Only the songs `heard` have cells. Everyone who heard a song shares its row."""
        store = self._store
        most = store.engine.memory_bytes() // BYTES_PER_COUNTED
        most_cells = np.minimum(self._pairs, len(heard))
        weighted, scale = matrices.measured(
            store, model, Sparse(np.zeros(1, "i8"), np.zeros(0, "u4"))
        )
        shelf = self._by_song
        store.engine.shed()  # The counts take the room of the tables that were just read.
        for loaded, by_song in shelf:
            bounds = matrices.starts(most_cells + np.diff(by_song.starts))
            start, filled = loaded.start, 1.0
            while start < loaded.stop:
                # Each range costs a pass over the heard songs' listeners, so they should be few.
                # Songs with near keys are about as popular, and fill their bound alike.
                end = int(bounds.searchsorted(bounds[start] + most / max(filled, LEAST_FILLED)))
                keys = range(start, min(max(end, start + 1), loaded.stop))
                songs = by_song._replace(starts=by_song.starts[keys.start : keys.stop + 1])
                first, last = songs.starts[[0, -1]]
                songs = Sparse(songs.starts - first, songs.columns[first:last])
                by_user = kernel.transposed(songs, store.state.sizes.users)
                rows = self._rows(
                    heard,
                    keys,
                    Sparse(*by_user, factors=weighted.factors),
                    scale._replace(columns=scale.columns[keys.start : keys.stop]),
                )
                room = most_cells[keys.start : keys.stop].sum()
                found = _stacked(rows, room, boost.rows(keys))
                start, filled = keys.stop, len(found.columns) / max(1, room)
                yield keys, found
                del found  # The next would not fit beside it.

    def _rows(self, heard: Array, keys: range, by_user: Sparse, scale: Scale) -> Iterator[Rows]:
        order = kernel.Order(np.zeros(len(keys), "i4"), False)
        share = self._pairs[keys.start : keys.stop].sum() / max(1, self._pairs.sum())
        depths = np.zeros_like(self._pairs)
        depths[heard] = np.minimum(self._pairs[heard], len(keys))

        def count(by_song: Sparse, songs: Array) -> Rows:
            wanted, lengths = songs[depths[songs] > 0], np.zeros(len(songs), "i8")
            lengths[wanted - songs[0]], columns, values, _ = kernel.product(
                by_song, by_user, wanted, depths[wanted], scale, order, False
            )
            return lengths, columns, values

        for loaded, by_song in self._by_song:
            pairs = (self._pairs * share + np.diff(by_song.starts)) * (depths > 0)
            work = (depths + pairs / PAIRS_PER_CELL)[loaded.start : loaded.stop]
            runs = matrices.runs(work, MOST_CELLS_PER_STEP)
            steps = (np.arange(run.start, run.stop) + loaded.start for run in runs)
            yield from matrices.in_threads(self._store, partial(count, by_song), steps)


class Listed:
    """A table like `neighbours`, down to rank `depth`. It is read once, so must not change.

    With `otherwise`, a history in which the table knows no song is scored by Jaccard.
    """

    def __init__(
        self, store: Store, table: str, depth: int | None = None, otherwise: Counted | None = None
    ) -> None:
        self._store, self.otherwise = store, otherwise
        self._query = partial(matrices.columns, store, table=table, depth=depth)
        self._loaded: tuple[float, Shelf[Sparse]] | None = None

    @cached_property
    def lengths(self) -> Array:
        """How many cells each song key has."""
        return self._query("bulk/listed_counts", key="song_key")[0]

    def similarities(self, _model: Model, _heard: Array, boost: Boost) -> Ranges:
        if self._loaded is None or self._loaded[0] != boost.amount:
            self._loaded = None  # Two would not fit.
            self._loaded = boost.amount, self._load(boost)
        return iter(self._loaded[1])

    def fits(self, boost: Boost) -> bool:
        keys, _ = next(self.similarities(Model(), np.zeros(0), boost))
        return len(keys) == len(self.lengths)

    def _load(self, boost: Boost) -> Shelf[Sparse]:
        most = self._store.engine.memory_bytes() // BYTES_PER_LISTED
        ranges = [range(len(self.lengths))]
        if self.lengths.sum() > most:
            ranges = matrices.runs(self._query("bulk/listed_counts", key="other_key")[0], most)
        # A range ends with the first column that fills it.
        room = min(self.lengths.sum(), most + len(self.lengths))
        return Shelf(
            self._store, ranges, lambda keys: _stacked(self._rows(keys), room, boost.rows(keys))
        )

    def _rows(self, keys: range) -> Iterator[Rows]:
        for songs in matrices.runs(self.lengths, MOST_CELLS_PER_STEP):
            cells = self._query("bulk/listed_cells", songs=songs, candidates=keys)
            starts, columns, values = grouped(np.arange(songs.start, songs.stop), *cells)
            yield np.diff(starts), columns, values


def grouped(rows: Array, keys: Array, *arrays: Array) -> list[Array]:
    """Where each of `rows` starts, then the arrays in order of `keys`, which are among `rows`."""
    if (keys[1:] < keys[:-1]).any():
        # Numbers of 16 bits, as these mostly are, sort several times faster than SQL sorts rows.
        small = (keys - keys.min()).astype(np.min_scalar_type(rows[-1] - rows[0]))
        order = np.argsort(small, kind="stable")
        keys, arrays = keys[order], tuple(array[order] for array in arrays)
    return [np.append(np.searchsorted(keys, rows.astype(keys.dtype)), len(keys)), *arrays]


def _stacked(parts: Iterable[Rows], room: int, last: Rows) -> Sparse:
    """The parts, which have at most `room` cells, and `last`, one below the other."""
    room += len(last[1])
    lengths, columns, values, end = [], np.empty(room, "u4"), np.empty(room), 0
    for part in chain(parts, [last]):
        start, end = end, end + len(part[1])
        lengths.append(part[0])
        columns[start:end], values[start:end] = part[1:]
    return Sparse(matrices.starts(np.concatenate(lengths)), columns[:end], values[:end])
