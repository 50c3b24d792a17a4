"""Tells a caller when the model is not the one that they might assume."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import Any

from songrec_sql.options.model import Model
from songrec_sql.store.state import State
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")


def announce_choice(store: Store, options: Mapping[str, Any]) -> None:
    """Says what the options leave unsaid about the model."""
    state = store.state
    model, saved = state.model_for(options), state.default_model
    if saved and state.model_in(options) is None:
        log.info(f"Using the store's saved model: {saved}. --measure jaccard sets it aside.")
    elif saved and options.get("measure") is None:
        log.info(f"Using {model}. Any model option sets aside all of the saved {saved.flags()}.")
    warn_of_idle_boost(store, model)


def warn_of_idle_boost(store: Store, model: Model) -> None:
    if model.artist_boost and not store.engine.rows("FROM songs WHERE artist NOT NULL LIMIT 1"):
        log.warning("No song has an artist, so the boost does nothing. Give --metadata.")


def announce_source(state: State, options: Mapping[str, Any]) -> None:
    """Says when the answer comes from an index or from weights, and if they are stale."""
    model, indexed = state.model_for(options), options.get("indexed")
    if (indexed or model.measure == "ease") and (built := state.built_for(model)):
        kind = "Answer from learned weights" if built is state.weights else "Approximate answer"
        notice = f"{kind}: {state.describe(built)}."
        if state.is_stale(built):
            log.warning(f"{notice} Run songrec index to bring it up to date.")
        elif indexed or model != state.default_model:
            log.info(notice)
