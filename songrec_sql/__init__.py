"""Exact, explained song recommendations in SQL on DuckDB."""

from songrec_sql.errors import (
    AmbiguousSongError,
    InputError,
    OptionError,
    QueryError,
    SongrecError,
    StoreError,
    UnknownArtistError,
    UnknownSongError,
    UnknownUserError,
)
from songrec_sql.recommender import Recommender

__all__ = [
    "AmbiguousSongError",
    "InputError",
    "OptionError",
    "QueryError",
    "Recommender",
    "SongrecError",
    "StoreError",
    "UnknownArtistError",
    "UnknownSongError",
    "UnknownUserError",
]
