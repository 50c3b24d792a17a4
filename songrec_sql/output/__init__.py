"""Writes a query's rows to the terminal or a file."""

from songrec_sql.output.destination import FORMATS, Destination
from songrec_sql.output.terminal import terminal_text
from songrec_sql.output.writer import write

__all__ = ["FORMATS", "Destination", "terminal_text", "write"]
