"""Titles and artists, from metadata files and from the listens files themselves."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import duckdb

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs.columns import describe, known_names, track_columns
from songrec_sql.inputs.delimited import DelimitedTable
from songrec_sql.inputs.formats import EmptyTable, open_tables
from songrec_sql.inputs.listens import StagedListens
from songrec_sql.inputs.options import ReadOptions, Scratch, Source, log
from songrec_sql.inputs.table import Columns, Table, unreadable

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def stage_titles(connection: DuckDBPyConnection, listens: StagedListens | None) -> None:
    """Makes the temporary table `staged_tracks`, with the titles that the listens hold."""
    connection.execute(render("staging/tracks"))
    for part in listens.parts if listens else ():
        if part.names_songs:
            # A song that was only skipped, or a video, does not belong in the catalogue.
            rows = part.checked(connection)
            _insert(connection, part.table, rows, part.number, from_listens=True)


def open_metadata(
    connection: DuckDBPyConnection,
    metadata: Sequence[Source],
    listens: StagedListens,
    options: ReadOptions,
    scratch: Scratch,
) -> Callable[[], None]:
    """Gives a function that adds the metadata to `staged_tracks`. A database is read meanwhile."""
    keys = [(part.table.header, part.columns.get("song_id")) for part in listens.parts]
    listens_key = next((header[at] for header, at in keys if header and at is not None), None)
    catalogues = [part.table.tracks for part in listens.parts if part.table.tracks]
    names = known_names(options)
    # The flags that say where the listens are, and how they are laid out, are not for these files.
    plain: ReadOptions = {
        **options,
        "delimiter": None,
        "header": None,
        "table": None,
        "query": None,
    }
    reading = plain if listens.tables else options
    files = [
        table
        for source in metadata
        for table in open_tables(connection, source, names, reading, scratch, role="metadata")
        if not isinstance(table, EmptyTable)
    ]
    understood, refusals = [], []
    for table in [*catalogues, *files]:
        try:
            understood.append((table, track_columns(table, options, listens_key)))
        except InputError as error:
            refusals.append((table, error))
    for table, refusal in refusals:
        if not (table.is_member and any(other.is_member for other, _ in understood)):
            raise refusal
        log.warning("%s: skipped, as its columns are not those of metadata", table.name)

    def stage() -> None:
        for number, (table, columns) in enumerate(understood):
            log.info("%s", describe(table, columns))
            _read_metadata(connection, table, columns, number, options["skip_bad_rows"])

    return stage


def _read_metadata(
    connection: DuckDBPyConnection, table: Table, columns: Columns, number: int, skip: bool
) -> None:
    try:
        table.prepare(connection, thorough=True)
        table.report(table.malformed, skip)
        _insert(connection, table, table.scan(connection, columns), number, from_listens=False)
    except duckdb.Error as error:
        raise unreadable(table.name, error) from None
    finally:
        with suppress(duckdb.Error):  # A failed query may have aborted the transaction.
            table.release(connection)
    [(nameless,)] = connection.execute(render("staging/drop_tracks_without_song")).fetchall()
    if nameless:
        log.warning("%s: left out %s row(s) with no song id", table.name, f"{nameless:,}")


def _insert(
    connection: DuckDBPyConnection, table: Table, rows: str, number: int, *, from_listens: bool
) -> None:
    query = render(
        "staging/insert_tracks",
        scan=rows,
        source_number=number,
        from_listens=from_listens,
        bare_quotes=isinstance(table, DelimitedTable) and not table.quoted,
    )
    connection.execute(query)
