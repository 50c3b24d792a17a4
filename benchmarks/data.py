"""The files that a run works on, each made when first needed."""

import shutil
import threading
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb
import numpy as np

from benchmarks import peers
from benchmarks.measure import MEMORY_LIMIT, Times, note
from songrec_sql import Recommender
from songrec_sql.demo import generator

SECONDS_TO_WARM_UP = 1.5
# The listens of a timed log come in order of time, and a user's follow each other in sittings.
REWRITES = {
    "shuffled": "SELECT * FROM triplets ORDER BY hash(column0, column1)",
    "timed": """
        SELECT column0, column1, 1600000000 + hash(column0, hash(column1) % 4) % 30000000
            + hash(column0, column1) % 3600 AS played_at
        FROM triplets ORDER BY played_at
    """,
}


def generate(folder, scale):
    """Synthetic triplets and metadata, kept for later runs."""
    triplets, metadata = folder / f"triplets-{scale:g}.txt", folder / f"tracks-{scale:g}.db"
    done = Path(f"{triplets}.done")
    if not done.exists():
        note(f"Generating {triplets}")
        catalogue = generator.Catalogue(generator.Size.scaled(scale), seed=1)
        generator.write_triplets(catalogue, triplets)
        generator.write_metadata(catalogue, metadata)
        done.touch()
    return triplets, metadata


@dataclass
class Data:
    folder: Path
    triplets: Path
    metadata: Path | None
    random: np.random.Generator
    users: int
    repeats: int
    adds: int
    test_users: int
    timed: Path | None = None

    @cached_property
    def matrix(self):
        return peers.read_with_polars(self.triplets)

    @cached_property
    def history_sizes(self):
        return np.diff(self.matrix.by_user.indptr)

    def sample_users(self, count):
        """Row numbers of random users."""
        everyone = len(self.matrix.user_ids)
        return self.random.choice(everyone, min(count, everyone), replace=False)

    @cached_property
    def loaded(self):
        """The store, and the time that loading took."""
        path, times = self.folder / "loaded.duckdb", Times()
        metadata = ["--metadata", self.metadata] if self.metadata else []
        times.songrec("load", self.triplets, *metadata, "--db", path, "--replace")
        return path, times

    @property
    def store(self):
        return self.loaded[0]

    def rewritten(self, name):
        path = self.folder / f"{name}-{self.triplets.name}"
        if not path.exists():
            with duckdb.connect(config={"temp_directory": str(self.folder / "spill")}) as db:
                db.read_csv(self.triplets, sep="\t", header=False, all_varchar=True).query(
                    "triplets", REWRITES[name]
                ).to_csv(str(path), sep="\t", header=False)
        return path

    def copy_of_store(self, name):
        return shutil.copyfile(self.store, self.folder / f"{name}.duckdb")

    @cached_property
    def indexed(self):
        """An indexed copy of the store, and the time that indexing took."""
        path, times = self.copy_of_store("indexed"), Times()
        times.songrec("index", "--db", path)
        return path, times


def open_store(path):
    return Recommender.open(path, memory_limit=MEMORY_LIMIT)


def warm_up(ask, *arguments, **options):
    """Asks until the arrays have taken over from SQL. Returns the time that they took to load."""
    loading, end = Times(), time.monotonic() + SECONDS_TO_WARM_UP
    while time.monotonic() < end and not loading.seconds:
        ask(*arguments, **options)
        for thread in threading.enumerate():
            if thread.name == "songrec":
                loading.call(thread.join)
    ask(*arguments, **options)
    return loading
