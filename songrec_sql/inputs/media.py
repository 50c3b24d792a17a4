"""Finds the columns that tell a player where a song is, which it is and how long it lasts."""

from __future__ import annotations

from typing import NamedTuple

from songrec_sql.inputs import known
from songrec_sql.inputs.columns import label, mostly, place, positions
from songrec_sql.inputs.options import log
from songrec_sql.inputs.table import Table, is_nested

_DURATION = r"[-\d.,:'\u2019\s]+([eE][-+]?\d+|ms|s|sec|min)?|\d+ days? .*"
# For each role, its names and what its cells must mostly be: a `location` can also be a town.
_ROLES = {
    "location": (known.LOCATIONS, r"(?s).*[/\\].*|\w+:\S+|.*\.\w{2,4}"),
    "duration": (f"{known.SECONDS} {known.MILLISECONDS}", _DURATION),
    "musicbrainz_id": (known.MUSICBRAINZ_IDS, r".+"),
    "is_missing": (known.MISSING, r"(?i)[01](\.0)?|true|false|t|f|yes|no"),
}
# Few songs last for 10,000 seconds, so a column of such numbers has milliseconds.
_TOO_MANY_SECONDS = r"\d{5,}([.,]\d*)?|\d([.,]\d+)?[eE]\+?0?[4-6]"
# Numbers this large could be milliseconds, microseconds or nanoseconds.
_TOO_MANY_MILLISECONDS = r"\d{8,}([.,]\d*)?|\d([.,]\d+)?[eE]\+?(0?[7-9]|[1-9]\d)"


class Media(NamedTuple):
    roles: dict[str, list[int]]
    """For each role that the input has, the positions of its columns, best first."""
    in_milliseconds: set[int]

    @property
    def positions(self) -> set[int]:
        return {at for places in self.roles.values() for at in places}


def find_media(table: Table, layout: known.Layout | None = None) -> Media:
    """The columns of metadata or, given their layout, of listens."""
    roles = {
        role: [at for at in positions(table, [names]) if _may_hold(table, at, pattern)]
        for role, (names, pattern) in _ROLES.items()
    }
    if layout:
        del roles["is_missing"]
        width = len(next(iter(table.sample), ()))
        places = {role: place(table, column) for role, column in layout.media.items()}
        roles |= {role: [] if at is None or at >= width else [at] for role, at in places.items()}
    named, durations = positions(table, [known.MILLISECONDS]), roles["duration"]
    for at in [at for at in durations if at not in named]:
        if mostly(table, at, _TOO_MANY_MILLISECONDS):
            durations.remove(at)
            log.warning(
                f"{table.name}: {label(table, at)} is not read as durations, as the unit of such "
                "large numbers is unclear. Give seconds, or milliseconds in a column duration_ms."
            )
    in_milliseconds = {
        at for at in durations if at in named or mostly(table, at, _TOO_MANY_SECONDS)
    }
    return Media({role: places for role, places in roles.items() if places}, in_milliseconds)


def _may_hold(table: Table, at: int, pattern: str) -> bool:
    is_empty = not any(row[at].strip() for row in table.sample)
    return not is_nested(table.type_of(at)) and (is_empty or mostly(table, at, pattern))
