"""One input of listens whose columns are understood: its SQL, its times and its bad rows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import duckdb

from songrec_sql.db.templates import render
from songrec_sql.inputs import times
from songrec_sql.inputs.columns import describe, label, track_id_column
from songrec_sql.inputs.known import NAMES, Layout
from songrec_sql.inputs.options import ReadOptions, log
from songrec_sql.inputs.table import (
    EXAMPLES,
    BadRows,
    Columns,
    Table,
    is_read_error,
    shown,
    unreadable,
)

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_PLAYS = 2**31 - 1

_CAUSES = {
    "no values": "there is no user and no song, or the row cannot be parsed",
    "no user": "the user id is empty",
    "no song": "the song id is empty",
    "line break": "an id runs over the end of the line, so a quote is out of place",
    "no count": "the play count is empty",
    "negative": "the play count {plays} is negative",
    "too large": f"the play count {{plays}} is over the limit of {MAX_PLAYS:,}",
    "ambiguous": "the play count {plays} is ambiguous: it may have thousands or decimals",
    "unreadable": "the play count {plays} is not a whole number (see --plays-column)",
}
_REASONS = {
    "short": "played under {min_seconds:g} seconds (--min-seconds 0 keeps them)",
    "skip": "marked as skipped (--min-seconds 0 keeps them)",
    "dislike": "disliked",
    "rating": "rated 0 or less",
    "no song": "with no song, such as podcasts",
    "other event": "that are no play of music",
}
_JUDGING = {"seconds", "milliseconds", "skipped", "event", "rating"}


@dataclass
class ListensTable:
    """One table that has rows, with its place among the tables."""

    number: int
    table: Table
    layout: Layout
    columns: Columns
    options: ReadOptions
    is_personal: bool
    """Whether it is one person's plays, where a row with no song is a podcast, and not bad."""
    spelling: times.Spelling | None = None
    reasons: dict[str, int] = field(default_factory=dict)
    """How many rows are no listens, for each reason."""

    @property
    def has_times(self) -> bool:
        return self.spelling is not None

    @property
    def has_sessions(self) -> bool:
        return "session" in self.columns

    @property
    def left_out(self) -> int:
        return sum(self.reasons.values())

    @property
    def names_songs(self) -> bool:
        return not {"title", "artist", "line"}.isdisjoint(self.columns)

    def rows(self, connection: DuckDBPyConnection, also: Columns | None = None) -> str:
        """A query with a column for every role, NULL where the input lacks it."""
        columns = dict.fromkeys([*NAMES, "line"]) | dict(self.columns) | dict(also or {})
        columns["track_id"] = track_id_column(self.table)
        return render(
            "staging/named_rows",
            scan=self.table.scan(connection, columns),
            has=self.columns,
            noise=self.layout.noise,
            is_personal=self.is_personal,
        )

    def checked(
        self, connection: DuckDBPyConnection, also: Columns | None = None, *, numbered: bool = False
    ) -> str:
        counts = self._first_values("plays")
        has_decimals = all(re.search(r"\.\d{3}$", count) for count in counts)
        return render(
            "staging/checked_listens",
            rows=self.rows(connection, also),
            has=self.columns,
            is_personal=self.is_personal,
            leaves_out=self._leaves_out,
            only_event=self.layout.only_event,
            min_seconds=self.options["min_seconds"],
            spelling=self.spelling,
            decimal_commas=any("," in count for count in counts),
            dotted_thousands=self.table.dotted_thousands and not has_decimals,
            quoted=self.table.quoted,
            max_plays=MAX_PLAYS,
            numbered=numbered,
        )

    def prepare(self, connection: DuckDBPyConnection) -> None:
        """Says how the input is read, and settles all that must be known before it is scanned."""
        notes = [describe(self.table, self.columns, self.layout)]
        if "line" in self.columns:
            notes = [f'{self.table.name}: read as "artist - title" lines']
        if "user_id" not in self.columns:
            notes.append("all are one person's plays")
        if "song_id" not in self.columns and "artist" in self.columns:
            notes.append('song ids are "artist - title" (see --song-column)')
        if "plays" not in self.columns:
            has_more = len(self.table.header or ()) > len(self.columns) or "rating" in self.columns
            notes.append("each row is one play" + (" (see --plays-column)" if has_more else ""))
        log.info("%s", "; ".join(notes))
        # Counting what is left out reads the input whole, so it must be known to be readable.
        self.table.prepare(connection, thorough=self._leaves_out)
        if self.options["skip_bad_rows"] or self.table.malformed.count:
            self.table.report(self.bad_rows(connection), self.options["skip_bad_rows"])
        try:
            if "time" in self.columns:
                self._choose_spelling(connection)
            self.count_left_out(connection)
        except duckdb.Error as error:
            raise unreadable(self.table.name, error) from None
        if self.reasons:
            causes = (
                f"{n:,} {_REASONS[why].format(**self.options)}" for why, n in self.reasons.items()
            )
            total = f"{self.left_out:,}"
            log.warning("%s: left out %s row(s): %s", self.table.name, total, "; ".join(causes))

    def count_left_out(self, connection: DuckDBPyConnection) -> None:
        if self._leaves_out:
            query = render("staging/left_out", checked=self.checked(connection))
            self.reasons = dict(connection.execute(query).fetchall())

    def check_times(self, connection: DuckDBPyConnection) -> None:
        """Scans every time, and gives them all up if one cannot be read."""
        if self.spelling:
            with connection.cursor() as cursor:
                self._settle(times.fitting(cursor, [self.spelling], rows=self.rows(cursor)))

    def bad_rows(self, connection: DuckDBPyConnection) -> BadRows:
        """Scans the source alone: once if it is clean, and again for the places if it is not."""
        # On its own cursor, since the caller's transaction may have been aborted.
        with connection.cursor() as cursor:
            try:
                if not self._problems(cursor, numbered=False).count:
                    return self.table.malformed
            except duckdb.Error as error:
                if not is_read_error(error):
                    raise
            self.table.make_exact()
            try:
                return self._problems(cursor, numbered=True) + self.table.malformed
            except duckdb.Error as error:
                raise unreadable(self.table.name, error) from None

    @property
    def _leaves_out(self) -> bool:
        return self.is_personal or not _JUDGING.isdisjoint(self.columns)

    def _first_values(self, role: str) -> list[str]:
        at = self.columns.get(role)
        return [] if at is None else [row[at] for row in self.table.sample]

    def _choose_spelling(self, connection: DuckDBPyConnection) -> None:
        """By the first rows if they leave one choice, which the scan then checks on every row."""
        candidates = times.spellings(connection, self.options["time_format"])
        fits = times.fitting(connection, candidates, values=self._first_values("time"))
        if len(fits) > 1:
            if not self.options["skip_bad_rows"]:  # Else they are known already.
                self.table.report(self.bad_rows(connection), skip_bad_rows=False)
            fits = times.fitting(connection, fits, rows=self.rows(connection))
            if len(fits) == len(candidates):
                return  # All fit only where there is no time to read.
        self._settle(fits)

    def _settle(self, fits: Sequence[times.Spelling]) -> None:
        self.spelling = fits[0] if len(fits) == 1 else None
        if self.spelling is None:
            log.warning(
                "%s: read without times, as those in %s %s. Say how they are written with "
                "--time-format, such as '%%d/%%m/%%Y %%H:%%M' or unix.",
                self.table.name,
                label(self.table, self.columns["time"] or 0),
                "may have the day or the month first" if fits else "cannot all be read",
            )

    def _problems(self, cursor: DuckDBPyConnection, *, numbered: bool) -> BadRows:
        checked = self.checked(cursor, numbered=numbered)
        quoted = self.table.quoted
        query = render("staging/bad_listens", checked=checked, quoted=quoted, examples=EXAMPLES)
        [(count, first)] = cursor.execute(query).fetchall()
        examples = [
            (self.table.number_of(row), _CAUSES[problem].format(plays=shown(plays or "")))
            for row, problem, plays in (first if count and numbered else ())
        ]
        return BadRows(count, examples)
