"""One person's listening history, as Last.fm, Spotify and ListenBrainz export it."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs.columns import history_columns, known_names
from songrec_sql.inputs.delimited import DelimitedTable, read_layout
from songrec_sql.inputs.files import File, local_file, reading, refuse_binary
from songrec_sql.inputs.formats import JSON_START
from songrec_sql.inputs.lists import filled_lines, listed
from songrec_sql.inputs.options import Location, ReadOptions, Scratch, log
from songrec_sql.inputs.table import Columns

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Entry = tuple[str | None, str | None, str | None]
"""Artist and title, or else an unsplit line."""

_JSON_KEYS = (
    ("artistName", "trackName"),  # Spotify's account data
    ("master_metadata_album_artist_name", "master_metadata_track_name"),  # its extended history
    ("artist_name", "track_name"),  # ListenBrainz, inside track_metadata
    ("artist", "title"),
    ("artist", "track"),
)
_LASTFM_TIME = re.compile(r"\d\d \w{3} \d{4},? \d\d:\d\d")
_NOTHING: Entry = (None, None, None)


def stage_history(
    connection: DuckDBPyConnection, paths: Sequence[Location], encoding: str, scratch: Scratch
) -> None:
    """Makes the temporary table `staged_history(artist, title, line, play_count)`."""
    plays: Counter[Entry] = Counter()
    for path in paths:
        plays += _read(connection, path, encoding, scratch)
    rows = json.dumps([(*entry, count) for entry, count in plays.items()], ensure_ascii=False)
    # JSON can spell half of a surrogate pair, which is not text.
    connection.execute(render("staging/history", rows=rows.encode(errors="replace").decode()))


def _read(
    connection: DuckDBPyConnection, path: Location, encoding: str, scratch: Scratch
) -> Counter[Entry]:
    file = local_file(path, scratch)
    with reading(file.name), file.text(encoding) as stream:
        text = refuse_binary(file.name, stream.read(), encoding)
    plays: Counter[Entry]
    if JSON_START.match(text) or text.strip() == "[]":
        kind, plays = "JSON", Counter(map(_json_entry, _json_records(file.name, text)))
    elif found := _as_table(file, encoding, scratch):
        kind, plays = found[0].format, _table_plays(connection, *found)
    else:
        kind = '"artist - title" lines'
        lines = [line for _, line in filled_lines(text)]
        names = listed(lines, "song_id") if lines[:1] == ["song_id"] else lines
        plays = Counter((None, None, name) for name in names)
    left_out = plays.pop(_NOTHING, 0)
    if not plays:
        raise InputError(
            f"{file.name}: names no songs. --history takes a Last.fm CSV, Spotify's or "
            'ListenBrainz\'s JSON, or "artist - title" lines.'
        )
    log.info("%s: read as %s; plays: %d; songs: %d", file.name, kind, plays.total(), len(plays))
    if left_out:
        log.warning("%s: left out %d play(s) with no song, such as podcasts", file.name, left_out)
    return plays


def _entry(artist: object, title: object) -> Entry:
    artist, title = (
        str(value).strip() if isinstance(value, str | int) else "" for value in (artist, title)
    )
    if not title or (artist, title) == ("Unknown Artist", "Unknown Track"):
        return _NOTHING
    return (artist, title, None) if artist else (None, None, title)


def _json_records(name: str, text: str) -> Iterator[object]:
    """The items of an array, of JSON Lines, or of several arrays one after another."""
    decoder, filled, at = json.JSONDecoder(), re.compile(r"[^\s\x1a]"), 0
    while start := filled.search(text, at):
        try:
            value, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", 1)
            raise InputError(
                f"{name}, line {line}: not valid JSON ({getattr(error, 'msg', error)}). "
                "Fix it, or export the history again."
            ) from None
        if isinstance(value, dict) and isinstance(payload := value.get("payload"), dict):
            value = payload.get("listens")  # ListenBrainz's API
        yield from value if isinstance(value, list) else [value]


def _json_entry(record: object) -> Entry:
    if isinstance(record, dict):
        record = record.get("track_metadata", record)
    if isinstance(record, dict):
        for artist, title in _JSON_KEYS:
            if title in record:
                return _entry(record.get(artist), record[title])
    return _NOTHING


def _as_table(file: File, encoding: str, scratch: Scratch) -> tuple[DelimitedTable, Columns] | None:
    layout = read_layout(file, encoding, known_names(ReadOptions()))
    if layout is None or layout.dialect.separator == " ":
        return None
    table = DelimitedTable(file, layout, encoding, scratch)
    if layout.width == 4 and not layout.header and _LASTFM_TIME.match(layout.sample[-1][3]):
        return table, {"artist": 0, "title": 2, "plays": None}  # artist, album, track, time
    columns = history_columns(table)
    return (table, columns) if columns else None


def _table_plays(
    connection: DuckDBPyConnection, table: DelimitedTable, columns: Columns
) -> Counter[Entry]:
    table.prepare(connection, thorough=True)
    if table.malformed.count:
        line, cause = table.malformed.examples[0]
        raise InputError(f"{table.name}, line {line}: {cause}. Fix or remove the line.")
    query = render("staging/history_plays", scan=table.scan(connection, columns))
    plays: Counter[Entry] = Counter()
    for artist, title, count in connection.execute(query).fetchall():
        plays[_entry(artist, title)] += count
    return +plays
