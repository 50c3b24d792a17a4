"""The listens, cut into shards of users that fit in memory. Most stores are one shard."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from songrec_sql.models.kernel import Array, Sparse
from songrec_sql.models.matrices import columns, runs, starts
from songrec_sql.models.shelf import Shelf
from songrec_sql.options.model import Model
from songrec_sql.store.store import Store

# Shards may have this share of the memory. Values, with the copies made of them, are far larger.
BYTES_PER_LISTEN, MOST_SHARE, TIMES_FOR_VALUES = 12, 0.6, 8
# One of several shards is only a part of that share: the next is read while it is still held,
# and counting takes more of a small memory.
PARTS = 5
MOST_LOOKUPS_AT_ONCE = 1_000_000


class Shard(NamedTuple):
    """Songs go by their places, and users count from 0 in each shard."""

    by_user: Sparse
    codes: sparse.csr_array[Any]  # Songs by users: each listen's place in `confidences`.
    confidences: Array
    user_scales: Array

    @property
    def by_song(self) -> Sparse:
        return pattern(self.codes)


def values_fit(store: Store) -> bool:
    """Whether every listen's value fits in memory at once. If so, there is only one shard."""
    least = store.state.sizes.listens * BYTES_PER_LISTEN * TIMES_FOR_VALUES
    return least <= store.engine.memory_bytes()


def load(store: Store, model: Model, songs: Array) -> Shelf[Shard]:
    """A song's place is the position of its key in `songs`."""
    user_keys, lengths, scales = columns(store, "ease/users", model=model)
    places = np.zeros(store.state.sizes.song_keys, "u4")
    places[songs] = np.arange(len(songs))

    def shard(users: range) -> Shard:
        is_in = (users.start <= user_keys) & (user_keys < users.stop)
        ends = starts(lengths[is_in])
        confidences, codes = _coded_confidences(store, model, users, ends[-1])
        [heard] = columns(store, "ease/song_keys", users=users)
        for part in pieces(len(heard), MOST_LOOKUPS_AT_ONCE):
            heard[part] = places[heard[part]]
        cells = codes, heard, ends.astype("i4" if len(heard) < 2**31 else "i8")
        by_song = sparse.csr_array(cells, (len(ends) - 1, len(songs))).T.tocsr()
        by_user = Sparse(ends, heard.view("u4"))
        return Shard(by_user, by_song, confidences, scales[is_in])

    most = store.engine.memory_bytes() * MOST_SHARE // BYTES_PER_LISTEN
    fits = store.state.sizes.listens <= most
    ranges = runs(np.bincount(user_keys, lengths).astype(int), most if fits else most // PARTS)
    shelf = Shelf(store, ranges, shard)
    if store.state.is_large:
        store.engine.shed()  # The counts take the room of the tables that were just read.
    return shelf


def _coded_confidences(store: Store, model: Model, users: range, size: int) -> tuple[Array, Array]:
    """The confidences that occur, and each listen's place among them, which is far smaller."""
    if not model.confidence:
        return np.ones(1), np.zeros(size, "u1")
    counts, confidences = columns(store, "ease/confidences", model=model, users=users)
    [plays] = columns(store, "ease/play_counts", users=users)
    codes = np.empty(size, np.min_scalar_type(len(counts)))
    for part in pieces(size, MOST_LOOKUPS_AT_ONCE):
        codes[part] = np.searchsorted(counts, plays[part])
    return confidences, codes


def pattern(matrix: sparse.csr_array[Any]) -> Sparse:
    return Sparse(matrix.indptr.astype("i8"), matrix.indices.astype("i4", copy=False).view("u4"))


def pieces(length: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]
