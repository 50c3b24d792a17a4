"""The options for opening, loading and adding data."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from songrec_sql.options.kinds import Count, File, Flag, Folder, Names, Number, StrPath, Text


class Resources(TypedDict, total=False):
    memory_limit: Annotated[
        str | None,
        Text("For the whole process, like 1500MB. The least bound is 700MB.", metavar="SIZE"),
    ]
    threads: Annotated[int | None, Count("Threads for DuckDB.", high=1024, when_unset="all cores")]
    temp_dir: Annotated[StrPath | None, Folder("Where temporary files go.")]
    timeout: Annotated[
        float, Number("How long a write waits its turn.", 0, default=60, metavar="SECONDS")
    ]


class ReadOptions(TypedDict, total=False):
    """How to read listens and metadata. A column is given by name, or by position from 1."""

    user_column: Annotated[str | None, Text("The column of user ids.", metavar="NAME")]
    song_column: Annotated[str | None, Text("The column of song ids.", metavar="NAME")]
    plays_column: Annotated[str | None, Text("The column of play counts.", metavar="NAME")]
    artist_column: Annotated[str | None, Text("The column of artists.", metavar="NAME")]
    title_column: Annotated[str | None, Text("The column of titles.", metavar="NAME")]
    time_column: Annotated[str | None, Text("The column of times.", metavar="NAME")]
    time_format: Annotated[
        str | None, Text("iso, unix, unix-ms, or like '%d/%m/%Y %H:%M'.", metavar="FORMAT")
    ]
    time_zone: Annotated[
        str | None, Text("Of times that name none, such as Europe/Oslo.", metavar="ZONE")
    ]
    seconds_column: Annotated[str | None, Text("The column of seconds played.", metavar="NAME")]
    milliseconds_column: Annotated[
        str | None, Text("The column of milliseconds played.", metavar="NAME")
    ]
    session_column: Annotated[
        str | None, Text("The column of sessions or playlists.", metavar="NAME")
    ]
    delimiter: Annotated[
        str | None, Text("What separates the columns; none for plain lines.", metavar="TEXT")
    ]
    header: Annotated[
        bool | None,
        Flag("Whether the first line names the columns.", flags=("--header/--no-header",)),
    ]
    table: Annotated[
        str | None, Text("The database's table, or the sheet, to read.", metavar="NAME")
    ]
    query: Annotated[str | None, Text("The query to read from a database.", metavar="SQL")]
    min_seconds: Annotated[
        float, Number("A shorter play is no listen. 0 keeps all.", 0, default=30, metavar="SECONDS")
    ]
    encoding: Annotated[str, Text("Of text files.", default="utf-8", metavar="CODEC")]
    skip_bad_rows: Annotated[bool, Flag("Report bad rows and go on.")]


class SourceOptions(ReadOptions, total=False):
    mismatches: Annotated[StrPath | None, File("Tracks that must not name a song.")]


class Subset(TypedDict, total=False):
    """Which part of the data to load: songs are chosen first, then users."""

    min_listeners: Annotated[int | None, Count("Only songs with this many listeners.")]
    top_songs: Annotated[int | None, Count("Only this many of the most-listened songs.")]
    min_songs: Annotated[int | None, Count("Then only users with this many of those songs.")]


class Readmit(TypedDict, total=False):
    readmit: Annotated[
        str | Sequence[str] | None,
        Names("Take in a forgotten user or song again.", "user_id", metavar="ID"),
    ]


class LoadOptions(Subset, Readmit, SourceOptions, Resources, total=False):
    replace: Annotated[bool, Flag("Replace the store if it exists.")]


class AddOptions(Readmit, SourceOptions, total=False):
    force: Annotated[bool, Flag("Count all untimed rows, even if they were added before.")]
    only_new: Annotated[bool, Flag("Take a file that starts as an earlier one did for that log.")]
    totals: Annotated[bool, Flag("The counts are running totals, and replace the store's.")]
