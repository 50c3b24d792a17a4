"""EASE (Steck 2019): learns weights from heard songs to candidates, and stores the strongest."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from songrec_sql.db import progress
from songrec_sql.models.ease import solvers
from songrec_sql.models.ease.matrices import Matrices
from songrec_sql.options.building import DEFAULT_WEIGHTS
from songrec_sql.options.model import Model
from songrec_sql.store.state import Built
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# Smaller weights are the rounding noise between songs that no chain of listeners connects.
NOISE = 1e-14
JOBS_PER_THREAD = 4


def learn(store: Store, model: Model, k: int | None) -> None:
    """Replaces the store's weights with the k of largest magnitude for each heard song."""
    k = k or DEFAULT_WEIGHTS
    # Not in the transaction, which would keep every block's frames and tables until it ends.
    solve(store, model, k)
    with store.transaction():
        with store.engine.step("Storing weights"):
            store.run("ease/finish")
        solver = solvers.choose(store)
        in_blocks = isinstance(solver, solvers.InBlocks)
        store.save(
            weights=Built(model, k, store.state.sizes.listens, in_blocks, store.state.revision)
        )
    log.info(f"Learned {model} for {store.state.sizes.songs:,} songs, {solver}.")


def solve(store: Store, model: Model, k: int, heard: Sequence[int] | None = None) -> None:
    """Fills the temporary table ease_weights, for all songs or for the keys `heard`."""
    store.run("ease/start")
    matrices = Matrices(store, model)
    is_wanted = np.isin(matrices.songs, matrices.songs if heard is None else heard)
    threads = store.engine.threads()
    with (
        ThreadPoolExecutor(threads) as pool,
        progress.count("Learning weights", int(is_wanted.sum())) as advance,
    ):
        for jobs in solvers.choose(store).jobs(matrices, is_wanted):
            # A few at a time, so that Ctrl-C ends them soon and their rows do not pile up.
            while jobs:
                wave = [jobs.pop() for _ in jobs[: JOBS_PER_THREAD * threads]]
                for songs, kept in pool.map(lambda job: _strongest(matrices, job(), k), wave):
                    store.engine.connection.append("ease_weights", kept)
                    advance(songs)
                wave.clear()  # Its jobs hold an inverse, and two would not fit.
    store.engine.connection.unregister("ease_songs")


def _strongest(matrices: Matrices, rows: solvers.Rows, k: int) -> tuple[int, pd.DataFrame]:
    """How many rows there are, and the k weights of largest magnitude in each, highest first.

    Ties go to the earlier column.
    """
    heard = rows.candidates[rows.own_columns]
    # Single precision drops the last bits, which vary with the machine and would break ties.
    weights = np.empty(rows.weights.shape, np.float32)
    np.multiply(rows.weights, matrices.candidate_factors[rows.candidates], out=weights)
    weights[np.arange(len(weights)), rows.own_columns] = 0
    width = len(rows.candidates)
    k = min(k, width)
    # A magnitude's bits sort as it does. With the column packed below them, no two are equal.
    packed = np.abs(weights).view(np.int32).astype(np.int64)
    packed <<= 32
    packed |= np.arange(width)[::-1]
    packed.partition(width - k)
    columns = np.sort(width - 1 - (packed[:, width - k :] & 0xFFFFFFFF))
    order = np.argsort(-np.take_along_axis(weights, columns, 1), kind="stable")
    columns = np.take_along_axis(columns, order, 1)
    strongest = np.take_along_axis(weights, columns, 1)
    kept = np.abs(strongest) > NOISE
    return len(heard), pd.DataFrame(
        {
            "song_key": np.repeat(matrices.songs[heard], kept.sum(1)),
            "rank": kept.cumsum(1)[kept],
            "other_key": matrices.songs[rows.candidates[columns[kept]]],
            "shared_listeners": np.take_along_axis(rows.shared_listeners, columns, 1)[kept],
            "similarity": (strongest * matrices.heard_factors[heard, None].astype("f4"))[kept],
        }
    )
