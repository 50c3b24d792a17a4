"""What is known of songs, from metadata files and from the listens files themselves."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import duckdb

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError, some
from songrec_sql.inputs.columns import describe, known_names, track_columns
from songrec_sql.inputs.delimited import DelimitedTable
from songrec_sql.inputs.formats import EmptyTable, open_tables
from songrec_sql.inputs.listens import StagedListens
from songrec_sql.inputs.media import Media, find_media
from songrec_sql.inputs.options import ReadOptions, Scratch, Source, log
from songrec_sql.inputs.own_columns import OwnColumns
from songrec_sql.inputs.table import Columns, Table, cells, shown, unreadable
from songrec_sql.options.own_columns import OwnColumn

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_TOTAL = r"(?i)\s*((grand |sub)?totals?|sum|summe|gesamt(ergebnis)?|ergebnis|totaal|totale):?\s*"
_SPELLINGS = {
    "year": "Write a year with four digits",
    "duration": "Write a plain number with no thousands separator, or m:ss",
}


def stage_titles(connection: DuckDBPyConnection, listens: StagedListens | None) -> None:
    """Makes the temporary table `staged_tracks`, with what the listens say of songs."""
    connection.execute(render("staging/tracks"))
    for part in listens.parts if listens else ():
        media = find_media(part.table, part.layout)
        if part.names_songs or media.roles:
            # A song that was only skipped, or a video, does not belong in the catalogue.
            rows = part.checked(connection, cells(media.positions))
            _insert(connection, part.table, rows, part.number, media, {}, from_listens=True)


def open_metadata(
    connection: DuckDBPyConnection,
    metadata: Sequence[Source],
    listens: StagedListens,
    options: ReadOptions,
    scratch: Scratch,
) -> Callable[..., tuple[OwnColumn, ...]]:
    """Gives a function that adds the metadata to `staged_tracks`. A database is read meanwhile.

    The function takes a store's own columns, and returns them with those of the metadata.
    """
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

    def stage(stored: Sequence[OwnColumn] = ()) -> tuple[OwnColumn, ...]:
        own_columns = OwnColumns(connection, stored)
        for number, (table, columns) in enumerate(understood):
            _read_metadata(
                connection, table, columns, own_columns, number, options["skip_bad_rows"]
            )
        return own_columns.all()

    return stage


def _read_metadata(
    connection: DuckDBPyConnection,
    table: Table,
    columns: Columns,
    own_columns: OwnColumns,
    number: int,
    skip: bool,
) -> None:
    media = find_media(table)
    own = own_columns.make_room(table, columns, media)
    roles = {role: places[0] for role, places in media.roles.items() if role != "is_missing"}
    kept = f"; also keeping {some([column.name for column in own.values()])}" if own else ""
    log.info("%s%s", describe(table, {**columns, **roles}), kept)
    fields = {at: column.field for at, column in own.items() if column.field != "track_id"}
    try:
        table.prepare(connection, thorough=True)
        table.report(table.malformed, skip)
        rows = table.scan(connection, {**columns, **cells({*media.positions, *fields})})
        _insert(connection, table, rows, number, media, fields, from_listens=False)
    except duckdb.Error as error:
        raise unreadable(table.name, error) from None
    finally:
        with suppress(duckdb.Error):  # A failed query may have aborted the transaction.
            table.release(connection)
    [(nameless,)] = connection.execute(render("staging/drop_tracks_without_song")).fetchall()
    if nameless:
        log.warning("%s: left out %s row(s) with no song id", table.name, f"{nameless:,}")
    _drop_total(connection, table, number, [*fields.values()])
    unread = connection.execute(render("staging/unread_cells", number=number)).fetchall()
    for field, count, example in unread:
        log.warning(
            f"{table.name}: the {field} of {count:,} row(s) is left unknown, as a value such as "
            f"{shown(example)} is ambiguous or unreadable. {_SPELLINGS[field]}."
        )
    own_columns.settle_types(table, own, number)


def _drop_total(connection: DuckDBPyConnection, table: Table, number: int, own: list[str]) -> None:
    for row, label in connection.execute(render("staging/last_track", number=number)).fetchall():
        query = render("staging/drop_total_row", row=row, number=number, own=own)
        if re.fullmatch(_TOTAL, label) and connection.execute(query).fetchall() == [(1,)]:
            log.warning(
                f"{table.name}: left out the last row, {shown(label)}, which is a spreadsheet's "
                "total. If it is a song, give it a title or move it up."
            )


def _insert(
    connection: DuckDBPyConnection,
    table: Table,
    rows: str,
    number: int,
    media: Media,
    own: Mapping[int, str],
    *,
    from_listens: bool,
) -> None:
    query = render(
        "staging/insert_tracks",
        scan=rows,
        source_number=number,
        from_listens=from_listens,
        is_library=table.is_library,
        dotted_thousands=table.dotted_thousands,
        media=media,
        own=own,
        cells=cells({*media.positions, *own}),
        bare_quotes=isinstance(table, DelimitedTable) and not table.quoted,
    )
    connection.execute(query)
