"""Puts a question to the arrays. It gives None for whatever SQL had better answer, errors too."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from songrec_sql.db.templates import MANY_ASKERS
from songrec_sql.models import followers
from songrec_sql.models.arrays import Arrays, NotLoadedError, Patience
from songrec_sql.models.memory import NoRoomError
from songrec_sql.models.ranking import JACCARD, Lists, Ranker, followed, grouped
from songrec_sql.models.shapes import Array, Askers, Sparse, one_row
from songrec_sql.options.model import Model
from songrec_sql.options.sequence import NextModel
from songrec_sql.query.question import Asked
from songrec_sql.store.store import Store

Context = Mapping[str, Any]

# The kind of column in which this pandas, and so DuckDB, keeps text.
TEXT = pd.Series([""]).dtype
MOST_IDS_TO_FIND = 100


class Seeds(NamedTuple):
    """As `seeds` in SQL. A number is the seed's weight or, for `next`, its part of its step."""

    songs: Array
    stands_in: Array
    numbers: Array
    steps: Array


def ranker_for(arrays: Arrays, asked: Asked, context: Context, sharers: int = 1) -> Ranker:
    state, filters, n = arrays.store.state, context["filters"], context["n"]
    if asked.name == "next_songs":
        model, is_stored = NextModel(**context["next_model"]), context["is_stored"]
        key = "followers", is_stored or model.built_part(), model.sharpness
        terms = arrays.large(
            key, partial(followers.similarities, arrays, model, is_stored=is_stored)
        )
        return Ranker(arrays, JACCARD, filters, n, is_plain=False, listed=terms, fills=False)
    listed = None
    if context["is_learned"]:
        listed = arrays.large(state.weights, partial(arrays.listed, f"{state.schema}.weights"))
    elif context["indexed"] and state.index:
        table = f"{state.schema}.neighbours"
        listed = arrays.large(state.index, partial(arrays.listed, table, depth=state.index.k))
    return Ranker(
        arrays, context["scoring_model"], filters, n,
        is_plain=context["is_plain"], listed=listed, falls_back=context["is_learned"],
        fills=asked.name != "similar_songs", sharers=sharers,
    )  # fmt: skip


def askers_for(ranker: Ranker, context: Context, keys: Array, user_ids: object) -> Askers:
    """The users with these keys and ids. SQL weighs their songs, unless all count alike."""
    arrays = ranker.arrays
    rows, histories = arrays.rows_of(keys), arrays.histories()
    played = one_row(histories.row(rows[0])) if len(keys) == 1 else histories.rows(rows)
    if context["model"]["weighting"] == "none" and not context["is_recent"]:
        return ranker.askers(played)
    users = {**MANY_ASKERS, "user_ids": user_ids, "first_user": None, "last_user": None}
    own_keys, songs, weights = arrays.columns("arrays/heard", **{**context, **users})
    by_key = np.argsort(keys)
    places = by_key[np.searchsorted(keys[by_key], own_keys)]
    return ranker.askers(played, grouped(places, len(keys), songs, weights))


def attempt(store: Store, asked: Asked, patience: str, *, as_frame: bool) -> Any:
    """The answer as a frame, or else its songs' keys."""
    arrays = Arrays(store, Patience[patience])
    with suppress(NotLoadedError, NoRoomError):
        found = _answered(arrays, asked)
        return found and (_frame(arrays, asked, *found) if as_frame else found[0].tolist())
    if patience != "NONE":
        arrays.unload()  # They would only take memory from SQL.
    return None


def _answered(arrays: Arrays, asked: Asked) -> tuple[Array, dict[str, Any]] | None:
    """The keys of the listed songs, and the answer's other columns. Those are not yet a frame."""
    context = context_of(arrays, asked)
    ranker, user = ranker_for(arrays, asked, context), asked.options.get("user")
    key = None if user is None else arrays.users().key_of(user)
    if user is not None and key is None:
        return None
    if asked.name == "recommend":
        askers = askers_for(ranker, context, np.array([key]), [user])
    elif seeds := _seeds(arrays, asked, context, key):
        askers = _asker_of(ranker, seeds, context)
    else:
        return None
    if not len(askers.heard.columns):
        return None
    if asked.name == "next_songs":
        return _next(ranker, askers._replace(stands_in=askers.stands_in[:0]), context)
    lists = ranker.lists(askers)
    if asked.name == "similar_songs":
        return _similar(arrays, askers, lists, context)
    songs = lists.songs.columns
    columns = {"score": lists.scores}
    if context["fallback"]:
        columns["fallback"] = np.zeros(len(songs), bool)
    return songs, columns


def _frame(
    arrays: Arrays, asked: Asked, songs: Array, others: dict[str, Any]
) -> pd.DataFrame | None:
    """With the columns and types that DuckDB would give."""
    if not len(songs):
        return None
    keys, label = pa.array(songs), context_of(arrays, asked)["label"]
    columns: dict[str, Any] = {}
    if asked.name != "similar_songs":
        columns["user_id"] = _texts(
            pa.array([asked.options.get("user")] * len(songs), pa.large_string())
        )
    columns["rank"] = np.arange(1, len(songs) + 1)
    for name, texts in zip(("song_id", "title", "artist"), arrays.names(), strict=True):
        columns[name] = _texts(texts.take(keys))
    columns |= others
    if label:
        columns["model"] = _texts(pa.array([label] * len(songs), pa.large_string()))
    return pd.DataFrame(columns, copy=False)


