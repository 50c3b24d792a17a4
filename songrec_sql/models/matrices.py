"""Hands the store's numbers to the kernel, in pieces that fit in memory."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

from songrec_sql.models import kernel
from songrec_sql.models.kernel import Array, Scale, Sparse
from songrec_sql.options.model import Model
from songrec_sql.store.store import Store

Item = TypeVar("Item")
Result = TypeVar("Result")

# A listen is held by song and by user, in 4 bytes each, which leaves over half for other work.
BYTES_PER_LISTEN = 20


def columns(store: Store, template: str, /, **context: object) -> list[Array]:
    """The result of a template's query, as one array for each column."""
    cursor = store.engine.connection.execute(store.render(template, **context))
    return [np.asarray(column) for column in cursor.fetchnumpy().values()]


def starts(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def places(lengths: Array) -> Array:
    """For rows of these lengths, each cell's place in its row, from 0."""
    firsts = starts(lengths).astype("i4")
    found: Array = np.arange(firsts[-1], dtype="i4") - firsts[:-1].repeat(lengths)
    return found


def runs(work: Array, most: float) -> list[range]:
    """Cuts the places of `work` into runs that have about `most` of it, and one place at least."""
    cuts = np.flatnonzero(np.diff(starts(np.minimum(work, most))[:-1] // max(1, int(most)))) + 1
    ends = [0, *cuts.tolist(), len(work)]
    return [range(*pair) for pair in pairwise(ends) if pair[0] < pair[1]]


def key_ranges(store: Store) -> list[range]:
    """Ranges of song keys whose listens fit in memory. Most stores are one range."""
    [listeners] = columns(store, "bulk/song_numbers", number="listeners", otherwise=0)
    return runs(listeners, store.engine.memory_bytes() // BYTES_PER_LISTEN)


def ranks(store: Store) -> Array:
    """Each song key's place in the tie rule, or -1 if it has no listener."""
    return columns(store, "bulk/song_numbers", number="popularity_rank", otherwise=-1)[0]


def histories(store: Store, keys: range) -> Sparse:
    """Users by songs, with only these songs. A user's row is their place in the table."""
    [lengths] = columns(store, "bulk/histories", keys=keys, column="len(songs)")
    [songs] = columns(store, "bulk/histories", keys=keys, column="unnest(songs)")
    return Sparse(starts(lengths), songs.view(np.uint32))


def listeners(store: Store, by_user: Sparse) -> Sparse:
    """Songs by users."""
    return Sparse(*kernel.transposed(by_user, store.state.sizes.song_keys))


def measured(store: Store, model: Model, by_user: Sparse) -> tuple[Sparse, Scale]:
    """The right side and the scale with which the product of `listeners` gives similarities."""
    [weights] = columns(store, "bulk/listener_weights", model=model)
    slopes, *numbers = columns(store, "bulk/scale", model=model)
    rows, candidates = np.stack(numbers[:2], 1), np.stack(numbers[2:], 1)
    return by_user._replace(factors=weights), Scale(float(slopes[0]), model.power, rows, candidates)


def in_threads(
    store: Store, function: Callable[[Item], Result], items: Iterable[Item], most: int = 0
) -> Iterator[Result]:
    """The results in order. Few are begun ahead, so they never pile up, and Ctrl-C is prompt."""
    threads = min(filter(None, (store.engine.threads(), most)))
    begun: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            begun.append(pool.submit(function, item))
            if len(begun) > threads:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
