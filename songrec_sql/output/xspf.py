"""Playlists in the XML Shareable Playlist Format, version 1."""

import re
from collections.abc import Iterator
from html import escape
from urllib.parse import quote

from songrec_sql.errors import OptionError
from songrec_sql.output.result import Result
from songrec_sql.output.terminal import escape_controls

_REQUIRED = ("song_id", "title", "artist")
# The element for each column, in the order that the XSPF schema demands.
_ELEMENTS = {
    "song_id": "identifier",
    "title": "title",
    "artist": "creator",
    "why": "annotation",
    "release": "album",
}
_START = """<?xml version="1.0" encoding="UTF-8"?>
<playlist version="1" xmlns="http://xspf.org/ns/0/">
  <title>songrec</title>
  <trackList>
"""
_END = "  </trackList>\n</playlist>\n"
# XML cannot hold these, even as character references.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def chunks(result: Result) -> Iterator[str]:
    """The playlist's text, a batch of tracks at a time."""
    if missing := [name for name in _REQUIRED if name not in result.columns]:
        raise OptionError(
            f"A playlist needs the columns {', '.join(_REQUIRED)}, and this result has no "
            f"{' or '.join(missing)}. Choose another --format."
        )
    names = [name for name in _ELEMENTS if name in result.columns]
    # A player has nothing to show for a track without a title.
    texts = {name: f"{name}::VARCHAR" for name in names}
    values = ", ".join({**texts, "title": "coalesce(title::VARCHAR, song_id::VARCHAR)"}.values())
    batches = result.then(f"SELECT {values}").batches()
    yield _START
    for batch in batches:
        yield "".join(
            f"    <track>\n{''.join(map(_element, names, row))}    </track>\n" for row in batch
        )
    yield _END


def _element(column: str, value: str | None) -> str:
    if not value:
        return ""
    if column == "song_id":
        value = f"urn:songrec:song:{quote(value, safe='')}"  # An identifier must be a URI.
    text = escape(_NOT_XML.sub("", value), quote=False)
    text = escape_controls(text, lambda control: f"&#{ord(control)};")
    return f"      <{_ELEMENTS[column]}>{text}</{_ELEMENTS[column]}>\n"
