"""The SQL that answers one question, as a script for a DuckDB shell on the store."""

from __future__ import annotations

import re

from songrec_sql.db.templates import fingerprint, literal
from songrec_sql.options.asking import DEFAULT_N, Filters, ScoringOptions
from songrec_sql.options.kinds import declared
from songrec_sql.options.model import Model
from songrec_sql.options.recency import RecencyOptions, recency_in
from songrec_sql.query.macro_call import MacroCall
from songrec_sql.store import macros
from songrec_sql.store.store import Store

# For each question that scores: its template in sql/shown/, and the names of its call's values.
METHODS = {
    "recommend": ("recommend", ["user"]),
    "recommend_from": ("recommend", ["seeds"]),
    "similar_songs": ("similar_songs", ["song"]),
    "explain": ("explain", ["user", "song"]),
    "explain_from": ("explain", ["seeds", "song"]),
}


def shown_sql(store: Store, call: MacroCall, *, full: bool) -> str:
    """The method with the call's values filled in or, in `full`, the macros that would run."""
    script = _script(store, call, full)
    if store.state.lasting:
        return script
    return f"-- These tables are in memory. For SQL that a shell can run, load a store.\n{script}"


def _script(store: Store, call: MacroCall, full: bool) -> str:
    by_artist = "by_artist" in call.arguments
    if call.macro == "next_songs" and not (full or by_artist):
        return _next_script(store, call)
    if call.macro == "similar_artists" and not full:
        return _artists_script(store, call)
    if call.macro not in METHODS:
        return _with_macros(store, call, None)
    given, model = call.arguments, store.state.model_for(call.arguments)
    if model.measure != "ease" or store.state.lasting:  # In memory, EASE is not learned yet.
        store.engine.rows(f"DESCRIBE {call.sql()}")  # Refuses what the question itself would.
    if "weights" in given:
        model = model.replace(weighting="plays")
    is_listed = "indexed" in given or model.measure == "ease"
    label = _label(store, call, model, is_listed)
    recency, parts = recency_in(given), None
    if by_artist or "last_played" in given:
        parts = {name: given.get(name) for name in declared(RecencyOptions)}
        parts |= {"times": given.get("last_played"), "weighting": model.weighting}
    if recency or parts:
        recency["weighting"], model = model.weighting, model.replace(weighting="plays")
    path = _path(store, call, model)
    if full or (by_artist and call.macro == "similar_songs"):
        return _with_macros(store, call, path)
    template, names = METHODS[call.macro]
    script = store.render(
        f"shown/{template}",
        **dict.fromkeys(("user", "seeds")) | dict(zip(names, call.values, strict=True)),
        **{name: given.get(name) for name in ("why", "fallback", "indexed")},
        n=given.get("n", DEFAULT_N),
        amounts=given.get("weights") or given.get("play_counts"),
        filters={name: given[name] for name in declared(Filters) if name in given},
        model=model.values() | ({"weighting": "none"} if template == "similar_songs" else {}),
        is_plain=(model.built_part(), model.artist_boost) == (Model(), 0)
        and (model.weighting == "none" or template == "similar_songs"),
        unlisted="NULL" if is_listed else 0,
        label=label,
        recency=recency,
        parts=parts,
    )
    if store.state.sql_fingerprint != fingerprint():  # It lacks this release's macros.
        script = _standalone(store, script, set())
    if path == "method_terms" or is_listed or template == "explain":
        return script
    return f"-- The shortcut {path} gives these rows faster: see --show-sql=full.\n{script}"


def _next_script(store: Store, call: MacroCall) -> str:
    store.engine.rows(f"DESCRIBE {call.sql()}")  # Refuses what the question itself would.
    given = call.arguments
    return store.render(
        "shown/next_songs",
        seeds=call.values[0] if call.values else None,
        **{name: given.get(name) for name in ("n", "user", "indexed")},
        filters={name: given[name] for name in declared(Filters) if name in given},
        model=store.state.next_model_for(given),
    )


def _artists_script(store: Store, call: MacroCall) -> str:
    model = (Model.chosen(call.arguments) or Model()).values()
    return store.render(
        "shown/similar_artists", name=call.values[0], n=call.arguments["n"], model=model
    )


def _path(store: Store, call: MacroCall, model: Model) -> str:
    is_similar = call.macro == "similar_songs" and "by_artist" not in call.arguments
    is_filtered = call.arguments.keys() & declared(Filters).keys() - {"include_heard"}
    depth = call.arguments.get("n") if is_similar and not is_filtered else None
    scoring = {**model.values(), "indexed": "indexed" in call.arguments}
    values = [
        "similar" if is_similar else "one",
        depth,
        *map(scoring.get, declared(ScoringOptions)),
    ]
    query = f"SELECT {store.state.schema}.path({', '.join(map(literal, values))})"
    return str(store.engine.rows(query)[0][0])


def _label(store: Store, call: MacroCall, model: Model, is_listed: bool) -> str | None:
    state = store.state
    if is_listed:
        return f"{model}{state.remarks(state.built_for(model))}"
    return str(model) if state.default_model and not state.model_in(call.arguments) else None


def _with_macros(store: Store, call: MacroCall, path: str | None) -> str:
    chosen = f"-- This question is scored by the macro {path}.\n\n" if path else ""
    return f"{chosen}{_standalone(store, '', {call.macro, *filter(None, [path])})}{call.sql()};"


def _standalone(store: Store, query: str, needed: set[str]) -> str:
    """The query, after temporary copies of the macros that it or `needed` call, but for paths."""
    definitions = macros.definitions(store)
    paths = {name for name, file in macros.private_macros().items() if "/paths/" in file}
    private_call = re.compile(rf"\b{store.state.schema}\.(\w+)\(")
    needed = needed | set(private_call.findall(query))
    pending = list(needed)
    while pending:
        caller = pending.pop()
        callees = set(private_call.findall(definitions[caller])) - needed
        callees -= set() if caller in paths else paths
        needed |= callees
        pending += callees
    script = "".join(f"{sql.strip()}\n\n" for name, sql in definitions.items() if name in needed)
    return private_call.sub(r"\1(", script.replace("REPLACE MACRO", "REPLACE TEMP MACRO") + query)
