"""EASE (Steck 2019): learns weights from heard songs to candidates, and stores the strongest."""

from __future__ import annotations

import logging

import numpy as np
import pandas as pd

from songrec_sql import progress
from songrec_sql.learning import solvers
from songrec_sql.settings import Model
from songrec_sql.store.state import Built
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

DEFAULT_WEIGHTS = 500
# Smaller weights are the rounding noise between songs that no chain of listeners connects.
NOISE = 1e-14


def learn(store: Store, model: Model, k: int | None) -> None:
    """Replaces the store's weights with the k of largest magnitude for each heard song."""
    k = k or DEFAULT_WEIGHTS
    with store.transaction():
        solve(store, model, k)
        with store.engine.step("Storing weights"):
            store.run("learning/finish")
        store.save(weights=Built(model, k, store.state.sizes.listens))
    log.info(f"Learned {model} for {store.state.sizes.songs:,} songs, {solvers.choose(store)}.")


def solve(store: Store, model: Model, k: int) -> None:
    """Fills the temporary table ease_weights, and leaves the store as it is."""
    assert model.regularization is not None
    store.run("learning/start")
    with progress.count("Learning weights", store.state.sizes.songs) as advance:
        for rows in solvers.choose(store).rows(model.regularization):
            store.engine.connection.append("ease_weights", _strongest(rows, k))
            advance(len(rows.heard))
    store.engine.connection.unregister("ease_songs")


def _strongest(rows: solvers.Rows, k: int) -> pd.DataFrame:
    """Each row's k weights of largest magnitude, highest first. Ties go to the earlier column."""
    # Single precision drops the last bits, which vary with the machine and would break ties.
    weights = rows.weights.astype(np.float32, order="C")
    weights[np.arange(len(weights)), rows.own_columns] = 0
    width = weights.shape[1]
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
    return pd.DataFrame(
        {
            "song_key": np.repeat(rows.heard, kept.sum(1)),
            "rank": kept.cumsum(1)[kept],
            "other_key": rows.candidates[columns[kept]],
            "shared_listeners": np.take_along_axis(rows.shared_listeners, columns, 1)[kept],
            "similarity": strongest[kept],
        }
    )
