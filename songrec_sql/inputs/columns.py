"""Decides which column of an input is which, and refuses to guess."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from songrec_sql.errors import InputError
from songrec_sql.inputs.layout import is_number, normal_name
from songrec_sql.inputs.options import ReadOptions
from songrec_sql.inputs.table import Columns, Table, shown

# Normal names, in ranks: a name of an earlier rank wins, and two of one rank are ambiguous.
Ranks = Sequence[str]
USER: Ranks = ("userid", "user uid username listener listenerid")
SONG: Ranks = ("songid", "song sid item itemid track trackid artistid")
PLAYS: Ranks = ("playcount playcounts listencount plays listens weight scrobbles", "count")
DETAILS: dict[str, Ranks] = {
    "title": ("title", "songtitle", "tracktitle", "songname", "trackname"),
    "artist": ("artistname", "artist", "artistnames"),
    "release": ("release", "releasename", "album", "albumname"),
    "year": ("year", "releaseyear", "releasedate"),
}
_TRACK_KEY: Ranks = ("id", "trackid", "itemid", "sid", "artistid", "item", "song")
_TRACK_TITLE: Ranks = (*DETAILS["title"], "name", "song", "track")
_HISTORY_TITLE: Ranks = (*DETAILS["title"], "track", "song", "name")
_UNIQUE_TRACKS = {
    "track_id": 0,
    "song_id": 1,
    "artist": 2,
    "title": 3,
    "release": None,
    "year": None,
}

# 1973 as a Unix time, and far more plays than fit in a life.
_LEAST_TIME = 100_000_000
_DATE = re.compile(r"\s*\d{1,4}([-/.])\d{1,2}\1\d{1,4}\b")
_FLAGS = {"user_id": "--user-column", "song_id": "--song-column", "plays": "--plays-column"}
_ARGUMENTS = {"user_id": "user=", "song_id": "song=", "plays": "plays="}


def known_names(options: ReadOptions) -> set[str]:
    """The normal names that mark a line as a header."""
    usual = (USER, SONG, PLAYS, _TRACK_KEY, _TRACK_TITLE, *DETAILS.values())
    given = map(normal_name, map(str, _given(options).values()))
    return {name for ranks in usual for rank in ranks for name in rank.split()} | {
        name for name in given if name and not name.isdigit()
    }


def listen_columns(table: Table, options: ReadOptions) -> Columns:
    """The positions of `user_id`, `song_id` and `plays`; a log has no `plays`.

    If an `artist` is among them, the song is "artist - title".
    """
    found = {role: _find(table, role, column) for role, column in _given(options).items()}
    if len(set(found.values())) < len(found):
        raise _unclear(table, "one column is named twice", *found)
    if table.header is None:
        return _by_position(table, found)
    for role, ranks in (("user_id", USER), ("song_id", SONG), ("plays", PLAYS)):
        if role not in found:
            matches = _best(table, ranks, taken=list(found.values()))
            if len(matches) > 1:
                rivals = " or ".join(label(table, position) for position in matches)
                raise _unclear(table, f"the {role.removesuffix('_id')} could be {rivals}", role)
            if matches:
                found[role] = matches[0]
    if missing := [role for role in ("user_id", "song_id") if role not in found]:
        roles = " or the ".join(role.removesuffix("_id") for role in missing)
        also = ["plays"] if len(missing) == 2 and "plays" not in found else []
        raise _unclear(table, f"no column has a usual name for the {roles}", *missing, *also)
    columns = {role: found.get(role) for role in _FLAGS}
    # Beside an artist and no title, a `song` or `track` is the title, which artists can share.
    is_named = normal_name(table.header[found["song_id"]]) in ("song", "track")
    artist = _first(table, DETAILS["artist"], list(found.values()))
    has_no_title = _first(table, DETAILS["title"]) is None
    if is_named and has_no_title and artist is not None and options.get("song_column") is None:
        return {**columns, "artist": artist}
    return columns


def listen_details(table: Table, listens: Columns) -> Columns | None:
    """The columns of a listens file that name its songs, if it has a title or an artist."""
    taken = [listens["user_id"], listens["plays"]]
    details = {role: _first(table, ranks, taken) for role, ranks in DETAILS.items()}
    if "artist" in listens:
        details["title"] = listens["song_id"]
    if details["title"] is None and details["artist"] is None:
        return None
    return {"song_id": listens["song_id"], "track_id": _first(table, ["trackid"]), **details}


def track_columns(table: Table, options: ReadOptions, listens_key: str | None) -> Columns:
    """The columns of a metadata file. `listens_key` is what the listens call their song column."""
    if table.header is None:
        rows = table.sample
        is_msd = "<SEP>" in table.format or all(row[0].startswith("TR") for row in rows)
        if rows and len(rows[0]) == 4 and is_msd:
            return _UNIQUE_TRACKS
        raise InputError(
            f"{table.name}: has no header, so its columns are unclear: {_listing(table)}. "
            "Add a first line that names them, such as song_id, title, artist, release, year."
        )
    # The listens' `song` or `track` holds ids, but beside an `id` here it would hold titles.
    shared = [key for key in [normal_name(listens_key or "")] if key.endswith("id")]
    given = normal_name(str(options.get("song_column") or ""))
    key = _first(table, [given, "songid", *shared, *_TRACK_KEY, normal_name(listens_key or "")])
    details = {role: _first(table, ranks) for role, ranks in DETAILS.items()}
    if details["title"] is None:
        details["title"] = _first(table, _TRACK_TITLE, taken=[key])
    if key is None or all(position is None for position in details.values()):
        needed = "a song_id or id column" if key is None else "a title, name or artist column"
        raise InputError(
            f"{table.name}: metadata needs {needed}, but the columns are {_listing(table)}. "
            "Rename the column."
        )
    return {"song_id": key, "track_id": _first(table, ["trackid"]), **details}


def history_columns(table: Table) -> Columns | None:
    """The artist, title and count of a table of one person's plays, if it has the first two."""
    artist, title = _first(table, DETAILS["artist"]), _first(table, _HISTORY_TITLE)
    if artist is None or title is None:
        return None
    return {"artist": artist, "title": title, "plays": _first(table, PLAYS)}


