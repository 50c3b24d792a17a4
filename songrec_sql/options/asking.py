"""The options of the questions. Each filter has its condition in sql/method/filters.sql."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypedDict

from songrec_sql.options.kinds import Choice, Count, Flag, Names, Number, Tags
from songrec_sql.options.model import ModelOptions, SimilarityOptions
from songrec_sql.options.recency import RecencyOptions
from songrec_sql.options.sequence import NextModelOptions

DEFAULT_N, MAX_RESULTS = 10, 100_000
ARTIST_PREFIX = "artist:"
Listed = str | Sequence[str] | None
Tagged = Mapping[str, Any] | None


class SongFilters(TypedDict, total=False):
    """A song passes these or not, whoever asks."""

    artists: Annotated[Listed, Names("Only this artist.", "artist", flags=("--artist",))]
    exclude_artists: Annotated[
        Listed, Names("Not this artist.", "artist", flags=("--exclude-artist",))
    ]
    min_year: Annotated[int | None, Count("Only songs of this year or later.", high=9999)]
    max_year: Annotated[int | None, Count("Only songs of this year or earlier.", high=9999)]
    min_listeners: Annotated[int | None, Count("Only songs with this many listeners.")]
    only_songs: Annotated[Listed, Names("Only the songs in this file.", "song_id", in_files=True)]
    exclude_songs: Annotated[
        Listed, Names("None of the songs in this file.", "song_id", in_files=True)
    ]
    tags: Annotated[Tagged, Tags("Only songs with this value in their metadata.", flags=("--tag",))]
    exclude_tags: Annotated[
        Tagged, Tags("No song with this value in its metadata.", flags=("--exclude-tag",))
    ]
    playable: Annotated[
        str | None,
        Choice("Only songs that a player can find, by location or by name.", ["location", "name"]),
    ]


class HistoryFilters(TypedDict, total=False):
    """These depend on what the asker has heard."""

    include_heard: Annotated[bool, Flag("Heard songs too.")]
    new_artists: Annotated[bool, Flag("No artist that was heard.")]
    hide_duplicates: Annotated[bool, Flag("No other id of a heard artist and title.")]


class Filters(SongFilters, HistoryFilters, total=False):
    max_per_artist: Annotated[
        int | None, Count("At most this many songs by one artist.", high=MAX_RESULTS)
    ]


class Indexed(TypedDict, total=False):
    indexed: Annotated[bool, Flag("Approximate: score from the index alone.")]


class ScoringOptions(ModelOptions, Indexed, total=False):
    pass


class RankingOptions(Filters, ScoringOptions, total=False):
    pass


class SimilarOptions(Filters, SimilarityOptions, Indexed, total=False):
    pass


class Length(TypedDict, total=False):
    n: Annotated[int, Count("How many songs.", high=MAX_RESULTS, default=DEFAULT_N, flags=("-n",))]


class HistoryLength(TypedDict, total=False):
    n: Annotated[
        int | None,
        Count("How many of the user's songs.", high=MAX_RESULTS, when_unset="all", flags=("-n",)),
    ]


class Reasons(TypedDict, total=False):
    why: Annotated[bool, Flag("Add the strongest reasons for each song.")]


class Fallback(TypedDict, total=False):
    fallback: Annotated[str | None, Choice("What an unknown user gets.", ["popular"])]


class ListOptions(Reasons, RankingOptions, total=False):
    """What every way to recommend takes."""


class UserListOptions(RecencyOptions, ListOptions, total=False):
    """Only a user of the data has plays with times."""


class RecommendOptions(Fallback, UserListOptions, total=False):
    pass


class ExplainOptions(RecencyOptions, ScoringOptions, total=False):
    pass


class PopularOptions(RecencyOptions, Filters, total=False):
    pass


class NextOptions(Reasons, Filters, NextModelOptions, Indexed, total=False):
    pass


class Users(TypedDict, total=False):
    users: Annotated[
        Listed, Names("For each user in this file, one to a line.", "user_id", in_files=True)
    ]


# Each item of the lists `weights` and `play_counts`, which go with a list of seed songs.
SEED_AMOUNT = Number(
    "How much each seed song counts, in the same order.", 0, 10**12, True, flags=("--weight",)
)
