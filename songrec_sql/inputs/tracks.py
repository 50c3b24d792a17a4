"""Titles and artists, from metadata files and from the listens files themselves."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import duckdb

from songrec_sql.db.templates import render
from songrec_sql.inputs.columns import describe, known_names, listen_details, track_columns
from songrec_sql.inputs.delimited import DelimitedTable
from songrec_sql.inputs.formats import EmptyTable, open_table
from songrec_sql.inputs.listens import StagedListens
from songrec_sql.inputs.options import ReadOptions, Scratch, Source, log
from songrec_sql.inputs.table import Columns, Table, unreadable

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def stage_tracks(
    connection: DuckDBPyConnection,
    metadata: Sequence[Source],
    listens: StagedListens | None,
    options: ReadOptions,
    scratch: Scratch,
) -> None:
    """Makes the temporary table `staged_tracks`. Call it inside the block of `stage_listens`."""
    connection.execute(render("staging/tracks"))
    listens_key = None
    for part in listens.parts if listens else ():
        table, song = part.table, part.columns["song_id"]
        if table.header and song is not None:
            listens_key = listens_key or table.header[song]
        if columns := listen_details(table, part.columns):
            log.info("%s: also names its songs", table.name)
            _insert(connection, table, columns, part.number, listens=part.columns)
    for number, source in enumerate(metadata):
        table = open_table(connection, source, known_names(options), options["encoding"], scratch)
        if not isinstance(table, EmptyTable):
            columns = track_columns(table, options, listens_key)
            log.info("%s", describe(table, columns))
            _read_metadata(connection, table, columns, number, options["skip_bad_rows"])


def _read_metadata(
    connection: DuckDBPyConnection, table: Table, columns: Columns, number: int, skip: bool
) -> None:
    try:
        table.prepare(connection, thorough=True)
        table.report(table.malformed, skip)
        _insert(connection, table, columns, number, listens=None)
    except duckdb.Error as error:
        raise unreadable(table.name, error) from None
    finally:
        with suppress(duckdb.Error):  # A failed query may have aborted the transaction.
            table.release(connection)
    [(nameless,)] = connection.execute(render("staging/drop_tracks_without_song")).fetchall()
    if nameless:
        log.warning("%s: left out %s row(s) with no song id", table.name, f"{nameless:,}")


def _insert(
    connection: DuckDBPyConnection,
    table: Table,
    columns: Columns,
    number: int,
    listens: Columns | None,
) -> None:
    query = render(
        "staging/insert_tracks",
        scan=table.scan(connection, columns),
        source_number=number,
        from_listens=listens is not None,
        with_artist="artist" in (listens or ()),
        bare_quotes=isinstance(table, DelimitedTable) and not table.quoted,
    )
    connection.execute(query)
