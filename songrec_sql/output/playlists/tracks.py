"""A result's rows as the tracks of a playlist, completed from the store."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from songrec_sql.errors import OptionError, some
from songrec_sql.output.destination import PLAYLIST_NEEDS, Destination
from songrec_sql.output.playlists.library import Library
from songrec_sql.output.playlists.locations import is_relative, rooted
from songrec_sql.output.result import Result

log = logging.getLogger("songrec_sql")

# A row needs any one of these.
_ENOUGH = {"location": ["location"], "name": ["title", "location", "musicbrainz_id"]}
_LONGEST_SECONDS = 10**9
_EXAMPLES = 5


class Track(NamedTuple):
    """Each field is also a column that a result may have."""

    song_id: str | None = None
    location: str | None = None
    title: str | None = None
    artist: str | None = None
    release: str | None = None
    musicbrainz_id: str | None = None
    why: str | None = None
    duration: float | None = None


def tracks_of(result: Result, destination: Destination, library: Library | None) -> Iterator[Track]:
    """Starts the query, and gives in order the rows that the format can play or name."""
    need = PLAYLIST_NEEDS[destination.format]
    enough = _ENOUGH[need]
    columns = {name.lower(): type for name, type in result.columns.items()}
    if not columns.keys() & {"song_id", *enough}:
        raise OptionError(
            f"This playlist needs one of the columns {', '.join(['song_id', *enough])}, and the "
            f"result has {some(list(result.columns))}. Name one with AS, or choose another format."
        )
    if need not in columns and not (library and library.playable(need)):
        enough = [*enough, "song_id"]
    values = ", ".join(_value(name, columns.get(name)) for name in Track._fields)
    batches = result.then(f"SELECT {values}").batches()
    rows = (row for batch in batches for row in _completed(batch, library))
    return _kept(rows, enough, destination.path_prefix)


def _value(column: str, type: str | None) -> str:
    if type is None:
        return "NULL"
    if column != "duration":
        return f"nullif({column}::VARCHAR, '')"
    seconds = "epoch(duration)" if type in ("INTERVAL", "TIME") else "duration::VARCHAR"
    seconds = f"TRY_CAST({seconds} AS DOUBLE)"
    return f"CASE WHEN {seconds} > 0 AND {seconds} < {_LONGEST_SECONDS} THEN {seconds} END"


def _completed(rows: list[Any], library: Library | None) -> Iterator[tuple[Track, bool]]:
    """Each row with its gaps filled, and whether it is the file that the library marks missing."""
    ids = {song_id for song_id, *_ in rows if song_id}
    songs = library.songs(ids) if library and ids else {}
    for row in rows:
        is_missing, *fields = songs.get(row[0], [False])
        known = Track(*fields)
        track = Track._make(own or stored for own, stored in zip(row, known, strict=True))
        yield track, is_missing and track.location == known.location


def _kept(
    rows: Iterable[tuple[Track, bool]], enough: list[str], prefix: str | None
) -> Iterator[Track]:
    left_out, examples, has_relative = 0, [], False
    for number, (track, is_missing) in enumerate(rows, 1):
        if is_missing or not any(getattr(track, name) for name in enough):
            left_out += 1
            if left_out <= _EXAMPLES:
                examples.append(track.title or track.song_id or f"row {number}")
        elif track.location:
            has_relative = has_relative or is_relative(track.location)
            yield track._replace(location=rooted(track.location, prefix))
        else:
            yield track._replace(title=track.title or track.song_id)
    if left_out:
        lack = "title or location" if "title" in enough else "location"
        log.warning(
            f"Left out rows that have no {lack}, or are marked missing ({left_out:,}), "
            f"such as {some(examples)}."
        )
    if has_relative and not prefix:
        log.info("Players look for relative paths beside the playlist. --path-prefix roots them.")