def _texts(texts: pa.Array) -> Any:
    return np.full(len(texts), None) if texts.null_count == len(texts) else pd.array(texts, TEXT)


def context_of(arrays: Arrays, asked: Asked) -> Context:
    """What the options mean, whoever asks."""
    settings = asked.settings
    is_of_seeds = settings.keys() & {"seeds", "seed_rows", "has_artists", "shows_artists"}
    settings = {name: value for name, value in settings.items() if name not in is_of_seeds}

    def resolve() -> Context:
        context = Asked(asked.name, settings).context(arrays.store)
        return context | {"scoring_model": Model(**context["model"])}

    return arrays.store.recent.get(
        (asked.name, repr(settings), arrays.store.state.weights), resolve
    )


def _seeds(arrays: Arrays, asked: Asked, context: Context, user_key: int | None) -> Seeds | None:
    options, ids = asked.options, arrays.songs()
    if rows := options.get("seed_rows"):
        _, songs, artists, *steps, numbers = zip(*rows, strict=True)
        stands_in = np.array([artist is not None for artist in artists])
        return Seeds(
            np.array(songs, "u4"), stands_in, np.array(numbers, float), np.array(steps).ravel()
        )
    if user_key is not None:
        model = NextModel(session_gap=context["next_model"]["session_gap"])
        sessions = arrays.large(
            ("sessions", model), partial(followers.latest_sessions, arrays, model)
        )
        keys = (
            sessions.row(user_key) if user_key + 1 < len(sessions.starts) else sessions.columns[:0]
        )
    else:
        names = options.get("seed_songs") or [options["song"]]
        if len(names) > MOST_IDS_TO_FIND or options.keys() & {"weights", "play_counts"}:
            return None
        found = [ids.key_of(name) for name in names]
        if None in found:
            return None
        keys = np.array(found if asked.name == "next_songs" else list(set(found)), "u4")
    return Seeds(keys, np.zeros(len(keys), bool), np.ones(len(keys)), np.arange(len(keys)))


def _asker_of(ranker: Ranker, seeds: Seeds, context: Context) -> Askers:
    """As in sql/method/seeds.sql."""
    songs, stands_in, weights, steps = seeds
    if model := context.get("next_model"):
        arrays = ranker.arrays
        [recency] = arrays.small(
            ("recency", model["lookback"]), partial(arrays.columns, "arrays/recency", model=model)
        )
        in_order = np.unique(steps)
        back = len(in_order) - 1 - in_order.searchsorted(steps)
        weights = weights * recency[np.minimum(back, len(recency) - 1)]
    played = songs if context["filters"]["new_artists"] else songs[~stands_in]
    counts = weights > 0
    if stands_in.any():
        stands_in = stands_in & ~np.isin(songs, songs[~stands_in])
    return ranker.askers(
        one_row(played), one_row(songs[counts], weights[counts]), stands_in=stands_in[counts]
    )


def _next(ranker: Ranker, askers: Askers, context: Context) -> tuple[Array, dict[str, Any]]:
    by_jaccard = partial(
        Ranker, ranker.arrays, JACCARD, context["filters"], ranker.n, is_plain=False
    )
    first, spare = followed(ranker, askers, by_jaccard)
    songs, scores, sources = first.songs.columns, first.scores, ["sequence"] * len(first.scores)
    if spare:
        songs, scores = np.append(songs, spare.songs.columns), np.append(scores, 0 * spare.scores)
        sources += ["jaccard" if total > 0 else "popular" for total in spare.totals]
    return songs, {"score": scores, "source": _texts(pa.array(sources, pa.large_string()))}


def _similar(
    arrays: Arrays, askers: Askers, lists: Lists, context: Context
) -> tuple[Array, dict[str, Any]]:
    songs, scores, song = lists.songs.columns, lists.scores, askers.heard.columns[0]
    shared: Any
    if askers.stands_in.any():
        songs, scores = songs[scores > 0], scores[scores > 0]
        shared = [None] * len(songs)
    elif context["is_stored"]:
        seeds = f"SELECT {song} AS song_key, 1 AS weight"
        stored = dict(arrays.store.run("arrays/stored_shared", **{**context, "seeds": seeds}))
        shared = [stored.get(other) for other in songs.tolist()]
    else:
        shared = _shared_listeners(arrays.listeners(), song, songs, arrays.sizes.users)
    column = pd.array(shared, "Int64") if None in shared else np.array(shared, "i8")
    return songs, {"shared_listeners": column, "similarity": scores}


def _shared_listeners(listeners: Sparse, song: int, others: Array, users: int) -> list[int]:
    is_listener, heard_keys = np.zeros(users, bool), len(listeners.starts) - 1
    is_listener[listeners.row(song)] = True
    return [
        int(np.count_nonzero(is_listener.take(listeners.row(other)))) if other < heard_keys else 0
        for other in others.tolist()
    ]
