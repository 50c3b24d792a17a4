"""Chooses what to build for a model, and saves a store's default model."""

from __future__ import annotations

import logging
from pathlib import Path

from songrec_sql.errors import OptionError
from songrec_sql.options.building import DEFAULT_NEIGHBOURS
from songrec_sql.options.model import Model
from songrec_sql.options.sequence import NextModel
from songrec_sql.store.state import Built
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")


def build(
    store: Store,
    path: Path | None,
    model: Model | None,
    k: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Builds what `model` needs. Without a model, builds again whatever the store has."""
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


def update_followers(store: Store, model: NextModel) -> None:
    """Stores this model's followers, unless the store has them already or has no order."""
    if store.has_order() and not store.state.has_followers(model):
        from songrec_sql.models.followers import build_followers

        build_followers(store, model)


def make_default(store: Store, model: Model) -> None:
    """Saves the model for calls that name none. What it needs must be built already."""
    earlier = store.state.default_model or Model()
    with store.transaction():
        store.save(default_model=None if model == Model() else model)
    if model == earlier:
        log.info(f"Kept {model} as the store's default model.")
    else:
        log.info(f"Saved {model} as the store's default model. Before, it was {earlier}.")


def make_next_default(store: Store, model: NextModel) -> None:
    """Saves the settings of `next`. If the store has followers, they become this model's."""
    earlier = store.state.next_model or NextModel()
    if store.state.followers:
        update_followers(store, model)
    with store.transaction():
        store.save(next_model=None if model == NextModel() else model)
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
    store.save(default_model=model)
    log.info(f"Kept {model} as the store's default model.")


def protect_saved_weights(store: Store, model: Model) -> None:
    """A store has one set of weights, so learning others would break its saved model."""
    saved = store.state.default_model or Model()
    if model.measure == saved.measure == "ease" and model.built_part() != saved.built_part():
        raise OptionError(
            f"The saved model, {saved}, needs the weights that this would replace. "
            "To change the saved model too, add --save."
        )
