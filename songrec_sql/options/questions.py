"""The questions. Each has a template in sql/questions/, and is a macro of that name in a store."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from songrec_sql.options import asking
from songrec_sql.options.artists import ArtistOptions
from songrec_sql.options.kinds import Flag, Names, Option, Text, declared
from songrec_sql.options.radio import RadioLength, WalkOptions
from songrec_sql.options.recency import RecencyOptions
from songrec_sql.options.sequence import NextModelOptions


class Question(NamedTuple):
    template: str
    summary: str
    required: Sequence[str]
    optional: Mapping[str, Option]
    """The macro's other parameters, in order."""


class Amounts(Option):
    """A list with one `SEED_AMOUNT` for each seed."""


_N, _WHY = declared(asking.Length), declared(asking.Reasons)
_FILTERS, _SCORING = declared(asking.Filters), declared(asking.ScoringOptions)
_RECENCY, _INDEXED = declared(RecencyOptions), declared(asking.Indexed)
_USER = {"user": Text("A user of the data.")}
_SEEDS = {"seed_songs": Names("The seeds.", "song_id")}
_PLAY_COUNTS = {"play_counts": Amounts("How often each seed was played.")}
_WEIGHTS = {"weights": Amounts("How much each seed counts.")}
_BY_ID = {"by_id": Flag("The seeds are ids of heard songs, which is quicker.")}
_BY_ARTIST = {"by_artist": Flag("explain_from shows the column through_artist.")}
_OF_SEEDS = _BY_ID | _BY_ARTIST | {"last_played": Option("Each seed's time.")} | _RECENCY
_OF_USERS = {
    "user_ids": Names("Only these users.", "user_id"),
    "first_user": Text("Only users from this id on."),
    "last_user": Text("Only users up to this id."),
}

QUESTIONS = {
    "recommend": Question(
        "recommend",
        "recommend(user, n := 10): the best unheard songs for a user.",
        ["user"],
        _N | _WHY | declared(asking.Fallback) | _FILTERS | _SCORING | _RECENCY,
    ),
    "recommend_from": Question(
        "recommend",
        "recommend_from([song, ...], n := 10): the best songs for these heard songs.",
        ["seed_songs"],
        _N | _WHY | _PLAY_COUNTS | _FILTERS | _SCORING | _WEIGHTS | _OF_SEEDS,
    ),
    "recommend_all": Question(
        "recommend",
        "recommend_all(n := 10): recommend, for all users or a list of user_ids.",
        [],
        _N | _WHY | _OF_USERS | _FILTERS | _SCORING | _RECENCY,
    ),
    "next_songs": Question(
        "next_songs",
        "next_songs([song, ...], n := 10): what to play after these, or after a user's.",
        [],
        {**_SEEDS, **_N, **_WHY, **_USER, **_BY_ID, **_FILTERS, **declared(NextModelOptions)}
        | _INDEXED
        | _BY_ARTIST,
    ),
    "radio": Question(
        "radio",
        "radio([song, ...], n := 30): a playlist that stays near these songs, or a user's.",
        [],
        {**_SEEDS, **declared(RadioLength), **_USER, **_BY_ID, **declared(WalkOptions), **_FILTERS}
        | _INDEXED
        | _BY_ARTIST,
    ),
    "similar_songs": Question(
        "similar_songs",
        "similar_songs(song, n := 10): the songs most similar to one.",
        ["song"],
        _N | declared(asking.SimilarOptions) | _BY_ID | _BY_ARTIST,
    ),
    "similar_artists": Question(
        "similar_artists",
        "similar_artists(name, n := 10): the artists most similar to one.",
        ["name"],
        _N | declared(ArtistOptions),
    ),
    "explain": Question(
        "explain",
        "explain(user, song): each heard song's share of the song's score.",
        ["user", "song"],
        _SCORING | _RECENCY,
    ),
    "explain_from": Question(
        "explain",
        "explain_from([song, ...], song): each seed's share of the song's score.",
        ["seed_songs", "song"],
        _PLAY_COUNTS | _WEIGHTS | _SCORING | _OF_SEEDS,
    ),
    "search": Question(
        "search", "search(text, n := 10): songs by words of their artist and title.", ["text"], _N
    ),
    "history": Question(
        "history",
        "history(user): the songs a user has heard.",
        ["user"],
        declared(asking.HistoryLength),
    ),
    "popular": Question(
        "popular",
        "popular(n := 10): the songs with the most listeners.",
        [],
        _N | _USER | _FILTERS | _RECENCY,
    ),
    "match_history": Question(
        "match_history",
        "match_history(table name): an exported history matched to song ids.",
        ["entries"],
        {},
    ),
    "stats": Question(
        "stats", "stats(user): the size of the user's similarity matrix.", ["user"], {}
    ),
    "info": Question("info", "info(): what the store holds.", [], {}),
}
