"""Playlists, iTunes libraries and workbooks. A library reads each into JSON Lines or CSV."""

from __future__ import annotations

import csv
import json
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime
from typing import Any

from songrec_sql.errors import InputError
from songrec_sql.inputs.files import File, new_path
from songrec_sql.inputs.options import Scratch

Records = Iterator[dict[str, Any]]

_NOT_MUSIC = ("Podcast", "Movie", "TV Show", "Audiobook")


def _m3u(text: str) -> Records:
    name = None
    for line in filter(None, map(str.strip, text.split("\n"))):
        if about := re.fullmatch(r'#EXTINF:(?:"[^"]*"|[^,])*,(.*)', line):
            name = about[1]
        elif not line.startswith("#"):
            yield {"name": name or line, "location": line}
            name = None


def _xspf(text: str) -> Records:
    from xml.etree import ElementTree

    for track in ElementTree.fromstring(text.lstrip()).iterfind("{*}trackList/{*}track"):
        record: dict[str, Any] = {
            name: track.findtext(f"{{*}}{name}") for name in ("title", "creator", "album")
        }
        yield record | {"location": [track.findtext("{*}location")]}


def _jspf(text: str) -> Records:
    yield from json.loads(text)["playlist"].get("track", ())


def _itunes(text: str) -> Records:
    import plistlib

    for track in plistlib.loads(text.lstrip().encode())["Tracks"].values():
        if not any(map(track.get, _NOT_MUSIC)):
            record = {
                name: track.get(name) for name in ("Name", "Artist", "Album", "Year", "Location")
            }
            yield record | {
                "Play Count": track.get("Play Count", 0),
                "Milliseconds": track.get("Total Time"),
            }


# For each kind: how its text starts, and its records.
KINDS: dict[str, tuple[str, Callable[[str], Records]]] = {
    "M3U": (r"\s*#EXT(M3U|INF)", _m3u),
    "XSPF": (r"(?s)\s*<.{0,200}xspf\.org/ns", _xspf),
    "JSPF": (r'\s*\{\s*"playlist"\s*:\s*\{', _jspf),
    "iTunes' XML": (r"(?s)\s*<.{0,300}<plist", _itunes),
}


def kind_of(name: str, text: str) -> str | None:
    if name.lower().endswith((".m3u", ".m3u8")):  # It may be bare paths.
        return "M3U"
    return next((kind for kind, (start, _) in KINDS.items() if re.match(start, text)), None)


def records(name: str, kind: str, text: str) -> list[dict[str, Any]]:
    try:
        return list(KINDS[kind][1](text))
    except Exception as error:  # The parsers raise errors of many types.
        raise InputError(f"{name}: is not valid {kind} ({error}). Export it again.") from None


def song_names(name: str, kind: str, text: str) -> list[str]:
    """A playlist's songs, as "artist - title"."""
    parts = (
        map(song.get, ("creator", "title", "Artist", "Name", "name"))
        for song in records(name, kind, text)
    )
    return [found for each in parts if (found := " - ".join(map(str, filter(None, each))))]


def as_json_lines(file: File, kind: str, encoding: str, scratch: Scratch) -> File:
    with file.text(encoding) as text:
        lines = (json.dumps(record) + "\n" for record in records(file.name, kind, text.read()))
    (path := new_path(scratch)).write_text("".join(lines))
    return File(file.name, path)


def sheets(file: File, scratch: Scratch) -> list[File]:
    """An Excel workbook's sheets, as CSV."""
    import openpyxl

    found = []
    try:
        with (
            file.path.open("rb") as stream,
            warnings.catch_warnings(action="ignore"),  # About styles that it does not know.
            closing(openpyxl.load_workbook(stream, read_only=True, data_only=True)) as book,
        ):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some writers state too few rows.
                rows = [list(map(_cell, row)) for row in sheet.iter_rows(values_only=True)]
                width = max(map(len, rows), default=0)
                with (path := new_path(scratch)).open("w", encoding="utf-8", newline="") as copy:
                    csv.writer(copy).writerows(row + [""] * (width - len(row)) for row in rows)
                found.append(File(f"{file.name}/{sheet.title}", path, is_sheet=True))
    except OSError:
        raise
    except Exception as error:
        raise InputError(f"{file.name}: is a damaged workbook ({error}). Save it again.") from None
    return found


def _cell(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value.isoformat(" ") if isinstance(value, datetime) else value
