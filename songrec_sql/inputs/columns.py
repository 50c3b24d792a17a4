"""Decides which column of an input is which, and refuses to guess."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from songrec_sql.errors import InputError, OptionError
from songrec_sql.inputs.known import LAYOUTS, LOOSE_TITLE, NAMES, NUMBER, TIME, USUAL, Layout, Ranks
from songrec_sql.inputs.layout import normal_name
from songrec_sql.inputs.options import ReadOptions
from songrec_sql.inputs.table import Columns, Table, is_nested, shown

DETAILS = ("title", "artist", "release", "year")
_TRACK_KEY: Ranks = ("id", "trackid", "itemid", "sid", "artistid", "item", "song")
_UNIQUE_TRACKS = {"track_id": 0, "song_id": 1, "artist": 2, "title": 3}
_CHOSEN = (
    "user_id",
    "song_id",
    "plays",
    "artist",
    "title",
    "time",
    "session",
    "seconds",
    "milliseconds",
)
# RecBole writes a column's type after its name.
_TYPES = ("token", "token_seq", "float")

_OF_A_TIME = r"time|date|when|stamp|(played|listened|created|started|ended)(at|on)?$"
_CLOCK = r"\d\d?:\d\d(:[\d.]+)?( [AP]M)?"
_OF_A_LENGTH = (
    r"^listened$|(?=.*(play|listen|stream|watch|heard))(?=.*(time|duration|sec|millis|^ms|ms$))"
)
_WORTH_HAVING = (
    (["time"], "times", _OF_A_TIME, TIME),
    (["seconds", "milliseconds"], "lengths played", _OF_A_LENGTH, r"\d{1,8}([.,:]\d*)*"),
)

Found = dict[str, int | None]


def known_names(options: ReadOptions) -> set[str]:
    """The normal names that mark a line as a header."""
    usual = [*_TRACK_KEY, *LOOSE_TITLE, *(layout.marks for layout in LAYOUTS if not layout.lists)]
    usual += [rank for ranks in NAMES.values() for rank in ranks]
    names = {name for rank in usual for name in rank.split()}
    typed = {name + normal_name(type) for name in names for type in _TYPES}
    given = map(normal_name, _given(options).values())
    return names | typed | {name for name in given if name and not name.isdigit()}


def listen_columns(table: Table, options: ReadOptions, *, history: bool) -> tuple[Layout, Columns]:
    """The layout, and the position of each role that the input has.

    With no `song_id` the song is "artist - title". With no `user_id` it is one person's listens.
    """
    given: Found = {role: _find(table, role, name) for role, name in _given(options).items()}
    ids = [given[role] for role in ("user_id", "song_id", "plays", "time") if role in given]
    if len(set(ids)) < len(ids):
        raise _unclear(table, "one column is named twice", *given)
    layout = next((layout for layout in LAYOUTS if _fits(table, layout, given)), USUAL)
    found = {role: place(table, column) for role, column in layout.columns.items()} | given
    if len(lengths := {"seconds", "milliseconds"} & given.keys()) == 2:
        raise OptionError("Give --seconds-column or --milliseconds-column, not both.")
    if lengths:
        found |= dict.fromkeys({"seconds", "milliseconds"} - lengths)
    if table.header is not None:
        found = _by_name(table, found, history=history)
    elif layout is USUAL:
        found = _by_position(table, found, history=history)
    columns = {role: at for role, at in found.items() if at is not None}
    if "user_id" not in columns and "session" in columns:
        columns["user_id"] = columns["session"]
    is_understood = len(set(columns.values())) == _width(table)
    has_song = not {"song_id", "title", "line"}.isdisjoint(columns)
    if not (has_song or history) and is_understood and columns.keys() >= {"artist", "plays"}:
        columns["song_id"], has_song = columns["artist"], True  # Plays counted by artist.
    if history and not has_song:
        raise _unclear(table, "it is unclear which column has the songs", "artist", "title")
    # A column that is not understood could hold the users, unless this looks like an export.
    is_named = "artist" in columns and "title" in columns
    is_one_person = history or layout.is_export or is_named or is_understood
    missing = ["user_id"] * ("user_id" not in columns and not is_one_person)
    if missing := missing + ["song_id"] * (not has_song):
        roles = " or the ".join(role.removesuffix("_id") for role in missing)
        also = ["plays"] if len(missing) == 2 and "plays" not in columns else []
        raise _unclear(table, f"no column has a usual name for the {roles}", *missing, *also)
    return layout, columns


def track_columns(table: Table, options: ReadOptions, listens_key: str | None) -> Columns:
    """The columns of a metadata file. `listens_key` is what the listens call their song column."""
    if table.header is None:
        rows = table.sample
        is_msd = "<SEP>" in table.format or all(row[0].startswith("TR") for row in rows)
        if rows and len(rows[0]) == 4 and is_msd:
            return dict.fromkeys(DETAILS) | _UNIQUE_TRACKS
        raise InputError(
            f"{table.name}: has no header, so its columns are unclear. "
            "Add a first line that names them, such as song_id, title, artist, release, year."
        )
    # The listens' `song` or `track` holds ids, but beside an `id` here it would hold titles.
    shared = [key for key in [_name(listens_key or "")] if key.endswith("id")]
    given = {role: [_name(name)] for role, name in _given(options).items()}
    keys = [*given.get("song_id", ()), "songid", *shared, *_TRACK_KEY, _name(listens_key or "")]
    key = _first(table, keys)
    lists = [at for at in range(len(table.header)) if is_nested(table.type_of(at))]
    details = {role: _first(table, [*given.get(role, ()), *NAMES[role]], lists) for role in DETAILS}
    if details["title"] is None:
        details["title"] = _first(table, ("name", "song", "track"), taken=[key, *lists])
    # With no names, it could be listens, or any other file of a zip.
    has_no_names = all(position is None for position in details.values())
    if key is not None and has_no_names and (users := positions(table, NAMES["user_id"])):
        raise InputError(
            f"{table.name}: looks like listens, as it has the column {label(table, users[0])} and "
            "no title, artist, release or year. If it is metadata, remove that column."
        )
    if key is None or (has_no_names and (table.is_member or len(table.header) == 1)):
        needed = "a song_id or id column" if key is None else "a title, name or artist column"
        raise InputError(
            f"{table.name}: metadata needs {needed}, but the columns are {_listing(table)}. "
            "Rename the column."
        )
    return {"song_id": key, "track_id": track_id_column(table), **details}


def track_id_column(table: Table) -> int | None:
    return _first(table, ["trackid"])


def positions(table: Table, ranks: Ranks) -> list[int]:
    """The columns that have any of these normal names, in the order of the names."""
    names = [_name(name) for name in table.header or ()]
    wanted = " ".join(ranks).split()
    return [at for each in wanted for at, name in enumerate(names) if name == each]


def label(table: Table, position: int) -> str:
    return shown(table.header[position]) if table.header else f"column {position + 1}"


def describe(table: Table, columns: Columns, layout: Layout = USUAL) -> str:
    """How the input is read, in one line."""
    roles = [
        f"{role.replace('_', ' ')} from {label(table, position)}"
        for role, position in columns.items()
        if position is not None
    ]
    known = f" ({layout.name})" if layout.name else ""
    return f"{table.name}: read as {table.format}{known}; {', '.join(roles)}"


def mostly(table: Table, position: int, pattern: str) -> bool:
    """Whether most of the column's first values fit the pattern. Empty cells do not vote."""
    cells = [cell for row in table.sample if (cell := row[position].strip())]
    return 2 * sum(bool(re.fullmatch(pattern, cell)) for cell in cells) > len(cells)


