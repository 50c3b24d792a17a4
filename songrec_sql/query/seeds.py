"""Tells a macro what kind of seeds it gets, since each kind has a plan of its own."""

from __future__ import annotations

from collections.abc import Sequence

from songrec_sql.db.templates import literal
from songrec_sql.options.kinds import texts
from songrec_sql.query.macro_call import MacroCall
from songrec_sql.store.store import Store

# As in sql/method/artist_seeds.sql.
ARTIST_PREFIX = "artist:"


def with_resolved_seeds(store: Store, call: MacroCall) -> MacroCall:
    """The same call, if it has no seeds."""
    if call.macro not in ("recommend_from", "explain_from", "similar_songs"):
        return call
    seeds, *others = call.values
    names, kind = resolved(store, texts(seeds))
    values = [names[0] if isinstance(seeds, str) else names, *others]
    return MacroCall(call.macro, values, {**call.arguments, **kind})


def resolved(store: Store, names: Sequence[str]) -> tuple[list[str], dict[str, bool]]:
    """The seeds, with heard songs by their ids, and the argument that says what they are."""
    ids = {song_id: song_id for song_id in store.song_ids_among(names)}
    for is_strict in (True, False):
        if others := [n for n in names if not (n in ids or n.startswith(ARTIST_PREFIX))]:
            query = f"FROM {store.state.schema}.plain_song_ids({literal(others)}, {is_strict})"
            ids |= store.engine.rows(query)
    kind = "by_id" if ids.keys() >= set(names) else "by_artist"
    return [ids.get(name, name) for name in names], {kind: True}
