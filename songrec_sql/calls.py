"""Turns a caller's options into a call of a SQL macro, and tells them what they should know."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from songrec_sql.errors import OptionError
from songrec_sql.settings import MAX_RESULTS, Model, check_count
from songrec_sql.store.state import State
from songrec_sql.store.store import Store
from songrec_sql.templates import literal

log = logging.getLogger("songrec_sql")

LISTS = {
    "artists": "artists", "exclude_artists": "artists", "only_songs": "songs",
    "exclude_songs": "songs",
}  # fmt: skip
COUNTS = {
    "n": MAX_RESULTS,
    "min_year": 9999,
    "max_year": 9999,
    "max_per_artist": MAX_RESULTS,
    "min_listeners": 2**31,
}


def text(value: object) -> str:
    """An id or a name. Ids are text, but a whole number has only one spelling."""
    if not isinstance(value, str | Integral):
        raise OptionError(f"An id or a name must be text, not {value!r}.")
    try:
        return str(value).encode().decode()
    except UnicodeEncodeError:
        raise OptionError(f"{value!r} is not valid UTF-8.") from None


def texts(values: Any, column: str = "song_id") -> list[str]:
    """One id or name, several, or a DataFrame with them in `column`."""
    if hasattr(values, "columns"):
        if column not in values.columns:
            raise OptionError(f"The DataFrame has no column {column}. Pass one of its columns.")
        values = values[column]
    if isinstance(values, Iterable) and not isinstance(values, str):
        return [text(value) for value in values]
    return [text(values)]


def some(names: Sequence[str], shown: int = 5) -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(f'"{name}"' for name in names[:shown]) + more


def arguments(
    store: Store, extras: Mapping[str, object], options: Mapping[str, Any], known: type | None
) -> dict[str, Any]:
    """The named arguments of the call, checked. `known` is the TypedDict of the options."""
    for name in options:
        if known is None or name not in known.__annotations__:
            raise OptionError(f"There is no option {name!r} here.")
    given = {k: v for k, v in {**extras, **options}.items() if v is not None and v is not False}
    for name in COUNTS.keys() & {*given, *extras}:
        check_count(name, {**extras, **options}[name], COUNTS[name])
    for name in LISTS.keys() & given.keys():
        given[name] = texts(given[name], "artist" if LISTS[name] == "artists" else "song_id")
        if unknown := store.unknown(LISTS[name], given[name]):
            log.warning(f"These {LISTS[name]} are not in the data: {some(unknown)}.")
    if known and "measure" in known.__annotations__:
        _announce_model(store, given)
    return given


def query(macro: str, values: Iterable[object], arguments: Mapping[str, object]) -> str:
    """Values are written into the call: the macros choose their plan by them."""
    named = (f"{name} := {literal(value)}" for name, value in arguments.items())
    return f"FROM {macro}({', '.join([*map(literal, values), *named])})"


def _announce_model(store: Store, given: Mapping[str, Any]) -> None:
    """Says when the answer will not be the definition's."""
    state = store.state
    asked = state.model_in(given)
    model = asked or state.default_model or Model()
    if asked is None and state.default_model:
        log.info(f"Using the store's saved model: {model}. --measure jaccard sets it aside.")
    if model.measure == "ease" and not state.lasting:
        state = _with_weights(store, model.unweighted())
    built, description = (
        (state.weights, state.describe_weights())
        if model.measure == "ease"
        else (state.index if given.get("indexed") else None, state.describe_index())
    )
    if built and built.model == model.unweighted():
        stale = state.listens_since(built) > 0
        advice = " Run songrec index to bring it up to date." if stale else ""
        kind = "Learned model" if model.measure == "ease" else "Approximate answer"
        log.log(logging.WARNING if stale else logging.INFO, f"{kind}: {description}.{advice}")


def _with_weights(store: Store, model: Model) -> State:
    """Files read directly have no earlier step in which EASE could have been learned."""
    if not (store.state.weights and store.state.weights.model == model):
        from songrec_sql.learning import ease

        ease.learn(store, model, None)
    return store.state
