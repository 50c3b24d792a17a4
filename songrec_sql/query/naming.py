"""Looks up the names among a question's options, once, and says which are not in the data."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from songrec_sql.db.expressions import Sql
from songrec_sql.errors import some
from songrec_sql.options.asking import ARTIST_PREFIX, Filters
from songrec_sql.options.kinds import Names, Tags, declared
from songrec_sql.options.recency import recency_in
from songrec_sql.store.resolving import model_in
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# Each takes a query, and a longer list was hardly typed by hand.
MOST_TAGS_TO_CHECK = 10


def looked_up(store: Store, question: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """What the names other than filters mean. For the saved macros, see store/parameters.py."""
    options: dict[str, Any] = {}
    if "name" in given:
        [(_, options["artist_key"], _)] = store.run(
            "names/artists_named", wanted=[given["name"]], required=True
        )
    if question in ("next_songs", "radio"):
        if "seed_songs" in given:
            options |= _ordered_seeds(store, given["seed_songs"])
    elif question == "similar_songs" or "seed_songs" in given:
        options |= _weighed_seeds(store, question, given)
    if question.startswith("explain"):
        options["song_id"] = min(
            row[1] for row in store.songs_named([given["song"]], required=True)
        )
    return options


def filters_looked_up(store: Store, options: Mapping[str, Any]) -> dict[str, Any]:
    """The filters that name things: artists by their keys, songs by id, and tags as a query."""
    found: dict[str, Any] = {}
    for name, wanted in options.items():
        if wanted is None or (option := declared(Filters).get(name)) is None:
            continue
        if isinstance(option, Names):
            found[name] = _named(store, name, option, wanted)
        elif isinstance(option, Tags):
            found[name] = _tagged(store, wanted, needs_all=name == "tags")
    if (options.get("min_year") or options.get("max_year")) and not store.recall(
        "notices/has_any", column="year"
    ):
        log.warning("No song in the data has a year, so none passes a filter on years.")
    return found


def _named(store: Store, name: str, option: Names, wanted: Sequence[str]) -> list[str]:
    if option.column == "artist":
        kind, rows = "artists", store.recall("names/artists_named", wanted=wanted, required=False)
    else:
        kind, rows = "songs", store.songs_named(wanted, all_ids=True)
    known, heard = {row[0] for row in rows}, {row[0] for row in rows if row[2]}
    if unknown := sorted(set(wanted) - known):
        log.warning(f"These {kind} are not in the data: {some(unknown)}.")
    if (new := sorted(known - heard)) and not name.startswith("exclude"):
        log.info(f"These {kind} have no listener yet: {some(new)}.")
    return sorted({row[1] for row in rows})


def _tagged(store: Store, tags: Mapping[str, Sequence[str]], *, needs_all: bool) -> Sql:
    pairs = [(column, value) for column, values in tags.items() for value in values]
    if unknown := [
        f"{column}={value}"
        for column, value in pairs[:MOST_TAGS_TO_CHECK]
        if not store.recall("notices/plain_tag", column=column, value=value)
        and not store.recall("notices/any_tag", wanted={column: value}, needs_all=False)
    ]:
        log.warning(f"No song has these tags: {some(unknown)}.")
    render = partial(store.render, "names/tagged_songs", wanted=tags, needs_all=needs_all)
    return Sql(store.recent.get((repr(tags), needs_all), render), given=True)


def _weighed_seeds(store: Store, question: str, options: Mapping[str, Any]) -> dict[str, Any]:
    names, weights = options.get("seed_songs") or [options["song"]], options.get("weights")
    rows = _seeds(
        store, "weighed_seeds", names,
        amounts=weights or options.get("play_counts"),
        times=options.get("last_played"),
        weighting="plays" if weights else model_in(store.state, question, options)["weighting"],
        half_life=options.get("half_life"), since=options.get("since"),
    )  # fmt: skip
    seeds = _as_query(store, "song_id, through_artist, weight", rows)
    return seeds | {"shows_artists": seeds["has_artists"] or bool(recency_in(options))}


def _ordered_seeds(store: Store, names: Sequence[str]) -> dict[str, Any]:
    rows = _seeds(store, "ordered_seeds", names)
    steps = {step for *_, step, _ in rows}
    if unknown := sorted({name for step, name in enumerate(names, 1) if step not in steps}):
        log.warning(f"Skipped songs that are not in the data: {some(unknown)}.")
    return _as_query(store, "song_id, through_artist, step, part", rows)


def _seeds(store: Store, template: str, names: Sequence[str], **lists: object) -> list[Any]:
    """Heard songs are found first, since the rest of the rule for seeds takes long to plan."""
    songs = store.songs_named([name for name in names if not name.startswith(ARTIST_PREFIX)])
    ids = {name: song_id for name, song_id, is_heard in songs if is_heard}
    wanted = [ids.get(name, name) for name in names]
    rows = store.recall(f"names/{template}", wanted=wanted, by_id=ids.keys() >= set(names), **lists)
    return sorted(rows, key=str)


def _as_query(store: Store, columns: str, rows: Sequence[Sequence[object]]) -> dict[str, Any]:
    """Each row starts with a song's id, its key and any artist. The SQL goes by the id."""
    query = store.render(
        "names/listed_seeds", columns=columns, rows=[(row[0], *row[2:]) for row in rows]
    )
    has_artists = any(row[2] is not None for row in rows)
    return {"seeds": Sql(query), "seed_rows": rows, "has_artists": has_artists}
