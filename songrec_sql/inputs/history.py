"""One person's listening history, read as listens are and summed by song."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs.listens import stage_listens
from songrec_sql.inputs.options import ReadOptions, Scratch, Source
from songrec_sql.inputs.tracks import open_metadata, stage_titles

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def stage_history(
    connection: DuckDBPyConnection,
    sources: Sequence[Source],
    options: ReadOptions,
    scratch: Scratch,
) -> None:
    """Makes the table `staged_history(artist, title, line, play_count, last_played)`."""
    query = render("staging/history")
    with stage_listens(connection, sources, options, scratch, history=True) as staged:
        stage_titles(connection, None)
        open_metadata(connection, [], staged, options, scratch)()
        if not staged.parts or staged.scan(lambda: connection.execute(query).fetchall()) == [(0,)]:
            raise InputError(
                f"{', '.join(staged.names)}: names no songs. --history takes a music service's "
                'export, a table of artists and titles, or "artist - title" lines.'
            )
