"""Whole processes: reading files, loading, adding and starting up."""

import json
import math
import shutil

import duckdb
import numpy as np
import pandas as pd

from benchmarks.data import REWRITES, generate, open_store
from benchmarks.measure import Times, check_agree, note, report


def reading(data):
    """Raw files to the first answer, and to a store."""
    direct, load = _read(data, data.triplets, "")
    if data.metadata:
        named, store = ("--metadata", data.metadata), data.folder / "timed.duckdb"
        answer, loading = Times(), Times()
        for _ in range(data.repeats):
            answer.songrec("recommend", "--triplets", data.triplets, *named, "--user", _user(data))
            loading.songrec("load", data.triplets, *named, "--db", store, "--replace")
        report("First answer, with metadata", answer, "ours without", direct, 1.1)
        report("`load`, with metadata", loading, "ours without", load, 1.2)
        store.unlink()


def other_files(data):
    """The same rows in no order, and as a log with a time for each play."""
    for name in REWRITES:
        _read(data, data.rewritten(name), f", {name}")


def adding(data):
    """Adding to a large store."""
    load, store = Times(), data.folder / "timed.duckdb"
    load.songrec("load", data.triplets, "--db", store, "--replace")
    store.unlink()
    _adding(data, load)


def _user(data):
    return data.matrix.user_ids[np.argsort(data.history_sizes)[len(data.history_sizes) // 2]]


def _read(data, file, remark):
    user, store, peer = _user(data), data.folder / "timed.duckdb", "Polars + SciPy"
    direct, load, answer, build = Times(), Times(), Times(), Times()
    for _ in range(data.repeats):
        rows = direct.songrec("recommend", "--triplets", file, "--user", user, "--format", "json")
        expected = answer.process("-m", "benchmarks.peers", file, user)
        check_agree([(r["song_id"], r["score"]) for r in json.loads(rows)], json.loads(expected))
        store.unlink(missing_ok=True)
        load.songrec("load", file, "--db", store)
        build.process("-m", "benchmarks.peers", file)
    report(f"Raw file to first answer{remark}", direct, peer, answer, 0.75)
    report(f"`load`{remark}", load, peer, build, 1)
    note(f"The store is {store.stat().st_size / file.stat().st_size:.0%} of the file's size.")
    store.unlink()
    return direct, load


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
