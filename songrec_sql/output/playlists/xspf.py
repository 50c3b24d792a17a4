"""The XML Shareable Playlist Format, version 1, and JSPF, which is the same in JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from html import escape
from urllib.parse import quote

from songrec_sql.output.playlists.locations import uri
from songrec_sql.output.playlists.tracks import Track
from songrec_sql.output.terminal import escape_controls, terminal_json

_XML_START = """<?xml version="1.0" encoding="UTF-8"?>
<playlist version="1" xmlns="http://xspf.org/ns/0/">
  <title>songrec</title>
  <trackList>
"""
# ListenBrainz refuses a playlist that does not say whether it is public.
_PRIVATE = {"https://musicbrainz.org/doc/jspf#playlist": {"public": False}}
# XML cannot hold these, even as character references.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def xml_lines(tracks: Iterable[Track]) -> Iterator[str]:
    yield _XML_START
    for track in tracks:
        elements = "".join(
            f"      <{name}>{_xml_text(str(value))}</{name}>\n"
            for name, values in _elements(track).items()
            for value in (values if isinstance(values, list) else [values])
        )
        yield f"    <track>\n{elements}    </track>\n"
    yield "  </trackList>\n</playlist>\n"


def json_lines(tracks: Iterable[Track]) -> Iterator[str]:
    yield f'{{"playlist": {{"title": "songrec", "extension": {json.dumps(_PRIVATE)}, "track": ['
    for number, track in enumerate(tracks):
        text = terminal_json(json.dumps(_elements(track), ensure_ascii=False))
        yield f"{',' if number else ''}\n  {text}"
    yield "\n]}}\n"


def _elements(track: Track) -> dict[str, object]:
    """In the order that the XSPF schema demands. Those that may repeat are lists."""
    identifiers = []
    if recording := _UUID.search((track.musicbrainz_id or "").lower()):
        identifiers.append(f"https://musicbrainz.org/recording/{recording[0]}")
    if track.song_id:
        identifiers.append(f"urn:songrec:song:{quote(track.song_id, safe='')}")
    elements = {
        "location": track.location and [uri(track.location)],
        "identifier": identifiers,
        "title": track.title,
        "creator": track.artist,
        "annotation": track.why,
        "album": track.release,
        "duration": track.duration and round(1000 * track.duration),
    }
    return {name: value for name, value in elements.items() if value}


def _xml_text(text: str) -> str:
    text = escape(_NOT_XML.sub("", text), quote=False)
    return escape_controls(text, lambda control: f"&#{ord(control)};")
