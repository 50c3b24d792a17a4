"""The views and macros that a store carries for the DuckDB shell, written for its state."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from songrec_sql.db.expressions import Sql, given, identifier, literal
from songrec_sql.options.kinds import SECONDS_IN, Duration
from songrec_sql.options.questions import QUESTIONS
from songrec_sql.store import own, parameters
from songrec_sql.store.refusing import refusals, refusals_of_askers
from songrec_sql.store.resolving import resolved
from songrec_sql.store.store import Store

FORMAT_3_VIEWS = ("events", "followers", "song_metadata")
VIEWS = tuple(f"views/{name}" for name in ("listens", *FORMAT_3_VIEWS, "method"))
# The private macros, by which the public ones look names up. Their templates are in sql/names/.
LOOK_UPS = {
    "artists_named": ("wanted", "required"),
    "songs_named": ("wanted", "all_ids", "required"),
    "tagged_songs": ("wanted", "needs_all"),
    "ordered_seeds": ("wanted", "by_id"),
    "weighed_seeds": ("wanted", "amounts", "times", "weighting", "half_life", "since", "by_id"),
}


def definitions(store: Store) -> dict[str, str]:
    """Each macro's statement, by name, in an order in which they can be made."""
    statements = {
        "fold": store.render("names/fold"),
        "times": store.render("store/times", duration=Duration, seconds_in=SECONDS_IN),
    }
    for name, names in LOOK_UPS.items():
        query = store.render(f"names/{name}", **{each: Sql(each) for each in names})
        statements[name] = _macro(store, f"{store.state.schema}.{name}", names, query)
    return statements | {name: _question(store, name) for name in QUESTIONS}


def _question(store: Store, name: str) -> str:
    state, question = store.state, QUESTIONS[name]
    options = parameters.options_of(state, name)
    context = resolved(state, name, parameters.looked_up(state, name, options))
    optional_columns = {
        "why": context["why"],
        "reasons": context["why"],
        "fallback": given(context["fallback"]),
        "model": context.get("is_labelled"),
        "through_artist": name == "explain_from" and context["shows_artists"],
        "recent_listeners": name == "popular" and context["is_recent"],
    }
    query = store.render(f"questions/{question.template}", **context)
    if name == "recommend" and not state.sizes.is_small:
        # The main job must not wait while DuckDB binds options that are not given.
        usual = resolved(state, name, {"user": context["user"], "n": context["n"]})
        has_options = given(*(options[each] for each in question.optional if each != "n"))
        without = store.render(f"questions/{question.template}", **usual)
        query = store.render("store/either", condition=has_options, yes=query, no=without)
    defaults = (f"{each} := {literal(o.default)}" for each, o in question.optional.items())
    return _macro(
        store,
        name,
        [*question.required, *defaults],
        query,
        outer={each: options[each] for each in parameters.OUTER if each in options},
        refusals=_possible([*parameters.checks(name, options), *refusals(state, name, options)]),
        late_refusals=_possible(refusals_of_askers(name, options)),
        optional_columns={
            c: shown for c, shown in optional_columns.items() if isinstance(shown, Sql)
        },
    )


def _possible(conditions: Iterable[tuple[object, str]]) -> list[tuple[object, str]]:
    return [refusal for refusal in conditions if refusal[0]]


def _macro(store: Store, name: str, names: Iterable[str], query: str, **parts: Any) -> str:
    return store.render("store/macro", name=name, parameters=list(names), query=query, **parts)


def save(store: Store) -> Mapping[str, int]:
    """Writes the SQL that is not yet as the store needs it, and returns a digest of each part."""
    saved = store.state.sql_digests
    for (statement,) in [] if saved else store.run("store/drop_macros"):
        store.engine.rows(statement)
    statements = definitions(store) | {name: store.render(name, mark=own.MARK) for name in VIEWS}
    for name, question in QUESTIONS.items():
        marked = literal(question.summary + own.MARK)
        statements[name] += f"\nCOMMENT ON MACRO TABLE {identifier(name)} IS {marked};"
    digests = {name: zlib.crc32(statement.encode()) for name, statement in statements.items()}
    changed = [name for name in statements if digests[name] != saved.get(name)]
    views = "".join(statements[name] for name in VIEWS)
    if {*QUESTIONS, *VIEWS} & {*changed} and own.make_room(store, views, QUESTIONS):
        changed = list(statements)
    for name in changed:
        store.engine.rows(statements[name])
    return digests
