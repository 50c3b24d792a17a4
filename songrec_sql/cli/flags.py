"""Makes flags of declared options, and has the flags that several commands share."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable
from typing import Any

import click
from click import option

from songrec_sql.options import kinds
from songrec_sql.options.data import Resources, SourceOptions
from songrec_sql.output import FORMATS

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]

FILE = click.Path(readable=False, allow_dash=True)


def of(*groups: type) -> Decorator:
    """The flags of these groups of options."""
    return group(*(flag(*named) for each in groups for named in kinds.declared(each).items()))


def flag(name: str, declared: kinds.Option, **overrides: Any) -> Decorator:
    settings: dict[str, Any] = {"help": declared.help, "metavar": declared.metavar}
    match declared:
        case kinds.Flag():
            settings["is_flag"] = True
            if "/" in "".join(declared.flags):
                settings["default"] = None  # Neither --x nor --no-x.
        case kinds.Count(low=low, high=high):
            settings["type"] = click.IntRange(
                int(low), None if high == kinds.MAX_COUNT else int(high)
            )
        case kinds.Number(low=low, high=high):
            settings["type"] = click.FloatRange(
                low, None if high == math.inf else high, declared.above_low
            )
        case kinds.Choice():
            settings["type"] = click.Choice(declared.choices)
        case kinds.Folder():
            settings["type"] = click.Path(file_okay=False)
        case kinds.File() | kinds.Names(in_files=True):
            settings["type"] = FILE
        case kinds.Tags():
            settings["metavar"] = "COLUMN=VALUE"
    if isinstance(declared, kinds.Names | kinds.Choices | kinds.Tags):
        settings.update(multiple=True, help=f"{declared.help} Repeatable.")
    if declared.default is not None:
        settings.update(default=declared.default, show_default=True)
    elif declared.when_unset:
        settings["help"] += f"  [default: {declared.when_unset}]"
    return option(*(declared.flags or [kinds.flag_of(name)]), name, **settings | overrides)


def group(*decorators: Decorator) -> Decorator:
    def apply(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def examples(*lines: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  songrec {line}" for line in lines)


def _log_at(level: int) -> Callable[[click.Context, click.Parameter, bool], None]:
    def callback(_context: click.Context, _parameter: click.Parameter, chosen: bool) -> None:
        if chosen:
            logging.getLogger("songrec_sql").setLevel(level)

    return callback


def _switch(*names: str, level: int, help: str) -> Decorator:
    return option(*names, is_flag=True, expose_value=False, callback=_log_at(level), help=help)


def db(*, required: bool) -> Decorator:
    return option(
        "--db",
        type=FILE,
        envvar="SONGREC_DB",
        show_envvar=True,
        required=required,
        help="The store.",
    )


verbosity = group(
    _switch("-v", "--verbose", level=logging.DEBUG, help="Say more on stderr."),
    _switch("-q", "--quiet", level=logging.WARNING, help="Only warnings and errors on stderr."),
)
resources = group(of(Resources), verbosity)
metadata = option(
    "--metadata", type=FILE, multiple=True, help="Titles, artists and other columns. Repeatable."
)
data = group(
    db(required=False),
    option("--triplets", type=FILE, multiple=True, help="Read these listens, with no store."),
    metadata,
    of(SourceOptions),
    resources,
)
report_output = group(
    option("--format", type=click.Choice(FORMATS), help="[default: by suffix, else table]"),
    option("-o", "--output", type=FILE, help="Write to this file."),
)
output = group(
    report_output,
    option(
        "--path-prefix", metavar="ROOT", help="The folder or URL for a playlist's relative paths."
    ),
)
