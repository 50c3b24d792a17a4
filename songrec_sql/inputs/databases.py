"""Finds the listens and the tracks among the tables of a SQLite or DuckDB file."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, NamedTuple

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError, OptionError
from songrec_sql.inputs.duckdb_files import DuckdbFile
from songrec_sql.inputs.files import File
from songrec_sql.inputs.layout import normal_name
from songrec_sql.inputs.options import ReadOptions, Scratch, log
from songrec_sql.inputs.snapshots import Database, Snapshot
from songrec_sql.inputs.sqlite import Sqlite
from songrec_sql.inputs.table import Table, shown

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Service(NamedTuple):
    """A program's SQLite file, which sql/staging/services/<name>_{listens,tracks}.sql read."""

    name: str
    marks: Mapping[str, str]
    """The tables by which it is known, each with some of its columns."""
    holds_totals: bool
    has_library: bool
    """Whether its tracks are all the songs, and not only those that were played."""


SERVICES = (
    Service(
        "Navidrome",
        {
            "annotation": "user_id item_id item_type play_count",
            "media_file": "id title artist album",
        },
        holds_totals=True,
        has_library=True,
    ),
    Service(
        "Jellyfin",
        {"PlaybackActivity": "DateCreated UserId ItemId ItemType ItemName PlayDuration"},
        holds_totals=False,
        has_library=False,
    ),
)
NAVIDROME_USERS = {"user": "id user_name", "annotation": "user_id play_count"}
BEETS = {"items": "id path title artist", "item_attributes": "entity_id key value"}
_JELLYFIN_ITEM = "Name Artists AlbumArtists Album ProductionYear Path RunTimeTicks Genres"
# Jellyfin keeps its library apart from its plays. These are its marks since 10.11, and before.
JELLYFIN_LIBRARIES = (
    {"BaseItems": f"Id Type {_JELLYFIN_ITEM}", "BaseItemProviders": "ItemId ProviderId"},
    {"TypedBaseItems": f"guid type ProviderIds {_JELLYFIN_ITEM}"},
)

# Normal names. Stricter than for a file's columns: a database is full of tables of other things.
_USER = "userid|user|uid|username|listener|listenerid"
_SONG_ID = "(song|track|item|recording|mediafile)id|sid"
_SONG = f"{_SONG_ID}|song|track|item"
_TITLE = "(song|track)?(title|name)"
_CATALOGUE = "(song|track|item|recording|mediafile)s?|catalog(ue)?|library|(track|song)?metadata"


class _Rows(NamedTuple):
    label: str
    query: str
    holds_totals: bool = False
    is_library: bool = False


def open_database(
    connection: DuckDBPyConnection,
    file: File,
    names: Collection[str],
    options: ReadOptions,
    scratch: Scratch,
    role: str,
) -> Table:
    """The file's "metadata", or its "listens" with its catalogue as their `tracks`."""
    kind = Sqlite if file.start().startswith(b"SQLite") else DuckdbFile
    with closing(kind(connection, file, scratch)) as database:
        contents = _Contents(file.name, database, names, options)

        def snapshot(rows: _Rows) -> Snapshot:
            table = database.snapshot(rows.query, is_metadata=role == "metadata")
            table.name, table.paths, table.holds_totals = file.name, [file.path], rows.holds_totals
            table.format, table.is_library = rows.label, rows.is_library
            return table

        if role == "metadata":
            return snapshot(contents.metadata())
        listens = contents.listens()
        table = snapshot(listens)
        if users := contents.users():
            named = (f"{shown(name)} is {shown(id)}" for name, id in snapshot(users).sample)
            log.info("%s: for --user, %s", file.name, "; ".join(named) or "nobody has played yet")
        if catalogue := contents.catalogue(beside=listens):
            table.tracks = snapshot(catalogue)
        return table