def unused(table: Table, columns: Columns) -> Iterator[tuple[int, str, str]]:
    """Columns that look like a role that none has: the position, what it holds, and the flag."""
    for roles, holding, names, cells in _WORTH_HAVING:
        flags = " or ".join(f"--{role}-column" for role in roles)
        for at, name in enumerate(table.header or () if columns.keys().isdisjoint(roles) else ()):
            is_like = re.search(names, _name(name)) and mostly(table, at, cells)
            if is_like and at not in columns.values():
                yield at, holding, flags


def _given(options: ReadOptions) -> dict[str, str]:
    given = {role: options.get(f"{role.removesuffix('_id')}_column") for role in _CHOSEN}
    return {role: str(name) for role, name in given.items() if name is not None}


def _width(table: Table) -> int:
    return len(table.header or next(iter(table.sample), ()))


def _name(column: str) -> str:
    name, _, type = column.rpartition(":")
    return normal_name(name if name and type in _TYPES else column)


def _best(table: Table, ranks: Ranks, taken: Sequence[int | None] = ()) -> list[int]:
    names = {at: _name(name) for at, name in enumerate(table.header or ()) if at not in taken}
    by_rank = ([at for at, name in names.items() if name in rank.split()] for rank in ranks)
    return next(filter(None, by_rank), [])


def _first(table: Table, ranks: Ranks, taken: Sequence[int | None] = ()) -> int | None:
    return next(iter(_best(table, ranks, taken)), None)


def place(table: Table, column: str | int) -> int | None:
    """The position of a column that a layout names."""
    return _first(table, [column]) if isinstance(column, str) else column


def _find(table: Table, role: str, column: str) -> int:
    """The position of a column that the user gave by name or by number."""
    exact = [at for at, name in enumerate(table.header or ()) if name == column]
    matches = exact or _best(table, [_name(column)])
    if len(matches) == 1:
        return matches[0]
    if not matches and column.isdecimal() and 1 <= int(column) <= _width(table):
        return int(column) - 1
    count = "several columns are" if matches else "no column is"
    raise _unclear(table, f"{count} called {shown(column)}", role)


