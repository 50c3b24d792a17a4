"""The commands that measure and improve accuracy."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import option

from songrec_sql.cli import options as shared
from songrec_sql.cli.options import COUNT, FILE, Options, examples
from songrec_sql.db.engine import Engine
from songrec_sql.evaluation.protocols import ACCURACY_METRICS, DEFAULT_BUDGET, METRICS, PROTOCOLS
from songrec_sql.output import Destination, write
from songrec_sql.recommender import Recommender
from songrec_sql.settings import MAX_NEIGHBOURS, MAX_RESULTS, MEASURES, Resources

if TYPE_CHECKING:
    import pandas as pd

TEST_FILE_OPTIONS = ("user_column", "song_column", "plays_column", "encoding", "skip_bad_rows")

splitting = shared.group(
    option("--test", type=FILE, help="Hide the listens in this file, instead of a random part."),
    option("--protocol", type=click.Choice(list(PROTOCOLS)), help="[default: holdout]"),
    option("--at", type=click.IntRange(1, MAX_RESULTS), metavar="K",
           help="Length of the lists.  [default: 10; msd 500; liang 20]"),
    option("--hidden-share", type=float, help="Of each user's songs.  [default: 0.2; msd 0.5]"),
    option("--max-users", type=COUNT, help="Score a random sample of this many users."),
    option("--seed", type=int, default=1, show_default=True, help="For the split and the sample."),
    option("--min-listeners", type=COUNT, help="Only songs with so many listeners.  [liang: 200]"),
    option("--min-songs", type=COUNT, help="Then only users with so many songs.  [liang: 20]"),
)  # fmt: skip


@click.command(
    epilog=examples(
        "evaluate --db music.duckdb --max-users 10000",
        "evaluate --triplets train.tsv --test test.tsv --shrink 93 --at 50",
    )
)
@splitting
@shared.measure
@shared.weighting
@shared.indexed
@option("-k", type=click.IntRange(1, MAX_NEIGHBOURS), help="Neighbours or EASE weights per song.")
@shared.output
@shared.data
def evaluate(**options: Any) -> None:
    """Measure how well a model finds hidden listens, beside popularity."""
    _report(Recommender.evaluate, options, _side_by_side)


@click.command(epilog=examples("tune --db music.duckdb --time-budget 300 --save"))
@option("--time-budget", type=float, default=DEFAULT_BUDGET, show_default=True, metavar="SECONDS",
        help="For the search.")  # fmt: skip
@option("--metric", type=click.Choice(ACCURACY_METRICS), default="ndcg", show_default=True,
        help="What to make highest.")  # fmt: skip
@option("--measure", "measures", type=click.Choice(list(MEASURES)), multiple=True,
        help="Search only this measure. Repeatable.")  # fmt: skip
@option("--listens-only", is_flag=True, help="Try no artist boost.")
@option("--song-share", type=float, metavar="X",
        help="Tune on this share of the songs.  [default: 1, or less on large data]")  # fmt: skip
@option("--save", is_flag=True, help="Make the best model the store's default.")
@option("--plot", type=FILE, help="Draw accuracy against coverage in this PNG, SVG or PDF.")
@splitting
@shared.output
@shared.data
def tune(**options: Any) -> None:
    """Find the most accurate measure and settings.

    The listens that evaluate would hide, given the same options, take no part.
    """
    if options["save"] and options["triplets"]:
        raise click.UsageError("--save needs --db: with --triplets nothing is kept.")
    plot, output, metric = options["plot"], options["output"], options["metric"]
    if plot and output and Path(plot).resolve() == Path(output).resolve():
        raise click.UsageError("--plot and --output name the same file.")
    shown = ["rank", "model", metric, f"{metric}_margin", "coverage"]
    _report(Recommender.tune, options, lambda board: board[shown])


def _report(
    method: Callable[..., pd.DataFrame],
    options: Options,
    for_people: Callable[[pd.DataFrame], pd.DataFrame],
) -> None:
    path, format = shared.checked_output(options)
    destination = Destination.choose(Path(path) if path else None, format)
    reading = {name: options[name] for name in TEST_FILE_OPTIONS} if options["test"] else {}
    if not options["triplets"]:  # They are for the test file alone.
        options.update(dict.fromkeys(reading))
    with shared.open_data(options) as recommender:
        results = method(recommender, **options, **reading)
    with closing(Engine(Resources())) as engine, engine.translating_errors():
        is_table = destination.format == "table"
        engine.connection.register("results", for_people(results) if is_table else results)
        write(engine.connection, "FROM results", destination, engine.scratch)


def _side_by_side(results: pd.DataFrame) -> pd.DataFrame:
    """A column for each model, and a row for each metric."""
    import pandas as pd

    columns = {"metric": [*(f"{name}@{results['at'][0]}" for name in METRICS), "users"]}
    for _, row in results.iterrows():
        cells = []
        for name in METRICS:
            margin = row.get(f"{name}_margin")
            cell = "" if pd.isna(row[name]) else f"{row[name]:.4f}"
            cells.append(cell if pd.isna(margin) else f"{cell} ± {margin:.4f}")
        columns[row["model"]] = [*cells, f"{row['users']:,}"]
    return pd.DataFrame(columns)


COMMANDS = (evaluate, tune)