def label(table: Table, position: int) -> str:
    return shown(table.header[position]) if table.header else f"column {position + 1}"


def describe(table: Table, columns: Columns) -> str:
    """How the input is read, in one line."""
    roles = [
        f"{role.replace('_', ' ')} from {label(table, position)}"
        for role, position in columns.items()
        if position is not None
    ]
    return f"{table.name}: read as {table.format}; {', '.join(roles)}"


def _given(options: ReadOptions) -> dict[str, str]:
    given = (options.get("user_column"), options.get("song_column"), options.get("plays_column"))
    return {role: str(name) for role, name in zip(_FLAGS, given, strict=True) if name is not None}


def _width(table: Table) -> int:
    return len(table.header or next(iter(table.sample), ()))


def _best(table: Table, ranks: Ranks, taken: Sequence[int | None] = ()) -> list[int]:
    names = {at: normal_name(name) for at, name in enumerate(table.header or ()) if at not in taken}
    by_rank = ([at for at, name in names.items() if name in rank.split()] for rank in ranks)
    return next(filter(None, by_rank), [])


def _first(table: Table, ranks: Ranks, taken: Sequence[int | None] = ()) -> int | None:
    return next(iter(_best(table, ranks, taken)), None)


def _find(table: Table, role: str, column: str) -> int:
    """The position of a column that the user gave by name or by number."""
    exact = [at for at, name in enumerate(table.header or ()) if name == column]
    matches = exact or _best(table, [normal_name(column)])
    if len(matches) == 1:
        return matches[0]
    if not matches and column.isdecimal() and 1 <= int(column) <= _width(table):
        return int(column) - 1
    count = "several columns are" if matches else "no column is"
    raise _unclear(table, f"{count} called {shown(column)}", role)


def _by_position(table: Table, found: dict[str, int]) -> Columns:
    """With no header, the columns are the user, the song and perhaps a count, in that order."""
    filled = list(range(_width(table)))
    firsts = [row[0] for row in table.sample]
    is_index = len(firsts) > 1 and firsts == list(map(str, range(len(firsts))))
    if len(filled) == 4 and (is_index or not any(firsts)):
        filled.remove(0)  # A pandas index, or a spreadsheet's empty margin.
    free = [at for at in filled if at not in found.values()]
    missing = [role for role in ("user_id", "song_id") if role not in found]
    if len(free) < len(missing):
        raise InputError(
            f"{table.name}: expected a user and a song on each line, separated by a tab, comma, "
            f"semicolon, space or <SEP>, but found only {_listing(table)}."
        )
    if missing and len(filled) > 3:
        raise _unclear(table, f"there are {len(filled)} columns and no header", *_FLAGS)
    found = found | dict(zip(missing, free, strict=False))
    if "plays" not in found and len(filled) == 3 and (rest := free[len(missing) :]):
        is_text = not missing and not _mostly(table, rest[0], is_number)
        if not is_text and not _mostly(table, rest[0], _is_time):
            found["plays"] = rest[0]
    return {role: found.get(role) for role in _FLAGS}


def _mostly(table: Table, position: int, test: Callable[[str], bool]) -> bool:
    return 2 * sum(test(row[position]) for row in table.sample) > len(table.sample)


def _is_time(cell: str) -> bool:
    if is_number(cell):
        return float(cell.replace(",", ".")) >= _LEAST_TIME
    return _DATE.match(cell) is not None


def _listing(table: Table) -> str:
    cells = table.header or next(iter(table.sample), ())
    listing = ", ".join(f"{at} {shown(cell)}" for at, cell in enumerate(cells[:12], 1))
    return listing + (f" and {len(cells) - 12:,} more" if len(cells) > 12 else "")


def _unclear(table: Table, cause: str, *roles: str) -> InputError:
    flags = ", ".join((_FLAGS if table.paths else _ARGUMENTS)[role] for role in roles)
    message = f"{table.name}: {cause}. The columns are {_listing(table)}. "
    message += f"Choose by name or number with {flags}."
    if "user_id" in roles and _first(table, DETAILS["title"]) is not None:
        message += " If these are not listens but titles, pass the file with --metadata."
    if _width(table) > 30:
        message += " A matrix with a column for each song must first be reshaped to a row a listen."
    return InputError(message)
