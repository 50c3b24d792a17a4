"""A store's arrays. SQL hands over each when it is first needed, and the store keeps it."""

from __future__ import annotations

import threading
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from songrec_sql.db.recent import Recent
from songrec_sql.models import kernel
from songrec_sql.models.memory import Memory
from songrec_sql.models.shapes import (
    NO_KEYS,
    NO_NUMBERS,
    Array,
    Order,
    Product,
    Scale,
    Sparse,
    Work,
    starts_of,
)
from songrec_sql.options.asking import SongFilters
from songrec_sql.options.kinds import declared
from songrec_sql.options.model import Model
from songrec_sql.store.store import Store

Piece = TypeVar("Piece")

MOST_LARGE_PIECES, MOST_SMALL_PIECES, FEWEST_SMALL_PIECES = 16, 32, 6


class Patience(Enum):
    """What to do about a large array that is not in memory."""

    NONE = auto()
    LOAD = auto()
    LOAD_OR_SPILL = auto()


class NotLoadedError(Exception):
    pass


class Ids(NamedTuple):
    """Ids in order, each with its key."""

    ids: pa.Array
    keys: Array

    def key_of(self, wanted: str) -> int | None:
        place = bisect_left(self.ids, wanted, key=lambda found: found.as_py())
        is_found = place < len(self.ids) and self.ids[place].as_py() == wanted
        return int(self.keys[place]) if is_found else None


class _Kept:
    def __init__(self, store: Store) -> None:
        # A small piece has a few numbers for each song.
        most = store.engine.budget.total // (400 * max(1, store.state.sizes.song_keys))
        self.small = Recent(min(max(most, FEWEST_SMALL_PIECES), MOST_SMALL_PIECES))
        self.large, self.loading = Recent(MOST_LARGE_PIECES), threading.RLock()
        self.idle_work: list[Work] = []


