"""Tells a caller when the model is not the one that they might assume."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import Any

from songrec_sql.options.model import Model
from songrec_sql.query.question import Asked
from songrec_sql.store.state import State
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")


def announce_choice(store: Store, asked: Asked) -> None:
    """Says what the options leave unsaid about the model."""
    state, options = store.state, asked.options
    if asked.name in ("next_songs", "radio") and state.next_model:
        log.info(
            f"Using the store's saved settings, unless given: {state.next_model_for(options)}."
        )
    if not asked.takes_a_model:
        return
    model, saved = state.model_for(options), state.default_model
    if saved and state.model_in(options) is None:
        log.info(f"Using the store's saved model: {saved}. --measure jaccard sets it aside.")
    elif saved and options.get("measure") is None:
        log.info(f"Using {model}. Any model option sets aside all of the saved {saved.flags()}.")
    warn_of_idle_boost(store, model)


def warn_of_idle_boost(store: Store, model: Model) -> None:
    if model.artist_boost and not store.recall("notices/has_any", column="artist"):
        log.warning("No song has an artist, so the boost does nothing. Give --metadata.")


def announce_source(state: State, asked: Asked) -> None:
    """Says when the answer comes from an index or from weights, and if they are stale."""
    if asked.name in ("next_songs", "radio"):
        _announce_followers(state, asked.options)
    elif asked.takes_a_model:
        _announce_similarities(state, asked.options)


def _announce_followers(state: State, options: Mapping[str, Any]) -> None:
    if options.get("indexed"):
        if state.followers and state.followers.revision != state.revision:
            log.warning("The index is stale. Run songrec index to bring it up to date.")
    elif (
        state.is_large
        and state.sizes.has_order
        and not state.has_followers(state.next_model_for(options))
    ):
        log.warning("Counting what follows what takes long here. songrec index stores it.")


def _announce_similarities(state: State, options: Mapping[str, Any]) -> None:
    model, indexed = state.model_for(options), options.get("indexed")
    if (indexed or model.measure == "ease") and (built := state.built_for(model)):
        kind = "Answer from learned weights" if built is state.weights else "Approximate answer"
        notice = f"{kind}: {state.describe(built)}."
        if state.is_stale(built):
            log.warning(f"{notice} Run songrec index to bring it up to date.")
        elif indexed or model != state.default_model:
            log.info(notice)
