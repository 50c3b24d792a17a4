"""The column names and the layouts that are read with no flags."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Ranks = Sequence[str]
"""Normal names, in ranks: a name of an earlier rank wins, and two of one rank are ambiguous."""

NAMES: dict[str, Ranks] = {
    "user_id": ("userid", "user uid username listener listenerid"),
    "song_id": ("songid", "song sid item itemid track trackid"),
    "plays": ("playcount playcounts listencount plays listens weight scrobbles", "count"),
    "title": (
        "title",
        "songtitle",
        "tracktitle",
        "songname",
        "trackname",
        "recordingname",
        "trackmetadatatrackname",
    ),
    "artist": ("artistname", "artist", "artistnames", "artists", "trackmetadataartistname"),
    "release": ("release", "releasename", "album", "albumname", "trackmetadatareleasename"),
    "year": ("year", "releaseyear", "releasedate"),
    "time": ("playedat listenedat", "uts timestamp ts", "datetime utctime endtime", "time", "date"),
    "session": ("sessionid", "session", "playlistid", "playlist playlistname"),
    "position": ("position", "pos sessionposition"),
    "seconds": ("secondsplayed playedseconds playseconds playduration",),
    "milliseconds": ("msplayed playedms playdurationms playdurationmilliseconds",),
    "skipped": ("skipped isskipped skip",),
    "event": ("eventtype", "event", "action"),
    "rating": ("rating",),
}
LOOSE_TITLE: Ranks = ("track", "song", "name")
"""These are the title where there is an artist and no better title."""

# What a player needs, best first. A song takes its value from the first column that has one.
LOCATIONS = (
    "location path filepath fullpath filelocation file filename songpath trackpath audiopath "
    "spotifytrackuri trackuri spotifyuri uri streamurl audiourl trackurl songurl spotifyurl "
    "youtubeurl url titleurl trackmetadataadditionalinfospotifyid "
    "trackmetadataadditionalinfooriginurl"
)
MUSICBRAINZ_IDS = (
    "musicbrainzid musicbrainzrecordingid mbzrecordingid recordingmbid trackmbid songmbid "
    "musicbrainztrackid mbtrackid mbid trackmetadataadditionalinforecordingmbid "
    "trackmetadatambidmappingrecordingmbid"
)
SECONDS = (
    "duration durationseconds durationsecs durationsec durations trackduration songduration "
    "tracklength tracklengthseconds songlength length lengthseconds "
    "trackmetadataadditionalinfoduration"
)
MILLISECONDS = (
    "durationms durationmillis durationmilliseconds trackdurationms lengthms milliseconds "
    "mediadurationinmilliseconds trackmetadataadditionalinfodurationms"
)
MISSING = "missing ismissing"

# What the cells of a column with no name must mostly be.
NUMBER = r"[-+]?\d+([.,]\d*)?"
SPELLED_DATE = r"(\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d? [A-Za-z]{3} \d{4})\b.*"
TIME = rf"\d{{9,13}}(\.\d*)?|\d{{4}}[-/.]\d\d?[-/.]\d\d?(\D.*)?|{SPELLED_DATE}"


@dataclass(frozen=True)
class Layout:
    """A row of layouts.toml, which says what each field means."""

    name: str
    marks: str = ""
    shape: Mapping[str, str] = field(default_factory=dict)
    widths: Sequence[int] = ()
    format: str = ""
    lists: Sequence[str] = ()
    columns: Mapping[str, str | int] = field(default_factory=dict)
    rewrite: Mapping[str, str] = field(default_factory=dict)
    media: Mapping[str, str | int] = field(default_factory=dict)
    time_format: str | None = None
    only_event: str | None = None
    is_export: bool = True
    is_playlist: bool = False
    gives_way: str | None = None

    @property
    def patterns(self) -> dict[int, str]:
        """The `shape`, spelled out."""
        named = {"NUMBER": NUMBER, "SPELLED_DATE": SPELLED_DATE, "TIME": TIME}
        return {int(at): pattern.format(**named) for at, pattern in self.shape.items()}


_TABLE = tomllib.loads(Path(__file__).with_name("layouts.toml").read_text(encoding="utf-8"))
LAYOUTS = [Layout(**row) for row in _TABLE["layout"]]
LINES = Layout('"artist - title" lines', columns={"line": 0})
USUAL = Layout("", is_export=False)
