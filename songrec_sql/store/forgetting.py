"""Removes users and songs from a store, and keeps them out."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from songrec_sql.errors import OptionError, StoreError, UnknownSongError, UnknownUserError, some
from songrec_sql.options.kinds import in_utc
from songrec_sql.store.saving import save
from songrec_sql.store.state import State
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")


def forget(
    store: Store,
    users: Sequence[str],
    songs: Sequence[str],
    as_of: datetime | str | None,
    rebuild: Callable[[State], None],
) -> None:
    """Removes them, and has all that their listens went into rebuilt, as in the earlier state."""
    moment = _moment(as_of)
    # A song with no listener goes only by its id.
    found = [row for row in store.songs_named(songs) if row[2] or row[0] == row[1]]
    song_ids, strangers = sorted({row[1] for row in found}), store.unknown_users(users)
    unheard = sorted(set(songs).difference(row[0] for row in found))
    if set(strangers) == set(users) and set(unheard) == set(songs):
        if users:
            raise UnknownUserError(f"Unknown user: no listens in the data by {some(strangers)}.")
        raise UnknownSongError(f"Unknown song: no song has the id or name {some(unheard)}.")
    earlier = store.state
    # A remembered query may name the person.
    reading = {k: v for k, v in store.state.reading.items() if k != "query" or not _names(v, users)}
    with store.transaction():
        # The unknown ones too: their plays may still be on their way.
        store.run("store/forget", user_ids=list(users), song_ids=song_ids + unheard, moment=moment)
        if not store.engine.rows(f"FROM {store.state.schema}.users LIMIT 1"):
            raise StoreError("That would leave the store empty. Delete its file instead.")
        save(store, index=None, weights=None, followers=None, reading=reading)
    rebuild(earlier)
    if strangers or unheard:
        log.warning(f"Not in the data, but kept out from now on: {some(strangers + unheard)}.")
    gone = [user for user in users if user not in strangers] + song_ids
    log.info(f"Forgot {some(gone)}. {store.state.sizes}")
    if own_tables := [name for (name,) in store.run("store/own_tables")]:
        log.warning(
            "Your own tables were copied unchanged, and may still hold what was forgotten: "
            + ", ".join(own_tables)
        )


def _moment(as_of: datetime | str | None) -> str:
    """In UTC, as SQL reads a timestamp."""
    if (moment := in_utc(str(as_of or datetime.now(UTC)))) is None:
        raise OptionError(f"--as-of must be a time like 2026-05-31T14:00, not {as_of!r}.")
    return str(moment)


def _names(query: str, users: Sequence[str]) -> bool:
    return any(user in query for user in users)
