"""The errors that songrec-sql raises on purpose. Each message names the cause and the fix."""

from collections.abc import Sequence


class SongrecError(Exception):
    """Base of every error that is about the data, the store or the request."""


class InputError(SongrecError):
    """A file or DataFrame cannot be read as asked."""


class StoreError(SongrecError):
    """The store is missing, in use, of another format, or cannot be written."""


class OptionError(SongrecError, ValueError):
    """An option has a value, or a combination, that makes no sense."""


class QueryError(SongrecError):
    """DuckDB refused or failed a query."""


class UnknownUserError(SongrecError, LookupError):
    """The user has no listens in the data."""


class UnknownSongError(SongrecError, LookupError):
    """No song has this id or name."""


class UnknownArtistError(SongrecError, LookupError):
    """No song is by an artist of this name."""


class AmbiguousSongError(SongrecError, LookupError):
    """Several songs have this name; the message lists them."""


def some(names: Sequence[str], shown: int = 5) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(f'"{name}"' for name in names[:shown]) + more
