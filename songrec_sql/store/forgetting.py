"""Removes users and songs from a store, and keeps them out."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from songrec_sql.db.templates import literal
from songrec_sql.errors import OptionError, StoreError, UnknownSongError, UnknownUserError, some
from songrec_sql.options.kinds import in_utc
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
    strangers, unheard = store.unknown("users", users), store.unknown("songs", songs)
    described = [song for (song,) in store.run("store/described_among", song_ids=unheard)]
    unheard = [song for song in unheard if song not in described]
    if set(strangers) == set(users) and set(unheard) == set(songs):
        if users:
            raise UnknownUserError(f"Unknown user: no listens in the data by {some(strangers)}.")
        raise UnknownSongError(f"Unknown song: no song has the id or name {some(unheard)}.")
    query = f"SELECT song_id FROM {store.state.schema}.find_songs({literal(list(songs))}, true)"
    found = store.engine.rows(f"{query} JOIN {store.state.schema}.catalogue USING (song_key)")
    song_ids = [song for (song,) in found] + described
    earlier = store.state
    # A remembered query may name the person.
    reading = {k: v for k, v in store.state.reading.items() if k != "query" or not _names(v, users)}
    with store.transaction():
        # The unknown ones too: their plays may still be on their way.
        store.run("store/forget", user_ids=list(users), song_ids=song_ids + unheard, moment=moment)
        if not store.run("store/sizes")[0][0]:
            raise StoreError("That would leave the store empty. Delete its file instead.")
        store.save(index=None, weights=None, followers=None, reading=reading)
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
