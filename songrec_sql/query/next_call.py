"""Turns a question about what to play next into a call, and says what its answer leaves unsaid."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import Any

from songrec_sql.db.templates import literal
from songrec_sql.errors import some
from songrec_sql.options.kinds import text, texts
from songrec_sql.query.macro_call import MacroCall
from songrec_sql.query.seeds import resolved
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")


def next_call(
    macro: str, store: Store, songs: Any, user: Any, arguments: Mapping[str, Any]
) -> MacroCall:
    """SQL refuses a call with both songs and a user, or neither."""
    _announce(store, arguments)
    asker: dict[str, Any] = {} if user is None else {"user": text(user)}
    if songs is None:
        return MacroCall(macro, [], {**asker, **arguments})
    names, kind = resolved(store, texts(songs))
    if "by_artist" in kind and len(names) > 1:
        query = f"SELECT name FROM {store.state.schema}.seed_meanings({literal(names)}, true)"
        usable = {name for (name,) in store.engine.rows(query)}
        if usable and (unknown := sorted(set(names) - usable)):
            log.warning(f"Skipped songs that are not in the data: {some(unknown)}.")
    return MacroCall(macro, [names], {**asker, **kind, **arguments})


def _announce(store: Store, options: Mapping[str, Any]) -> None:
    state = store.state
    model, built = state.next_model_for(options), state.followers
    if state.next_model:
        log.info(f"Using the store's saved settings, unless given: {model}.")
    if options.get("indexed"):
        if built and built.revision != state.revision:
            log.warning("The index is stale. Run songrec index to bring it up to date.")
    elif state.is_large and not state.has_followers(model) and store.has_order():
        log.warning("Counting what follows what takes long here. songrec index stores it.")
