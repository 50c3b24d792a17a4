"""The groups of options that several commands take, and what they open."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from click import option
from click.core import ParameterSource

from songrec_sql.output import FORMATS, Destination
from songrec_sql.recommender import Recommender, Writer
from songrec_sql.settings import (
    MAX_RESULTS,
    MEASURES,
    WEIGHTINGS,
    ReadingOptions,
    ResourceOptions,
)

Function = Callable[..., Any]
Options = dict[str, Any]

FILE = click.Path(readable=False, allow_dash=True)
COUNT = click.IntRange(min=1)
LIST_COLUMNS = {"only_songs": "song_id", "exclude_songs": "song_id", "users": "user_id"}


def group(*decorators: Callable[[Function], Function]) -> Callable[[Function], Function]:
    def apply(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def examples(*lines: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  songrec {line}" for line in lines)


def take(options: Options, kind: type) -> Options:
    """Moves the keys of a TypedDict out of `options`."""
    return {name: options.pop(name) for name in kind.__annotations__ if name in options}


def once(*names: str, **settings: Any) -> Callable[[Function], Function]:
    """An option that is an error if repeated, where keeping only the last would lose input."""

    def only(_context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]) -> Any:
        if len(values) > 1:
            raise click.BadParameter("give it only once.")
        return next(iter(values), None)

    return option(*names, multiple=True, callback=only, **settings)


def _log_at(level: int) -> Callable[[click.Context, click.Parameter, bool], None]:
    def callback(_context: click.Context, _parameter: click.Parameter, chosen: bool) -> None:
        if chosen:
            logging.getLogger("songrec_sql").setLevel(level)

    return callback


def _switch(*names: str, level: int, help: str) -> Callable[[Function], Function]:
    return option(*names, is_flag=True, expose_value=False, callback=_log_at(level), help=help)


def db(*, required: bool) -> Callable[[Function], Function]:
    return option(
        "--db",
        type=FILE,
        envvar="SONGREC_DB",
        show_envvar=True,
        required=required,
        help="The store.",
    )


resources = group(
    option("--memory-limit", metavar="SIZE", help="Memory for DuckDB, like 1500MB. More spills."),
    option("--threads", type=COUNT, help="Threads for DuckDB.  [default: all cores]"),
    option("--temp-dir", type=click.Path(file_okay=False), help="Where temporary files go."),
    _switch("-v", "--verbose", level=logging.DEBUG, help="Say more on stderr."),
    _switch("-q", "--quiet", level=logging.WARNING, help="Only warnings and errors on stderr."),
)
reading = group(
    option("--metadata", type=FILE, multiple=True, help="Titles and artists. Repeatable."),
    once("--mismatches", type=FILE, help="Tracks that must not name a song."),
    option("--user-column", metavar="NAME", help="The column of user ids."),
    option("--song-column", metavar="NAME", help="The column of song ids."),
    option("--plays-column", metavar="NAME", help="The column of play counts."),
    option("--encoding", default="utf-8", metavar="CODEC", help="Of text files.  [default: utf-8]"),
    option("--skip-bad-rows", is_flag=True, help="Report bad rows and go on."),
)
data = group(
    db(required=False),
    option("--triplets", type=FILE, multiple=True, help="Read these listens, with no store."),
    reading,
    resources,
)
output = group(
    option("--format", type=click.Choice(FORMATS), help="[default: by suffix, else table]"),
    option("-o", "--output", type=FILE, help="Write to this file."),
)
how_many = option(
    "-n", type=click.IntRange(1, MAX_RESULTS), default=10, show_default=True, help="How many songs."
)
filters = group(
    option("--artist", "artists", multiple=True, help="Only this artist. Repeatable."),
    option("--exclude-artist", "exclude_artists", multiple=True, help="Not this one. Repeatable."),
    option("--min-year", type=int, help="Only songs of this year or later."),
    option("--max-year", type=int, help="Only songs of this year or earlier."),
    option("--min-listeners", type=COUNT, help="Only songs with this many listeners."),
    option("--only-songs", type=FILE, multiple=True, help="Only the songs in this file."),
    option("--exclude-songs", type=FILE, multiple=True, help="None of the songs in this file."),
    option("--include-heard", is_flag=True, help="Heard songs too."),
    option("--new-artists", is_flag=True, help="No artist that was heard."),
    option("--hide-duplicates", is_flag=True, help="No other id of a heard artist and title."),
    option("--max-per-artist", type=COUNT, help="At most this many songs by one artist."),
)
measure = group(
    option("--measure", type=click.Choice(list(MEASURES)), help="[default: saved, else jaccard]"),
    option("--shrink", type=float, help="Added to the measure's denominator."),
    option("--alpha", type=float, help="For asymmetric, tversky, rp3beta and ease."),
    option("--beta", type=float, help="For tversky, rp3beta and ease."),
    option("--power", type=float, help="Raises each similarity to this before the mean."),
    option("--regularization", type=float, help="For ease."),
    option("--confidence", type=float, help="For ease: how much it learns from play counts."),
    option("--artist-boost", type=float, help="Adds to the similarity of one artist's songs."),
)
weighting = option("--weighting", type=click.Choice(WEIGHTINGS), help="Of heard songs, by plays.")
indexed = option("--indexed", is_flag=True, help="Approximate: score from the index alone.")
scheduler = option("--scheduler", metavar="ADDRESS", help="Run the blocks on this Dask cluster.")


def files_read(options: Options) -> list[Path]:
    """Every file named on the command line, but the output."""
    names: list[str] = []
    for parameter in click.get_current_context().command.params:
        given = options.get(parameter.name or "")
        if parameter.type is FILE and given and parameter.name not in ("output", "plot"):
            names += [given] if isinstance(given, str) else given
    return [Path(name) for name in names]


def open_data(options: Options, *, temporary_store: Path | None = None) -> Recommender:
    """The data that the `data` options name. Takes those options out of `options`."""
    store, triplets, metadata = (options.pop(name) for name in ("db", "triplets", "metadata"))
    reading, resources = take(options, ReadingOptions), take(options, ResourceOptions)
    # --triplets outranks a store that only the environment names.
    named = click.get_current_context().get_parameter_source("db") == ParameterSource.COMMANDLINE
    if (triplets and named) or not (triplets or store):
        raise click.UsageError("Give either --db STORE (or set SONGREC_DB) or --triplets FILE.")
    if triplets:
        return Recommender.from_files(triplets, metadata, temporary_store, **reading, **resources)
    if metadata or any(value for name, value in reading.items() if name != "encoding"):
        raise click.UsageError(
            "--metadata and the options for reading listens go with --triplets. "
            "To name the songs of a store, use: songrec add --metadata FILE"
        )
    return Recommender.open(store, **resources)


def checked_output(options: Options) -> tuple[str | None, str | None]:
    """Takes the `output` options, and refuses a bad choice before any long work."""
    path, format = options.pop("output"), options.pop("format")
    Destination.choose(Path(path) if path else None, format, files_read(options))
    return path, format


@contextmanager
def answering(options: Options) -> Iterator[tuple[Recommender, Writer]]:
    """Takes the `data` and `output` options, and leaves the rest as `Recommender` takes them."""
    path, format = checked_output(options)
    for name, column in LIST_COLUMNS.items():
        if options.get(name):
            from songrec_sql.inputs import read_ids

            lists = (read_ids(file, options["encoding"], column) for file in options[name])
            options[name] = [item for items in lists for item in items]
    with open_data(options) as recommender:
        for name, value in list(options.items()):
            if value is None or value is False or value == ():
                del options[name]
        yield recommender, recommender.writing_to(path, format)
