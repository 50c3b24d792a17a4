"""EASE (Steck 2019): learns weights from heard songs to candidates, and stores the strongest."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from songrec_sql.db import progress
from songrec_sql.models.ease import solvers
from songrec_sql.models.ease.matrices import Matrices
from songrec_sql.models.memory import Memory
from songrec_sql.models.shapes import Array, places_in, starts_of
from songrec_sql.options.building import DEFAULT_WEIGHTS
from songrec_sql.options.model import Model
from songrec_sql.store.saving import save
from songrec_sql.store.state import Built
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# Smaller weights are the rounding noise between songs that no chain of listeners connects.
NOISE = 1e-14
WEIGHT = np.dtype([("other_key", "i4"), ("shared_listeners", "i4"), ("similarity", "f4")])


def learn(store: Store, model: Model, k: int | None) -> None:
    """Replaces the store's weights with the k of largest magnitude for each heard song."""
    k = k or DEFAULT_WEIGHTS
    # Not in the transaction, which would keep every block's frames and tables until it ends.
    solve(store, model, k)
    store.drop_kept()
    with store.transaction():
        with store.engine.step("Storing weights"):
            store.run("ease/finish")
        solver = solvers.choose(store)
        in_blocks = isinstance(solver, solvers.InBlocks)
        save(
            store,
            weights=Built(model, k, store.state.sizes.listens, in_blocks, store.state.revision),
        )
    log.info(f"Learned {model} for {store.state.sizes.songs:,} songs, {solver}.")


def solve(store: Store, model: Model, k: int, heard: Sequence[int] | None = None) -> None:
    """Fills the temporary table ease_weights, for all songs or for the keys `heard`."""
    store.run("ease/start")
    firsts, lengths = np.zeros((2, store.state.sizes.song_keys), int)
    # Songs are solved in any order. Reading them back from a file puts them in order with no sort.
    with tempfile.TemporaryFile(dir=store.engine.scratch()) as file:
        for songs, counts, weights in _solved(store, model, k, heard):
            firsts[songs] = file.tell() + starts_of(counts)[:-1] * WEIGHT.itemsize
            lengths[songs] = counts
            file.write(weights.tobytes())
        songs = np.flatnonzero(lengths)
        with progress.count("Ordering weights", len(songs)) as advance:
            for step in Memory(store.engine).steps(lengths[songs]):
                keys, found = songs[step], bytearray()
                for key in keys:
                    file.seek(firsts[key])
                    found += file.read(lengths[key] * WEIGHT.itemsize)
                frame = _frame(keys, lengths[keys], np.frombuffer(found, WEIGHT))
                store.engine.connection.append("ease_weights", frame)
                advance(len(keys))


def _solved(
    store: Store, model: Model, k: int, heard: Sequence[int] | None
) -> Iterator[tuple[Array, Array, Array]]:
    matrices = Matrices(store, model)
    store.engine.evict()
    is_wanted = np.isin(matrices.songs, matrices.songs if heard is None else heard)
    with progress.count("Learning weights", int(is_wanted.sum())) as advance:
        for jobs in solvers.choose(store).jobs(matrices, is_wanted):
            for found in matrices.memory.in_threads(
                lambda job: _strongest(matrices, job(), k), jobs
            ):
                yield found
                advance(len(found[0]))
            jobs.clear()  # They hold an inverse, and two would not fit.
            pa.system_memory_pool().release_unused()  # Or each thread keeps what it has freed.


def _strongest(matrices: Matrices, rows: solvers.Rows, k: int) -> tuple[Array, Array, Array]:
    """The rows' song keys, their numbers of weights, and those weights, highest first.

    A row keeps the k of largest magnitude. Ties go to the earlier column.
    """
    heard, (height, width) = rows.candidates[rows.own_columns], rows.weights.shape
    # Single precision drops the last bits, which vary with the machine and would break ties.
    weights = np.empty_like(rows.weights, np.float32)
    np.multiply(rows.weights, matrices.candidate_factors[rows.candidates], out=weights)
    weights[np.arange(height), rows.own_columns] = 0
    magnitudes, cut = np.abs(weights, order="C"), max(0, width - k)
    floors = np.partition(magnitudes.view("i4"), cut)[:, cut].view("f4")  # Bits sort faster.
    row, column = np.divmod(np.flatnonzero(magnitudes >= np.maximum(floors, NOISE)[:, None]), width)
    # A row with over k weights has ties at its floor, and drops the last of them.
    tied = np.flatnonzero(magnitudes[row, column] == floors[row])
    from_end = np.searchsorted(row[tied], row[tied], "right") - np.arange(len(tied))
    counts = np.bincount(row, minlength=height)
    dropped = tied[from_end <= counts[row[tied]] - k]
    row, column = np.delete(row, dropped), np.delete(column, dropped)
    bits = weights[row, column].view("i4").astype("i8")
    ordinals = np.where(bits < 0, -(bits & 0x7FFFFFFF), bits)  # These sort as the weights do.
    column = column[np.argsort((row << 32) - ordinals, kind="stable")]
    kept = np.empty(len(row), WEIGHT)
    kept["other_key"] = matrices.songs[rows.candidates[column]]
    kept["shared_listeners"] = rows.shared_listeners[row, column]
    kept["similarity"] = weights[row, column] * matrices.scales[heard].astype("f4")[row]
    return matrices.songs[heard], np.minimum(counts, k), kept


def _frame(keys: Array, lengths: Array, weights: Array) -> pd.DataFrame:
    ranks = places_in(lengths) + 1
    named = {name: weights[name].copy() for name in WEIGHT.names or ()}
    return pd.DataFrame({"song_key": keys.repeat(lengths), "rank": ranks, **named}, copy=False)
