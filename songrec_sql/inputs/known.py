"""The column names and the layouts that are read with no flags."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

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
    """A layout with a header is known by its `marks`, and one without by its `shape`."""

    name: str
    columns: Mapping[str, str | int | None]
    """For each role, a normal name or a position from 0. NAMES finds the roles that are left."""
    marks: str = ""
    """The normal names that the header must have."""
    shape: Mapping[int, str] = field(default_factory=dict)
    widths: Sequence[int] = ()
    format: str = ""
    """A pattern that the description of the file's format must hold."""
    is_export: bool = True
    """Whether it is one person's plays, among which there may be podcasts and videos."""
    only_event: str | None = None
    noise: Mapping[str, str] = field(default_factory=dict)
    """For the title and the artist, a pattern that is no part of the name."""
    media: Mapping[str, int | None] = field(default_factory=dict)
    """Where the song's location, duration or musicbrainz_id is, if the names do not say."""


LAYOUTS = (
    Layout("Spotify's account data", {}, marks="endtime artistname trackname msplayed"),
    Layout(
        "Spotify's extended history",
        {
            "user_id": None,  # Only older exports have one.
            "title": "mastermetadatatrackname",
            "artist": "mastermetadataalbumartistname",
            "release": "mastermetadataalbumalbumname",
        },
        marks="mastermetadatatrackname",
    ),
    Layout("ListenBrainz", {}, marks="trackmetadatatrackname listenedat"),
    Layout(
        "Last.fm's JSON",
        {"title": "name", "artist": "artisttext", "release": "albumtext", "time": "dateuts"},
        marks="name artisttext",
        media={"location": None},  # Its `url` is a page about the song.
    ),
    Layout(
        "Apple Music's play activity",
        {"user_id": None, "title": "contentname", "time": "eventstarttimestamp"},
        marks="contentname artistname",
        only_event="PLAY_END",
    ),
    Layout(
        "Apple Music's play activity",
        {"user_id": None, "time": "eventstarttimestamp"},
        marks="songname playdurationmilliseconds",
        only_event="PLAY_END",
    ),
    Layout(
        "YouTube Music",
        {"artist": "subtitles0name", "event": "header"},
        marks="header title subtitles0name",
        only_event="YouTube Music",
        noise={"title": "^Watched ", "artist": " - Topic$"},
    ),
    Layout(
        "a .scrobbler.log",
        {"skipped": "rating", "rating": None},
        marks="artist title tracknum length rating timestamp",
    ),
    Layout(
        "a .scrobbler.log",
        {"artist": 0, "release": 1, "title": 2, "skipped": 5, "time": 6},
        shape={5: "[LS]"},
        widths=(7, 8),
        media={"duration": 4, "musicbrainz_id": 7},
    ),
    Layout(
        "a Last.fm export",
        {"artist": 0, "release": 1, "title": 2, "time": 3},
        shape={2: rf"(?!{NUMBER}$).*", 3: SPELLED_DATE},
        widths=(4, 5, 6),
    ),
    Layout(
        "Last.fm 1K",
        {"user_id": 0, "time": 1, "artist": 3, "title": 5},  # Many rows lack the two ids.
        shape={1: TIME},
        widths=(6,),
        media={"musicbrainz_id": 4},
        is_export=False,
    ),
    Layout(
        "MovieLens",
        {"user_id": 0, "song_id": 1, "rating": 2, "time": 3},
        shape={2: NUMBER, 3: TIME},
        widths=(4,),
        format="::|colon-colon|double.colon",
        is_export=False,
    ),
    Layout(
        "a timed log",
        {"user_id": 0, "song_id": 1, "time": 2},
        shape={2: TIME},
        widths=(3,),
        is_export=False,
    ),
    Layout(
        "a timed log",
        {"user_id": 0, "time": 1, "song_id": 2},
        # Song ids can look like Unix times too, but then a small number follows: their count.
        shape={1: TIME, 2: r"(?!\d\d?(\.0*)?$).*"},
        widths=(3,),
        is_export=False,
    ),
)
LINES = Layout('"artist - title" lines', {"line": 0})
USUAL = Layout("", {}, is_export=False)
