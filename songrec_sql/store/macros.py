"""The views and macros that a store carries, written for its state."""

from __future__ import annotations

import zlib
from typing import TYPE_CHECKING

from songrec_sql.db.templates import SQL_ROOT, identifier, literal
from songrec_sql.store import own

if TYPE_CHECKING:
    from songrec_sql.store.store import Store

PUBLIC_MACROS = {
    "recommend": "recommend(user, n := 10): the best unheard songs for a user.",
    "recommend_from": "recommend_from([song, ...], n := 10): the best songs for these heard songs.",
    "recommend_all": "recommend_all(n := 10): recommend, for all users or a list of user_ids.",
    "next_songs": "next_songs([song, ...], n := 10): what to play after these, or after a user's.",
    "radio": "radio([song, ...], n := 30): a playlist that stays near these songs, or a user's.",
    "similar_songs": "similar_songs(song, n := 10): the songs most similar to one.",
    "similar_artists": "similar_artists(name, n := 10): the artists most similar to one.",
    "explain": "explain(user, song): each heard song's share of the song's score.",
    "explain_from": "explain_from([song, ...], song): each seed's share of the song's score.",
    "search": "search(text, n := 10): songs by words of their artist and title.",
    "history": "history(user): the songs a user has heard.",
    "popular": "popular(n := 10): the songs with the most listeners.",
    "match_history": "match_history(table name): an exported history matched to song ids.",
    "stats": "stats(user): the size of the user's similarity matrix.",
    "info": "info(): what the store holds.",
}
FORMAT_3_VIEWS = ("events", "followers", "song_metadata")
VIEWS = ("api/views", *(f"api/{name}" for name in FORMAT_3_VIEWS), "method/views")
SCALAR_MACROS = (
    "names/fold",
    *(f"scoring/{n}" for n in ("duration", "moment", "path", "unplanned")),
)
# Up to here, counting every pair is quicker than planning a shortcut.
MOST_LISTENS, MOST_TYPICAL_PAIRS, MOST_PAIRS_OF_ONE_HISTORY = 2_000_000, 1_000_000, 4_000_000


def private_macros() -> dict[str, str]:
    """Each one's template, by name. The scalar ones come first, since the others call them."""
    files = [*SQL_ROOT.glob("names/*.sql"), *SQL_ROOT.glob("scoring/**/*.sql")]
    templates = [
        file.relative_to(SQL_ROOT).with_suffix("").as_posix()
        for file in sorted(files, key=lambda file: file.stem)
        if file.stem not in ("spellings", "parameters")
    ]
    return {template.rpartition("/")[2]: template for template in (*SCALAR_MACROS, *templates)}


def definitions(store: Store) -> dict[str, str]:
    """Each macro's statement, by name, in an order in which they can be made."""
    templates = private_macros() | {name: f"api/{name}" for name in PUBLIC_MACROS}
    facts = {
        "is_small": _is_small(store),
        "deep_depth": _deep_depth(store),
        "has_order": store.has_order(),
        "has_times": bool(store.run("store/has_times")),
    }
    return {name: store.render(path, **facts) for name, path in templates.items()}


def define(store: Store) -> None:
    """Puts this release's SQL in memory, in front of that of a store that is only read."""
    if store.state.format < 3:
        store.run("store/format_3")
        for name in FORMAT_3_VIEWS:
            if not store.run("store/named", name=name):
                store.run(f"api/{name}")
    for statement in definitions(store).values():
        store.engine.rows(statement)


def save(store: Store) -> dict[str, int]:
    """Writes the SQL that is not yet as the store needs it, and returns a digest of each part."""
    saved = store.state.sql_digests
    for (statement,) in [] if saved else store.run("store/drop_macros"):
        store.engine.rows(statement)
    statements = definitions(store) | {name: store.render(name) for name in VIEWS}
    for name, comment in PUBLIC_MACROS.items():
        marked = literal(comment + own.MARK)
        statements[name] += f"\nCOMMENT ON MACRO TABLE {identifier(name)} IS {marked};"
    digests = {name: zlib.crc32(statement.encode()) for name, statement in statements.items()}
    changed = [name for name in statements if digests[name] != saved.get(name)]
    views = "".join(statements[name] for name in VIEWS)
    if {*PUBLIC_MACROS, *VIEWS} & {*changed} and own.make_room(store, views, PUBLIC_MACROS):
        changed = list(statements)
    for name in changed:
        store.engine.rows(statements[name])
    return digests


def _deep_depth(store: Store) -> int:
    """How far down the index can bound today's sums. Some released indexes have no deep lists."""
    index = store.state.index
    if index is None or store.state.listens_since(index):
        return 0
    [(depth,)] = store.run("store/deep_depth")
    return int(depth)


def _is_small(store: Store) -> bool:
    if store.state.sizes.listens > MOST_LISTENS:
        return False
    [(typical, longest)] = store.run("store/workload")
    return bool(typical <= MOST_TYPICAL_PAIRS and longest <= MOST_PAIRS_OF_ONE_HISTORY)
