"""Writes a query's rows to the terminal or a file."""

from songrec_sql.output.destination import FORMATS, PLAYLIST_NEEDS, Destination
from songrec_sql.output.playlists.library import Library
from songrec_sql.output.terminal import terminal_text
from songrec_sql.output.writer import write

__all__ = ["FORMATS", "PLAYLIST_NEEDS", "Destination", "Library", "terminal_text", "write"]
