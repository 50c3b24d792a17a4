"""A store that is written while it is read."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pandas as pd

from benchmarks.data import generate, open_store, warm_up
from benchmarks.measure import MEMORY_LIMIT, Times, report
from songrec_sql import Recommender

SECONDS_BETWEEN_ADDS = 10
MILLION_ROWS = 0.02


def live(data):
    """Adds while an app reads, and threads that share a Recommender."""
    _adds_and_readers(data)
    _small_adds(data)
    _threads(data)


def _plays(data, users, songs, count):
    seconds = 1_700_000_000 + data.random.integers(10_000_000, size=count)
    rows = {
        "user_id": data.random.choice(users, count),
        "song_id": data.random.choice(songs, count),
    }
    return pd.DataFrame({**rows, "played_at": pd.to_datetime(seconds, unit="s")})


@contextmanager
def _asking(recommender, users):
    """Times one question after another, until the block ends."""
    times, done = Times(), threading.Event()

    def ask():
        for user in itertools.cycle(users):
            times.call(recommender.recommend, user)
            if done.is_set():
                return

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask)
        try:
            yield times
        finally:
            done.set()
        asking.result()


def _adds_and_readers(data):
    store, path = data.folder / "live.duckdb", data.folder / "more.csv"
    matrix, load, adds = data.matrix, Times(), Times()
    load.songrec("load", data.triplets, "--db", store, "--replace")
    askers = matrix.user_ids[data.sample_users(data.users)]
    users = matrix.user_ids[data.sample_users(1000)]
    songs = matrix.song_ids[data.random.choice(matrix.by_user.indices, 10_000)]
    with open_store(store) as recommender:
        warm_up(recommender.recommend, askers[0])
        with _asking(recommender, askers) as idle:
            time.sleep(SECONDS_BETWEEN_ADDS)
        with _asking(recommender, askers) as busy:
            for _ in range(data.repeats):
                _plays(data, users, songs, 10_000).to_csv(path, index=False)
                adds.songrec("add", path, "--db", store)
                time.sleep(max(0, SECONDS_BETWEEN_ADDS - adds.seconds[-1]))
    report("`add` 10,000 plays, with a reader running", adds, "our `load`", load, 0.2)
    report("Top 10, with an `add` every 10 s", busy, "ours when idle", idle, "2 (p95)")
    store.unlink()


def _small_adds(data):
    triplets, _ = generate(data.folder, MILLION_ROWS)
    store, load, adds = data.folder / "live.duckdb", Times(), Times()
    options = {"db": store, "replace": True, "memory_limit": MEMORY_LIMIT}
    for _ in range(data.repeats):
        load.call(Recommender.from_files, triplets, **options).close()
    with open_store(store) as recommender:
        known = recommender.sql("FROM plays USING SAMPLE 1000")
        for _ in range(3 * data.repeats):
            adds.call(recommender.add, _plays(data, known["user_id"], known["song_id"], 100))
    report("`.add` 100 plays to a million", adds, "our `.from_files`", load, 0.25)
    store.unlink()


def _threads(data):
    triplets, _ = generate(data.folder, 0.001)
    store, times = data.folder / "live.duckdb", {1: Times(), 4: Times()}
    with Recommender.from_files(triplets, db=store, replace=True) as recommender:
        users = recommender.sql("FROM plays USING SAMPLE 100")["user_id"]
        warm_up(recommender.recommend, users[0])
        for _, count in itertools.product(range(data.repeats), times):
            with ThreadPoolExecutor(count) as pool:
                times[count].call(lambda: list(pool.map(recommender.recommend, users)))
    report("100 questions on 4 threads, small store", times[4], "ours on 1", times[1], 0.625)
    store.unlink()
