"""One input of listens whose columns are understood: its SQL, its times and its bad rows."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import duckdb

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs import times
from songrec_sql.inputs.columns import describe, label, mostly, track_id_column, unused
from songrec_sql.inputs.files import File
from songrec_sql.inputs.known import LINES, NAMES, Layout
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
    "time": "the time {plays} is not written as the others are (see --time-format)",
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
# A workbook's dates come with a time of midnight.
_WITH_CLOCK = {
    "time": "concat_ws(' ', regexp_replace(time, '[ T]00:00:00$', ''), nullif(clock, ''))"
}
_GROUPED = r"[1-9]\d{0,2}([.,]\d{3})+"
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
    playlist: str | None = None
    """The name of a file that is one playlist. It is the session, and its user."""
    spelling: times.Spelling | None = None
    has_dates_only: bool = False
    """Whether every time is midnight, which is how many programs write dates."""
    reasons: dict[str, int] = field(default_factory=dict)
    """How many rows are no listens, for each reason."""

    @property
    def has_times(self) -> bool:
        return self.spelling is not None

    @property
    def has_sessions(self) -> bool:
        return "session" in self.columns or self.playlist is not None

    @property
    def is_of_playlists(self) -> bool:
        return self.layout.is_playlist or bool(self.layout.lists)

    @property
    def left_out(self) -> int:
        return sum(self.reasons.values())

    @property
    def names_songs(self) -> bool:
        return not {"title", "artist", "line"}.isdisjoint(self.columns)

    def rows(self, connection: DuckDBPyConnection, also: Columns | None = None) -> str:
        """A query with a column for every role, NULL where the input lacks it."""
        columns = dict.fromkeys([*NAMES, "line", *self.layout.columns])
        columns |= {**self.columns, **(also or {})}
        columns["track_id"] = track_id_column(self.table)
        return render(
            "staging/named_rows",
            scan=self.table.scan(connection, columns),
            has=self.columns,
            rewrite=_WITH_CLOCK if "clock" in self.columns else self.layout.rewrite,
            playlist=self.playlist,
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
            has_dates_only=self.has_dates_only,
            zone=self.options["time_zone"],
            counts_local_seconds=self.options["time_zone"] and self._counts_local_seconds,
            decimal_commas=any("," in count for count in counts),
            dotted_thousands=self.table.dotted_thousands and not has_decimals,
            quoted=self.table.quoted,
            max_plays=MAX_PLAYS,
            numbered=numbered,
        )

    def prepare(self, connection: DuckDBPyConnection) -> None:
        """Says how the input is read, and settles all that must be known before it is scanned."""
        notes = [describe(self.table, self.columns, self.layout)]
        if self.layout is LINES:
            notes = [f'{self.table.name}: read as "artist - title" lines']
        if "user_id" not in self.columns:
            notes.append("all are one person's plays")
        if "song_id" not in self.columns and "artist" in self.columns:
            notes.append('song ids are "artist - title" (see --song-column)')
        if "plays" not in self.columns:
            has_more = len(self.table.header or ()) > len(self.columns) or "rating" in self.columns
            notes.append("each row is one play" + (" (see --plays-column)" if has_more else ""))
        if self.playlist is not None:
            notes = [f"{self.table.name}: read as the playlist {shown(self.playlist)}"]
        log.info("%s", "; ".join(notes))
        self._check_columns()
        # Counting what is left out reads the input whole, so it must be known to be readable.
        self.table.prepare(connection, thorough=self._leaves_out)
        try:
            if "time" in self.columns:
                self._choose_spelling(connection)
            if self.options["skip_bad_rows"] or self.table.malformed.count:
                self.table.report(self.bad_rows(connection), self.options["skip_bad_rows"])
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

    @property
    def _counts_local_seconds(self) -> bool:
        """A player that knows no zone writes its own clock as a Unix time."""
        paths = self.table.paths if "scrobbler" in self.layout.name else ()
        return any(b"#TZ/UNKNOWN" in File("", path).start(200) for path in paths)

    def _check_columns(self) -> None:
        table, at = self.table, self.columns.get("milliseconds")
        if at is not None and self.options["min_seconds"] and mostly(table, at, _GROUPED):
            raise InputError(
                f"{table.name}: the milliseconds in {label(table, at)} have thousands separators. "
                "Save them as plain numbers, or pass --min-seconds 0 to keep every play."
            )
        for at, holding, flag in () if self.layout.marks else unused(table, self.columns):
            advice = f"If it has {holding}, name it with {flag}, and load it afresh."
            log.warning(f"{table.name}: {label(table, at)} is not used. {advice}")

    def _choose_spelling(self, connection: DuckDBPyConnection) -> None:
        """By the first rows if they leave no doubt. A time spelled otherwise is a bad row."""
        given, usual = self.options["time_format"], self.layout.time_format
        candidates = times.spellings(connection, given)
        if usual and not given:
            candidates.insert(0, [usual])
        first = [] if "clock" in self.columns else self._first_values("time")
        fits = times.best(connection, candidates, values=first)
        is_decisive = 2 * fits[0].read > fits[0].times
        if len(fits) > 1 or not is_decisive or fits[0].read == fits[0].at_midnight:
            self.bad_rows(connection)  # This tidies the file, if it cannot be scanned as it is.
            candidates = [fit.spelling for fit in fits] if is_decisive else candidates
            fits = times.best(connection, candidates, rows=self.rows(connection))
        spelling, count, read, at_midnight = fits[0]
        is_clear = 2 * read > count and (len(fits) == 1 or spelling == [usual])
        if count and (given or is_clear):
            self.spelling, self.has_dates_only = spelling, read == at_midnight > 1
        elif count:
            log.warning(
                "%s: read without times, as those in %s %s. Say how they are written with "
                "--time-format, such as '%%d/%%m/%%Y %%H:%%M' or unix.",
                self.table.name,
                label(self.table, self.columns["time"] or 0),
                "may have the day or the month first" if 2 * read > count else "cannot be read",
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