def _fits(table: Table, layout: Layout, given: Found) -> bool:
    is_as_wide = not layout.widths or _width(table) in layout.widths
    if not (is_as_wide and re.search(layout.format, table.format)):
        return False
    if table.header is not None:
        return bool(layout.marks) and set(layout.marks.split()) <= set(map(_name, table.header))
    roles: dict[object, str] = {at: role for role, at in layout.columns.items()}
    return (
        bool(layout.shape)
        and all(mostly(table, at, pattern) for at, pattern in layout.patterns.items())
        # A flag that gives one of its columns another meaning shows it to be another layout.
        and all(
            roles.get(at, role) == role or (role, roles[at]) == ("song_id", "title")
            for role, at in given.items()
        )
    )


def _by_name(table: Table, found: Found, *, history: bool) -> Found:
    """Adds the roles that neither a flag nor the layout has settled."""
    found = dict(found)

    def fill(role: str, ranks: Ranks) -> None:
        if role in found:
            return
        # The song's id may be its title too, and a rating may serve as the count.
        shared = {"rating": "plays"}.get(role, "song_id" if role in DETAILS else "")
        matches = _best(table, ranks, [at for other, at in found.items() if other != shared])
        if len(matches) > 1 and role in ("song_id", "plays", *(() if history else ("user_id",))):
            rivals = " or ".join(label(table, position) for position in matches)
            raise _unclear(table, f"the {role.removesuffix('_id')} could be {rivals}", role)
        if matches:
            found[role] = matches[0]

    for role in ("user_id", *DETAILS):
        fill(role, NAMES[role])
    if found.get("artist") is not None and (loose := _best(table, LOOSE_TITLE, [*found.values()])):
        found.setdefault("title", loose[0])
    # Beside a title, `track` is the track's number as often as its id.
    is_track_number = found.get("title") is not None and "user_id" not in found
    fill("song_id", ("songid", "sid itemid trackid") if is_track_number else NAMES["song_id"])
    if found.get("title") is None:
        fill("song_id", ["artistid"])
    for role, ranks in NAMES.items():
        if role != "song_id":
            fill(role, ranks)
    time, date, clock = found.get("time"), _first(table, ["date day"]), _first(table, ["time"])
    if (
        clock is not None
        and date is not None
        and time in (date, clock)
        and mostly(table, clock, _CLOCK)
    ):
        found |= {"time": date, "clock": clock}
    # Beside a count, a rating of 0 means not rated.
    if found.get("plays") not in (None, found.get("rating")):
        found.pop("rating", None)
    return found


def _by_position(table: Table, found: Found, *, history: bool) -> Found:
    """With no header, the columns are the user, the song and perhaps a count, in that order."""
    if history or ("title" in found and "artist" in found):
        return found
    filled = list(range(_width(table)))
    firsts = [row[0] for row in table.sample]
    is_index = len(firsts) > 1 and firsts == list(map(str, range(len(firsts))))
    if len(filled) == 4 and (is_index or not any(firsts)):
        filled.remove(0)  # A pandas index, or a spreadsheet's empty margin.
    free = [at for at in filled if at not in found.values()]
    stand_ins = {"user_id": "session", "song_id": "title"}
    missing = [role for role, other in stand_ins.items() if not {role, other} & set(found)]
    if len(free) < len(missing):
        raise InputError(
            f"{table.name}: expected a user and a song on each line, separated by a tab, comma, "
            f"semicolon, space or <SEP>, but found only {len(filled)} column(s). See --delimiter."
        )
    if missing and len(filled) > 3:
        raise _unclear(table, f"there are {len(filled)} columns and no header", *_CHOSEN[:3])
    found = found | dict(zip(missing, free, strict=False))
    if "plays" not in found and len(filled) == 3 and (rest := free[len(missing) :]):
        if mostly(table, rest[0], TIME):
            found.setdefault("time", rest[0])
        elif missing or mostly(table, rest[0], NUMBER):
            found["plays"] = rest[0]
    return found


def _listing(table: Table) -> str:
    """The columns by name. Never a row, which may hold an address or other private data."""
    if not (names := table.header):
        return f"1 to {_width(table)}, with no names"
    listing = ", ".join(f"{at} {shown(name)}" for at, name in enumerate(names[:12], 1))
    return listing + (f" and {len(names) - 12:,} more" if len(names) > 12 else "")


def _unclear(table: Table, cause: str, *roles: str) -> InputError:
    words = [role.removesuffix("_id") for role in roles]
    arguments = (
        f"{word}=" if word in ("user", "song", "plays") else f"{word}_column=" for word in words
    )
    flags = ", ".join((f"--{word}-column" for word in words) if table.paths else arguments)
    message = f"{table.name}: {cause}. The columns are {_listing(table)}. "
    message += f"Choose by name or number with {flags}."
    if "user_id" in roles and _first(table, NAMES["title"]) is not None:
        message += " If these are not listens but titles, pass the file with --metadata."
    if _width(table) > 30:
        message += " A matrix with a column for each song must first be reshaped to a row a listen."
    return InputError(message)
