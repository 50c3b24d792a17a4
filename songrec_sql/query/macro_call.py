"""Turns a caller's options into a call of a SQL macro."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from songrec_sql.db.templates import literal
from songrec_sql.errors import OptionError
from songrec_sql.query import model_messages as notices
from songrec_sql.settings import MAX_RESULTS, Model, check_count, refuse_options
from songrec_sql.store.store import Store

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
    refuse_options(options.keys() - (known.__annotations__ if known else ()))
    given = {k: v for k, v in {**extras, **options}.items() if v is not None and v is not False}
    for name in COUNTS.keys() & {*given, *extras}:
        check_count(name, {**extras, **options}[name], COUNTS[name])
    for name in LISTS.keys() & given.keys():
        given[name] = texts(given[name], "artist" if LISTS[name] == "artists" else "song_id")
        if unknown := store.unknown(LISTS[name], given[name]):
            log.warning(f"These {LISTS[name]} are not in the data: {some(unknown)}.")
    if known and "measure" in known.__annotations__:
        model = store.state.model_for(given)
        _learn_if_direct(store, model)
        notices.of_choice(store, given)
        notices.of_source(store.state, model, indexed="indexed" in given)
    return given


def query(macro: str, values: Iterable[object], arguments: Mapping[str, object]) -> str:
    """Values are written into the call: the macros choose their plan by them."""
    named = (f"{name} := {literal(value)}" for name, value in arguments.items())
    return f"FROM {macro}({', '.join([*map(literal, values), *named])})"


def _learn_if_direct(store: Store, model: Model) -> None:
    """Files read directly have no earlier step in which EASE could have been learned."""
    if model.measure == "ease" and not (store.state.lasting or store.state.built_for(model)):
        from songrec_sql.models.ease import learning as ease

        ease.learn(store, model.built_part(), None)
