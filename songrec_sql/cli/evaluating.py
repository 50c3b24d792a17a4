"""The commands that measure and improve accuracy."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import option

from songrec_sql.cli import flags
from songrec_sql.cli.flags import FILE, examples
from songrec_sql.cli.opening import Options, checked_output, open_data, read_lists
from songrec_sql.db.engine import Engine
from songrec_sql.options.data import ReadOptions, Resources
from songrec_sql.options.evaluating import Judged, SearchOptions, SessionGap, SplitOptions
from songrec_sql.options.kinds import take
from songrec_sql.options.protocols import METRICS, protocol_for
from songrec_sql.output import write
from songrec_sql.recommender import Recommender

if TYPE_CHECKING:
    import pandas as pd

test_file = option(
    "--test", type=FILE, help="Hide the listens in this file, instead of a part of the data."
)


@click.command(
    epilog=examples(
        "evaluate --db music.duckdb --max-users 10000",
        "evaluate --triplets train.tsv --test test.tsv --shrink 93 --at 50",
        "evaluate --db music.duckdb --split-at 2024-06-01 --half-life 30d",
        "evaluate --db music.duckdb --protocol next --max-per-artist 2",
    )
)
@test_file
@flags.of(Judged)
@flags.report_output
@flags.data
def evaluate(**options: Any) -> None:
    """Measure how well a model finds hidden listens, beside popularity."""
    _report(Recommender.evaluate, options, _side_by_side)


@click.command(epilog=examples("tune --db music.duckdb --trials 100 --save"))
@test_file
@flags.of(SearchOptions, SplitOptions, SessionGap)
@flags.report_output
@flags.data
def tune(**options: Any) -> None:
    """Find the most accurate measure and settings.

    The listens that evaluate would hide, given the same options, take no part.
    """
    if options["save"] and options["triplets"]:
        raise click.UsageError("--save needs --db: with --triplets nothing is kept.")
    plot, output, metric = options["plot"], options["output"], protocol_for(options).metric
    if plot and output and Path(plot).resolve() == Path(output).resolve():
        raise click.UsageError("--plot and --output name the same file.")
    shown = ["rank", "model", metric, f"{metric}_margin", "coverage"]
    _report(Recommender.tune, options, lambda board: board[shown])


def _report(
    method: Callable[..., pd.DataFrame],
    options: Options,
    for_people: Callable[[pd.DataFrame], pd.DataFrame],
) -> None:
    destination = checked_output(options)
    if destination.is_playlist:
        raise click.UsageError("Scores make no playlist. Choose another --format or --output.")
    read_lists(options)
    # With a store, the options for reading are for the test file alone.
    shared = dict(options) if options["triplets"] else options
    reading = take(ReadOptions, shared) if options["test"] else {}
    with open_data(options) as recommender:
        given = {name: value for name, value in options.items() if value != ()}
        results = method(recommender, **given, **reading)
    with closing(Engine(Resources())) as engine, engine.translating_errors():
        is_table = destination.format == "table"
        engine.connection.register("results", for_people(results) if is_table else results)
        write(engine.connection, "FROM results", destination, engine.scratch)


def _side_by_side(results: pd.DataFrame) -> pd.DataFrame:
    """A column for each model, and a row for each metric."""
    import pandas as pd

    counts = [name for name in ("users", "cases") if name in results]
    columns = {"metric": [*(f"{name}@{results['at'][0]}" for name in METRICS), *counts]}
    for _, row in results.iterrows():
        cells = []
        for name in METRICS:
            margin = row.get(f"{name}_margin")
            cell = "" if pd.isna(row[name]) else f"{row[name]:.4f}"
            cells.append(cell if pd.isna(margin) else f"{cell} ± {margin:.4f}")
        columns[row["model"]] = [*cells, *(f"{row[name]:,}" for name in counts)]
    return pd.DataFrame(columns)


COMMANDS = (evaluate, tune)
