"""Whole processes: reading files, loading, adding and starting up."""

import json
import math
import shutil

import duckdb
import numpy as np
import pandas as pd

from benchmarks import peers
from benchmarks.data import generate, open_store
from benchmarks.measure import Times, check_agree, note, report


def reading(data):
    """Raw files to the first answer, and to a store."""
    median_user = np.argsort(data.history_sizes)[len(data.history_sizes) // 2]
    user = data.matrix.user_ids[median_user]
    store = data.folder / "timed.duckdb"
    direct, load = Times(), Times()
    theirs = {name: Times() for name in peers.READERS}
    for _ in range(data.repeats):
        rows = direct.songrec(
            "recommend", "--triplets", data.triplets, "--user", user, "--format", "json"
        )
        for name, times in theirs.items():
            if not times.seconds or name == _fastest(theirs):
                expected = times.process("-m", "benchmarks.peers", name, data.triplets, user)
                ours = [(row["song_id"], row["score"]) for row in json.loads(rows)]
                check_agree(ours, json.loads(expected))
    for name, times in theirs.items():
        report("Raw file to first answer", direct, name, times, 0.5)
    name, build = _fastest(theirs), Times()
    for _ in range(data.repeats):
        load.songrec("load", data.triplets, "--db", store, "--replace")
        build.process("-m", "benchmarks.peers", name, data.triplets)
    report("`load`", load, name, build, 1)
    store.unlink()
    share = data.store.stat().st_size / data.triplets.stat().st_size
    note(f"The store, with its metadata, is {share:.0%} of the size of the listens.")
    _adding(data, load)


def _fastest(times):
    return min(times, key=lambda name: times[name].median if times[name].seconds else np.inf)


def _adding(data, load):
    store, path = data.copy_of_store("added"), data.folder / "more.csv"
    matrix, times, before, after = data.matrix, Times(), Times(), Times()
    for number in range(data.adds):
        # Half of the rows are by users whom the store knows.
        users = [*matrix.user_ids[data.sample_users(500)], *(f"{number}-{n}" for n in range(500))]
        songs = matrix.song_ids[data.random.choice(matrix.by_user.indices, 10_000)]
        rows = {"user_id": data.random.choice(users, 10_000), "song_id": songs}
        pd.DataFrame(rows).to_csv(path, index=False)
        times.songrec("add", path, "--db", store)
    report("`add` 10,000 rows", times, "our `load`", load, 0.1)
    with open_store(data.store) as fresh, open_store(store) as added:
        for user in matrix.user_ids[data.sample_users(data.users)]:
            before.call(fresh.recommend, user)
            after.call(added.recommend, user)
    report(f"Top 10 after {data.adds} adds", after, "ours before", before, 1)
    store.unlink()


def startup(data):
    """A query on a small store."""
    triplets, metadata = generate(data.folder, 0.001)
    store = data.folder / "small.duckdb"
    Times().songrec("load", triplets, "--metadata", metadata, "--db", store, "--replace")
    user = triplets.read_text().split(maxsplit=1)[0]
    ours, bare = Times(), Times()
    for _ in range(7 * data.repeats):
        ours.songrec("recommend", "--db", store, "--user", user)
        bare.process("-c", "import duckdb")
    report("`recommend`, small store, whole process", ours, "`import duckdb`", bare, 3)


def growth(data):
    """A tenth of the users, all of them, and ten copies of each, read from Parquet."""
    store, smallest = data.folder / "grown.duckdb", None
    users = data.matrix.user_ids[data.sample_users(9)]
    for factor in (0.1, 1, 10):
        load, query = Times(), Times()
        load.songrec("load", _resized(data, factor, users), "--db", store, "--replace")
        for user in users:
            query.songrec("recommend", "--db", store, "--user", f"{user}-0")
        store.unlink()
        smallest = smallest or (load, query)
        for job, times, base in zip(("load", "recommend"), (load, query), smallest, strict=True):
            report(f"`{job}`, {factor:g} x the rows", times, "ours at 0.1 x", base, factor * 10)


def _resized(data, factor, kept_users):
    folder = data.folder / "resized"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    query = """
        COPY (
            SELECT column0 || '-' || $copy AS user_id, column1 AS song_id, column2 AS play_count
            FROM read_csv($triplets, delim = '\t', header = false, all_varchar = true)
            WHERE hash(column0) % 10 < $tenths OR column0 IN $kept
        ) TO $part
    """
    for copy in range(math.ceil(factor)):
        values = {"triplets": str(data.triplets), "part": str(folder / f"{copy}.parquet")}
        duckdb.execute(
            query, {**values, "copy": copy, "tenths": 10 * factor, "kept": [*kept_users]}
        )
    return folder