class _Contents:
    """Chooses among the tables of one database."""

    def __init__(
        self, name: str, database: Database, names: Collection[str], options: ReadOptions
    ) -> None:
        self._name, self._database, self._names = name, database, names
        self._options = {key: str(value) for key, value in options.items() if value is not None}
        if "table" in self._options and "query" in self._options:
            raise OptionError("Give --table or --query, not both.")
        every = database.tables()
        if "songrec_store" in every:
            raise InputError(f"{name}: is a songrec store. Pass a store with --db.")
        self._tables: dict[str, list[str]] = {}
        for table in every:
            with suppress(InputError):  # A broken view, or a table that needs an extension.
                self._tables[table] = database.columns(database.query_for(table))
        wanted = self._options.get("table", "").lower()
        self._named = next((table for table in every if table.lower() == wanted), None)
        if wanted and not self._named:
            raise self._unclear(f"has no table {shown(self._options['table'])}", self._tables)
        self._service = next((each for each in SERVICES if self._has_marks(each.marks)), None)

    def listens(self) -> _Rows:
        if chosen := self._chosen():
            return chosen
        if self._service:
            return self._of_service(self._service, "listens")
        if self._has_marks(BEETS):
            raise InputError(
                f"{self._name}: is a beets library, and has no plays. Pass it with --metadata."
            )
        with_user = [table for table, columns in self._tables.items() if self._has_user(columns)]
        song = self._given("song_column")
        # Names, or artists, stand in for songs only where no table has the songs' ids.
        for pattern in (song or _SONG, self._given("title_column") or f"{_TITLE}|artistid"):
            if found := [table for table in with_user if _has(self._tables[table], pattern)]:
                return self._only(found)
        return self._only(self._tables)

    def metadata(self) -> _Rows:
        if chosen := self._chosen():
            return chosen
        if self._service:
            return self._of_service(self._service, "tracks")
        if any(map(self._has_marks, JELLYFIN_LIBRARIES)):
            query = render("staging/services/jellyfin_library", tables=self._tables)
            return _Rows("Jellyfin's library", query, is_library=True)
        return self._only(self._best(self._catalogues() or self._tables))

    def catalogue(self, beside: _Rows) -> _Rows | None:
        if self._service:
            return self._of_service(self._service, "tracks")
        best = self._best([table for table in self._catalogues() if self._table(table) != beside])
        if len(best) > 1:
            log.warning(
                "%s: cannot tell which of %s names the songs. Export it, and pass --metadata.",
                self._name,
                _listing(best),
            )
        return self._table(best[0]) if len(best) == 1 else None

    def users(self) -> _Rows | None:
        """Names and ids. The store keeps the id, or a renamed user's plays would count twice."""
        if self._service and self._has_marks(NAVIDROME_USERS) and not self._chosen():
            return _Rows("Navidrome's users", render("staging/services/navidrome_users"))
        return None

    def _chosen(self) -> _Rows | None:
        if query := self._options.get("query"):
            return _Rows(f"a {self._database.kind} query", query.strip().rstrip(";"))
        return self._table(self._named) if self._named else None

    def _catalogues(self) -> list[str]:
        """Tables of songs: users, albums and playlists have an `id` and a `name` too."""
        return [
            table
            for table, columns in self._tables.items()
            if _has(columns, _TITLE)
            and (
                _has(columns, f"id|{_SONG_ID}")
                if _has([table.rpartition(".")[2]], _CATALOGUE)
                else _has(columns, _SONG_ID) and not self._has_user(columns)
            )
        ]

    def _best(self, tables: Collection[str]) -> list[str]:
        """The table `songs`, or else those that have the most columns with known names."""
        fit = {
            table: (known > 1 and table.lower() == "songs", known)
            for table in tables
            for known in [sum(normal_name(column) in self._names for column in self._tables[table])]
        }
        return [table for table in fit if fit[table] == max(fit.values())]

    def _only(self, tables: Collection[str]) -> _Rows:
        if not tables:
            raise InputError(f"{self._name}: has no table that can be read.")
        if len(tables) > 1:
            raise self._unclear("cannot tell which table to read", tables)
        return self._table(*tables)

    def _table(self, table: str) -> _Rows:
        return _Rows(f"{self._database.kind} table {shown(table)}", self._database.query_for(table))

    def _has_marks(self, marks: Mapping[str, str]) -> bool:
        return isinstance(self._database, Sqlite) and all(
            set(columns.split()) <= set(self._tables.get(table, ()))
            for table, columns in marks.items()
        )

    def _of_service(self, service: Service, part: str) -> _Rows:
        query = render(f"staging/services/{service.name.lower()}_{part}", tables=self._tables)
        label = f"{service.name}'s {part}"
        if part == "listens":
            return _Rows(label, query, holds_totals=service.holds_totals)
        return _Rows(label, query, is_library=service.has_library)

    def _given(self, option: str) -> str:
        name = normal_name(self._options.get(option, ""))
        return "" if name.isdigit() else re.escape(name)

    def _has_user(self, columns: Sequence[str]) -> bool:
        return _has(columns, self._given("user_column") or _USER)

    def _unclear(self, cause: str, tables: Collection[str]) -> InputError:
        return InputError(
            f"{self._name}: {cause} among {_listing(tables)}. Choose with --table or --query."
        )


def _has(names: Sequence[str], pattern: str) -> bool:
    return any(re.fullmatch(pattern, normal_name(name)) for name in names)


def _listing(tables: Collection[str]) -> str:
    return f"[{', '.join(map(shown, tables))}]"
