"""The columns of metadata that have no meaning to songrec, and are kept as they came."""

from typing import NamedTuple


class OwnColumn(NamedTuple):
    name: str
    field: str
    """The column of the private tables that holds its values, as text."""
    type: str | None
    """Its DuckDB type in the view `song_metadata`, or None until it has a value."""
