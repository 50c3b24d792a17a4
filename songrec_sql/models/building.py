"""Chooses what to build for a model, and saves a store's default models."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from songrec_sql.errors import OptionError, StoreError
from songrec_sql.options.building import DEFAULT_NEIGHBOURS
from songrec_sql.options.model import Model
from songrec_sql.options.sequence import NextModel
from songrec_sql.store.saving import save
from songrec_sql.store.state import Built, State
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

MOST_SONGS_TO_SCAN = 20_000


def build(
    store: Store,
    path: Path | None,
    model: Model | None,
    k: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Builds what `model` needs. Without a model, builds again whatever the store has."""
    if store.state.sizes.songs > MOST_SONGS_TO_SCAN:
        store.run("store/name_indexes")
    index, weights, saved = store.state.index, store.state.weights, store.state.default_model
    if k and not model and saved and saved.measure == "ease":
        model = saved
    is_learned = model is not None and model.measure == "ease"
    if is_learned and scheduler:
        raise OptionError("EASE is solved on one machine, so --scheduler does not apply.")
    if not is_learned and (model or k or index or not weights):
        from songrec_sql.models.neighbours import build_index  # Numba is slow to import.

        usual = index.model if index else saved if saved and saved.measure != "ease" else Model()
        size = k or (index.k if index else DEFAULT_NEIGHBOURS)
        build_index(store, path, (model or usual).built_part(), size, scheduler)
    if weights and not model:
        model, k = weights.model, weights.k
    if model and model.measure == "ease":
        from songrec_sql.models.ease.learning import learn  # Only this needs SciPy.

        learn(store, model.built_part(), k)


def rebuild(store: Store, earlier: State) -> None:
    """Builds all that the store had in an earlier state."""
    for built in filter(None, (earlier.index, earlier.weights)):
        build(store, None, built.model, built.k)
    if earlier.followers:
        update_followers(store, earlier.followers.model)


def next_model_in(store: Store, options: Mapping[str, Any]) -> NextModel | None:
    """The saved model of what plays next with these options' settings, if they have any."""
    if all(options.get(name) is None for name in NextModel._fields):
        return None
    if not store.state.sizes.has_order:
        raise StoreError(
            "No order: no play in the data has an exact time or a session, so the settings of "
            "next do not apply. Load with --time-column or --session-column."
        )
    return store.state.next_model_for(options)


def update_followers(store: Store, model: NextModel | None) -> None:
    """Stores a model's followers, unless they are current. With none, keeps to the store's."""
    state = store.state
    model = model or (state.followers.model if state.followers else state.next_model_for({}))
    if state.has_followers(model):
        log.info(f"What follows each song is up to date: {model.built_part()}.")
    elif store.state.sizes.has_order:
        from songrec_sql.models.followers import build_followers

        build_followers(store, model)


def make_default(store: Store, model: Model) -> None:
    """Saves the model for calls that name none. What it needs must be built already."""
    earlier = store.state.default_model or Model()
    with store.transaction():
        save(store, default_model=None if model == Model() else model)
    if model == earlier:
        log.info(f"Kept {model} as the store's default model.")
    else:
        log.info(f"Saved {model} as the store's default model. Before, it was {earlier}.")


def make_next_default(store: Store, model: NextModel) -> None:
    """Saves the settings of `next`. If the store has followers, they become this model's."""
    earlier = store.state.next_model or NextModel()
    if store.state.followers and not store.state.has_followers(model):
        update_followers(store, model)
    with store.transaction():
        save(store, next_model=None if model == NextModel() else model)
    if model == earlier:
        log.info(f"Kept {model} as the store's model of what plays next.")
    else:
        log.info(
            f"Saved {model} as the store's model of what plays next. Before, it was {earlier}."
        )


def keep_default(store: Store, model: Model, built: Built | None) -> None:
    """Gives a new store the saved model of the one that it replaces."""
    if model.measure == "ease":
        build(store, None, model, built.k if built else None)
    save(store, default_model=model)
    log.info(f"Kept {model} as the store's default model.")


def protect_saved_weights(store: Store, model: Model) -> None:
    """A store has one set of weights, so learning others would break its saved model."""
    saved = store.state.default_model or Model()
    if model.measure == saved.measure == "ease" and model.built_part() != saved.built_part():
        raise OptionError(
            f"The saved model, {saved}, needs the weights that this would replace. "
            "To change the saved model too, add --save."
        )
