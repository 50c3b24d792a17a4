"""What the store knows of the songs in a playlist."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from songrec_sql.db.engine import Engine
from songrec_sql.db.expressions import literal
from songrec_sql.errors import InputError
from songrec_sql.output.result import sql_file


class Library(NamedTuple):
    """To look songs up while a result is being read, it needs a cursor of its own."""

    engine: Engine
    schema: str

    def playable(self, need: str) -> str | None:
        """The filter `playable` for a format with this need. None if songs have only their ids."""
        if self._rows(f"has_any_{need}"):
            return need
        if need == "location":
            raise InputError(
                "An M3U8 playlist lists files or URLs, and no song in the data has one. Give a "
                "file with the columns song_id and location to --metadata (for a store: songrec "
                "add --metadata FILE), or write XSPF or JSPF, which can list songs by name."
            )
        return None

    def songs(self, ids: Iterable[str]) -> dict[str, list[Any]]:
        """For each known id, whether it is marked missing and then the fields of its track."""
        return {row[1]: list(row) for row in self._rows("tracks", ids=", ".join(map(literal, ids)))}

    def _rows(self, name: str, **values: str) -> list[tuple[Any, ...]]:
        return self.engine.rows(sql_file(name).format(store=self.schema, **values))
