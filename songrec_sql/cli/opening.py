"""Opens the data and the output that a command's flags name."""

from __future__ import annotations

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from songrec_sql.cli.flags import FILE
from songrec_sql.options.asking import Filters, Users
from songrec_sql.options.data import ReadOptions, Resources, SourceOptions
from songrec_sql.options.kinds import Names, declared, take
from songrec_sql.output import Destination
from songrec_sql.query.writing import Writer
from songrec_sql.recommender import Recommender

Options = dict[str, Any]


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
    reading, resources = take(SourceOptions, options), take(Resources, options)
    # --triplets outranks a store that only the environment names.
    named = click.get_current_context().get_parameter_source("db") == ParameterSource.COMMANDLINE
    if (triplets and named) or not (triplets or store):
        raise click.UsageError("Give either --db STORE (or set SONGREC_DB) or --triplets FILE.")
    if triplets:
        return Recommender.from_files(triplets, metadata, temporary_store, **reading, **resources)
    if metadata or any(_is_set(name, value) for name, value in reading.items()):
        raise click.UsageError(
            "--metadata and the options for reading listens go with --triplets or a history. "
            "To name the songs of a store, use: songrec add --metadata FILE"
        )
    return Recommender.open(store, **resources)


def _is_set(name: str, value: object) -> bool:
    unset = False if name == "skip_bad_rows" else declared(SourceOptions)[name].default
    return name != "encoding" and value not in (None, unset)


def history_reading(options: Options) -> Options:
    """The reading options for an exported history, which takes those that no other file needs."""
    if options["triplets"]:
        # The flags that describe one file's layout then describe the listens.
        return {name: options[name] for name in ("encoding", "skip_bad_rows", "min_seconds")}
    reading = dict(take(ReadOptions, options))
    options["encoding"] = reading["encoding"]  # Lists of songs are read with it too.
    return reading


def checked_output(options: Options) -> Destination:
    """Takes the `output` options, and refuses a bad choice before any long work."""
    path, format = options.pop("output"), options.pop("format")
    destination = Destination.choose(Path(path) if path else None, format, files_read(options))
    return destination.rooted_at(options.pop("path_prefix", None))


def read_lists(options: Options) -> None:
    """Replaces each option's files of ids with the ids."""
    for name, option in (declared(Filters) | declared(Users)).items():
        if isinstance(option, Names) and option.in_files and options.get(name):
            from songrec_sql.inputs import read_ids

            lists = (read_ids(file, options["encoding"], option.column) for file in options[name])
            options[name] = [item for items in lists for item in items]


@contextmanager
def answering(options: Options) -> Iterator[tuple[Recommender, Writer]]:
    """Takes the `data` and `output` options, and leaves the rest as `Recommender` takes them."""
    path, format, path_prefix = checked_output(options)
    read_lists(options)
    with open_data(options) as recommender:
        for name, value in list(options.items()):
            if value is None or value is False or value == ():
                del options[name]
        writer = recommender.writing_to(path, format, path_prefix=path_prefix)
        writer.notes_thin_evidence = path is None and _has_reader()
        yield recommender, writer


def _has_reader() -> bool:
    """Whether answers go to a terminal, whose user has not asked for quiet."""
    return sys.stdout.isatty() and logging.getLogger("songrec_sql").isEnabledFor(logging.INFO)
