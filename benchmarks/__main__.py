"""Generates data, runs songrec-sql and its peers in turn, and prints a table of times."""

import secrets
from pathlib import Path

import click
import numpy as np

from benchmarks import bulk, cold, live, models, sequence, variations, warm
from benchmarks.data import Data, generate
from benchmarks.measure import HEADER, hardware

JOBS = {
    job.__name__: job
    for job in (
        cold.reading, cold.other_files, cold.adding, cold.startup, warm.loaded, warm.names,
        bulk.neighbours, warm.heaviest, bulk.exact_batch, models.measures,
        variations.variations, bulk.long_history,
        bulk.evaluation, cold.growth, models.learning, models.tuning, live.live,
        sequence.following,
    )
}  # fmt: skip
LONG_JOBS = ("evaluation", "growth", "learning", "tuning")
FILE = click.Path(exists=True, path_type=Path)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("jobs", nargs=-1, type=click.Choice(list(JOBS)))
@click.option("--dir", "folder", type=click.Path(path_type=Path), default="benchmark-data")
@click.option("--scale", default=1.0, help="Of the synthetic data; 1 is 48 million rows.")
@click.option("--triplets", type=FILE, help="Your own file instead: tab-separated, no header.")
@click.option("--metadata", type=FILE, help="Its track_metadata.db.")
@click.option("--timed", type=FILE, help="For `following`: a store, or a file, with ordered plays.")
@click.option("--users", default=60, help="How many random users to ask about.")
@click.option("--repeats", default=3, help="Runs of each long job.")
@click.option("--adds", default=100, help="How many batches of 10,000 rows to add.")
@click.option("--test-users", default=10_000, help="How many users to evaluate.")
@click.option("--seed", type=int, help="For the choice of users.  [default: a fresh one]")
def main(jobs, folder, scale, triplets, metadata, timed, seed, **sizes):
    folder.mkdir(parents=True, exist_ok=True)
    if timed and jobs != ("following",):
        raise click.UsageError("--timed is for the job following alone.")
    if triplets is None and timed is None:
        triplets, metadata = generate(folder, scale)
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    data = Data(folder, triplets, metadata, np.random.default_rng(seed), timed=timed, **sizes)
    source = timed.name if timed else f"{triplets.name}: {data.matrix.by_user.nnz:,} listens"
    print(f"{source}; seed {seed}; {hardware()}\n")
    print(HEADER)
    for name in jobs or [name for name in JOBS if name not in LONG_JOBS]:
        JOBS[name](data)


if __name__ == "__main__":
    main()