class Arrays:
    """Songs go by their keys. Users go by their rows in `histories`, unless a name says keys."""

    def __init__(self, store: Store, patience: Patience = Patience.LOAD_OR_SPILL) -> None:
        self.store, self.sizes, self._patience = store, store.state.sizes, patience
        self.memory = Memory(store.engine, may_spill=patience is Patience.LOAD_OR_SPILL)
        self._loaded: list[Hashable] = []
        self._kept: _Kept = store.kept.get("arrays") or store.kept.setdefault(
            "arrays", _Kept(store)
        )

    def columns(self, template: str, /, **context: object) -> list[Array]:
        """The result of a template's query, as one array for each column."""
        cursor = self.store.engine.connection.execute(self.store.render(template, **context))
        return [np.asarray(column) for column in cursor.fetchnumpy().values()]

    def large(self, key: Hashable, load: Callable[[], Piece]) -> Piece:
        """Raises NotLoadedError, or NoRoomError, unless patient enough."""
        if self._patience is not Patience.NONE:
            with self._kept.loading:
                if key not in self._kept.large:
                    self._loaded.append(key)
                return self._kept.large.get(key, load)
        kept: Piece = self._kept.large.get(key, _refuse)
        return kept

    def unload(self) -> None:
        """Lets go of the large arrays that were loaded through this object."""
        for key in self._loaded:
            self._kept.large.discard(key)
        self.store.engine.settle()

    def small(self, key: Hashable, load: Callable[[], Piece]) -> Piece:
        return self._kept.small.get(key, load)

    @contextmanager
    def work(self) -> Iterator[Work]:
        idle = self._kept.idle_work
        try:
            work = idle.pop()
        except IndexError:
            work = Work.of(max(self.sizes.song_keys, 1))
        yield work
        idle.append(work)  # Not after an interruption, which may have left it in use.

    def histories(self) -> Sparse:
        """Users by songs."""
        return self.large("histories", self._load_histories)[0]

    def rows_of(self, user_keys: Any) -> Any:
        return self.large("histories", self._load_histories)[1][user_keys]

    def history_steps(self, column: str) -> Iterator[tuple[slice, Array]]:
        """For one run of users after another, the items of their lists in this column."""
        places, _, lengths = self.columns("arrays/histories", column=None)
        for step in self.memory.steps(lengths):
            first, last = places[step][[0, -1]]
            yield step, self.columns("arrays/histories", column=column, first=first, last=last)[0]

    def _load_histories(self) -> tuple[Sparse, Array]:
        songs = self.memory.zeros(self.sizes.listens, "u4")
        _, keys, lengths = self.columns("arrays/histories", column=None)
        starts, rows = (
            self.memory.counted(starts_of(lengths)),
            self.memory.zeros(keys.max() + 1, "i4"),
        )
        rows[keys] = np.arange(len(keys))
        for users, heard in self.history_steps("song_keys"):
            songs[starts[users.start] : starts[users.stop]] = heard
        return Sparse(starts, songs), rows

    def listeners(self) -> Sparse:
        """Songs by users."""
        return self.large("listeners", self._load_listeners)

    def _load_listeners(self) -> Sparse:
        by_user, users = self.histories(), self.memory.zeros(self.sizes.listens, "u4")
        starts, lengths = starts_of(self.listener_counts()), by_user.lengths
        ends = starts.copy()
        for step in self.memory.steps(lengths):
            songs = by_user.columns[by_user.starts[step.start] : by_user.starts[step.stop]]
            kernel.deal(
                songs,
                np.arange(step.start, step.stop, dtype="u4").repeat(lengths[step]),
                ends,
                users,
            )
        return Sparse(starts, users)

    def listener_counts(self) -> Array:
        """For each key below `heard_keys`."""
        return self.large("counts", lambda: self.columns("arrays/listener_counts")[0])

    def pair_counts(self) -> Array:
        """For each of those keys, how many terms its row of a `product` has."""
        return self.large("pairs", lambda: self.columns("arrays/song_pairs")[0])

    def product(self, model: Model) -> Product:
        """Songs by songs: their similarities by a counted measure."""
        listens = self.listeners(), self.histories(), self.sizes.heard_keys
        return Product(*listens, *self.small(model, lambda: self._load_measure(model)))

    def _load_measure(self, model: Model) -> tuple[Array, Scale]:
        [factors] = self.columns("arrays/listener_weights", model=model)
        slopes, *numbers = self.columns("arrays/scale", model=model)
        scale = Scale(float(slopes[0]), model.power, *map(self.memory.counted, numbers))
        return self.memory.counted(factors), scale

    def listed(
        self, table: str, similarity: str = "similarity", depth: int | None = None
    ) -> Sparse:
        """A table like `neighbours`, down to rank `depth`. It is not kept: see `large`."""
        query = {"table": table, "depth": depth}
        [lengths] = self.columns("arrays/listed", **query, songs=None)
        starts = starts_of(lengths)
        self.memory.require(12 * starts[-1])
        others, values = self.memory.zeros(starts[-1], "u4"), self.memory.zeros(starts[-1], "f8")
        for songs in self.memory.steps(lengths):
            keys, *cells = self.columns(
                "arrays/listed", **query, songs=songs, similarity=similarity
            )
            for column, piles in zip(cells, (others, values), strict=True):
                kernel.deal(keys.view("u4"), column.view(piles.dtype), starts.copy(), piles)
        return Sparse(starts, others, values)

    def order(self, filters: Mapping[str, Any], *, lists_new_songs: bool = False) -> Order:
        """The songs that the filters allow for anyone, in the order that settles ties."""
        cap = filters.get("max_per_artist") or 0
        by_song = {name: filters.get(name) for name in declared(SongFilters)}
        by_song["max_per_artist"] = 1 if cap else None

        def load() -> Order:
            width = self.sizes.song_keys if lists_new_songs else self.sizes.heard_keys
            context = {"filters": by_song, "lists_new_songs": lists_new_songs, "width": width}
            ranks, groups = map(self.memory.counted, self.columns("arrays/candidates", **context))
            heard = np.flatnonzero((ranks >= 0) & (ranks <= self.sizes.songs)).astype("u4")
            fillers = self.memory.counted(heard[np.argsort(ranks[heard], kind="stable")])
            return Order(ranks, False, fillers, groups if cap else NO_KEYS)

        return self.small((repr(by_song), lists_new_songs), load)._replace(cap=cap)

    def groups(self, template: str, /, **context: object) -> tuple[Array, Sparse]:
        """Each song's group, and each group's songs with any values. Group 0 stands for none."""

        def load() -> tuple[Array, Sparse]:
            groups, *values = self.columns(f"arrays/{template}", **context)
            songs = np.argsort(groups, kind="stable")[(groups == 0).sum() :]
            starts = starts_of(np.bincount(groups[songs], minlength=1))
            members = Sparse(starts, songs.astype("u4"), values[0][songs] if values else NO_NUMBERS)
            for array in (groups, *members):
                self.memory.counted(array)
            return groups, members

        return self.small((template, *context.values()), load)

    def users(self) -> Ids:
        return self.large("users", lambda: self._load_ids("user"))

    def songs(self) -> Ids:
        """Those with a listener."""
        return self.large("songs", lambda: self._load_ids("song"))

    def names(self) -> list[pa.Array]:
        """Every song's id, title and artist, by key."""
        return self.large("names", lambda: self._texts("arrays/names"))

    def _load_ids(self, kind: str) -> Ids:
        ids, keys = self._texts("arrays/ids", kind=kind)
        return Ids(ids, keys.to_numpy())

    def _texts(self, template: str, /, **context: object) -> list[pa.Array]:
        connection, query = self.store.engine.connection, self.store.render(template, **context)
        columns = []
        for column in connection.sql(query).to_arrow_table().columns:
            is_text = pa.types.is_string(column.type)
            whole = (column.cast(pa.large_string()) if is_text else column).combine_chunks()
            self.memory.require(whole.nbytes)
            columns.append(self.memory.counted(whole))
        del column
        pa.default_memory_pool().release_unused()
        return columns


def _refuse() -> Any:
    raise NotLoadedError
