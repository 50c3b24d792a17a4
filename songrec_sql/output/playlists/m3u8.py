"""Extended M3U in UTF-8. It has no escapes, so what a player could misread is written otherwise."""

import re
from collections.abc import Iterable, Iterator

from songrec_sql.output.playlists.locations import is_relative, is_url, uri
from songrec_sql.output.playlists.tracks import Track
from songrec_sql.output.terminal import escape_controls, terminal_text

# A player that reads lines into a buffer would take the rest of a longer one as the next line.
_LONGEST_LABEL = 250
# Players search the whole text for some directives, and the whole line for attributes.
_DIRECTIVE_OR_ATTRIBUTE = re.compile(r"#(?=EXT)|=(?=[\"'])", re.IGNORECASE)
_BREAKS_A_LINE = re.compile(r"\n|#EXT|\s\Z", re.IGNORECASE)
# VLC reads every path as a URI, and mpv none. They agree on a file: URI.
_MEANS_MORE_IN_A_URI = re.compile(r"[#?%]")
# Not a comment, an option, a blank, a scheme, or the word by which VLC knows a QuickTime file.
_PLAIN_START = re.compile(r"\.\.?/|(?!RTSPtext)\w[^:]*\Z", re.IGNORECASE)


def lines(tracks: Iterable[Track]) -> Iterator[str]:
    yield "#EXTM3U\n"
    for track in tracks:
        assert track.location is not None
        seconds = -1 if track.duration is None else max(1, round(track.duration))
        yield f"#EXTINF:{seconds},{_label(track)}\n{_entry(track.location)}\n"


def _label(track: Track) -> str:
    """Without a title it is empty, and the player shows the file's own."""
    text = " - ".join(filter(None, [track.artist, track.title])) if track.title else ""
    text = " ".join(escape_controls(text, lambda _: " ").split())
    return _DIRECTIVE_OR_ATTRIBUTE.sub(r"\g<0> ", text)[:_LONGEST_LABEL]


def _entry(location: str) -> str:
    """A path as it is, which most players read, wherever that is safe."""
    if is_url(location) or _BREAKS_A_LINE.search(location) or terminal_text(location) != location:
        entry = re.sub("(?i)#(?=EXT)", "%23", uri(location))
    elif not is_relative(location) and _MEANS_MORE_IN_A_URI.search(location):
        entry = uri(location)
    else:
        entry = location
    return f"./{entry}" if is_relative(entry) and not _PLAIN_START.match(entry) else entry
