"""The options that favour recent plays. Their formula is in sql/method/recency.sql."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Annotated, Any, TypedDict

from songrec_sql.errors import OptionError
from songrec_sql.options.kinds import Duration, Moment, declared


class RecencyOptions(TypedDict, total=False):
    half_life: Annotated[
        str | timedelta | None,
        Duration("A play this much older counts half: 12h, 30d, 2w, 1y.", metavar="TIME"),
    ]
    since: Annotated[
        str | date | None, Moment("Only plays from this date or time on, in UTC.", metavar="DATE")
    ]


def recency_in(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the options that favour recent plays, and are set."""
    return {name: options[name] for name in declared(RecencyOptions) if options.get(name)}


def refuse_recency(options: Mapping[str, Any]) -> None:
    """For seed songs, which have no times."""
    if given := recency_in(options):
        raise OptionError(f"{min(given)} goes with a user or a history file, not with seed songs.")
