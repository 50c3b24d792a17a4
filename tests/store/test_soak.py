"""Readers and writers in separate processes, with writers killed at random.

Each add is a new user with two plays, numbered by its writer. So in every state that existed, each
user has both songs, and a writer's users have no gap in their numbers.
"""

import gc
import os
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from songrec_sql import Recommender
from tests.mishaps import CONTEXT

SECONDS = float(os.environ.get("SONGREC_SOAK_SECONDS", "3"))
WRITERS = ("a", "b")
PROGRESS = """
    SELECT user_id[1], count(*), sum(play_count), max(user_id[2:]::INTEGER)
    FROM plays GROUP BY ALL
"""


def entries(folder):
    return list(Path(folder).iterdir())


def plays(writer, number):
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta([number, number + 0.5], unit="h")
    rows = {"user_id": f"{writer}{number}", "song_id": ["x", "y"], "played_at": times}
    return pd.DataFrame(rows)


def progress(music):
    """Each writer's last number, after checking that the state is whole."""
    rows = list(music.sql(PROGRESS).itertuples(index=False))
    assert all(listens == count == 2 * (last + 1) for _, listens, count, last in rows), rows
    return {writer: last for writer, _, _, last in rows}


def write(store, temp_dir, index, acknowledged):
    with Recommender.open(store, threads=1, temp_dir=temp_dir) as music:
        while True:
            # After a kill this may repeat an add that landed, which must count once.
            music.add(plays(WRITERS[index], acknowledged[index] + 1))
            acknowledged[index] += 1
            time.sleep(0.05)


def read(store, temp_dir, acknowledged, stop):
    def ask(until):
        while time.monotonic() < until and not stop.value:
            promised = list(acknowledged)
            seen = progress(music)
            assert all(seen[w] >= last for w, last in zip(WRITERS, promised, strict=True))
            assert list(music.similar("x")["similarity"]) == [1]
            time.sleep(0.02)

    usage = []
    with Recommender.open(store, threads=1, temp_dir=temp_dir) as music:
        while not stop.value:
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(ask, [time.monotonic() + SECONDS / 8] * 4))
            gc.collect()
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            usage.append((pages * os.sysconf("SC_PAGE_SIZE"), len(entries("/proc/self/fd"))))
            assert len(entries(temp_dir)) <= 1
    (memory, descriptors), (last_memory, last_descriptors) = usage[len(usage) // 4], usage[-1]
    assert last_memory < memory + 100e6, usage
    assert last_descriptors <= descriptors + 2, usage
    assert not entries(temp_dir)


@pytest.mark.skipif(sys.platform != "linux", reason="Reads /proc")
def test_readers_and_writers_under_kills(tmp_path):
    folders = {name: tmp_path / name for name in ("store", "writers", "0", "1")}
    for folder in folders.values():
        folder.mkdir()
    store = folders["store"] / "music.duckdb"
    Recommender.from_files([plays(writer, 0) for writer in WRITERS], db=store).close()
    first_size = store.stat().st_size
    # With no locks, since a killed writer would keep one.
    acknowledged, stop = CONTEXT.RawArray("i", len(WRITERS)), CONTEXT.RawValue("b")

    def start(target, *arguments):
        process = CONTEXT.Process(target=target, args=(store, *arguments), daemon=True)
        process.start()
        return process

    readers = [start(read, folders[name], acknowledged, stop) for name in "01"]
    writers = [start(write, folders["writers"], index, acknowledged) for index in (0, 1)]
    deadline = time.monotonic() + SECONDS
    try:
        while time.monotonic() < deadline:
            # A kill waits for an add, so that a slow machine does more than start processes.
            before, patience = sum(acknowledged), time.monotonic() + 60
            while sum(acknowledged) == before:
                assert time.monotonic() < patience
                time.sleep(0.05)
            time.sleep(random.uniform(0, 0.6))
            assert all(process.is_alive() for process in readers + writers)
            index = random.randrange(len(WRITERS))
            writers[index].kill()
            writers[index].join()
            writers[index] = start(write, folders["writers"], index, acknowledged)
    finally:
        stop.value = True
        for process in writers:
            process.kill()
        for process in readers + writers:
            process.join(60)
    assert [reader.exitcode for reader in readers] == [0, 0]
    with Recommender.open(store) as music:
        seen = progress(music)
        assert all(seen[w] - last in (0, 1) for w, last in zip(WRITERS, acknowledged, strict=True))
        music.add(plays("c", 0))  # It clears what a killed writer left.
    kept = sum(file.stat().st_size for file in folders["store"].rglob("*"))
    assert kept <= 2 * first_size + 1000 * sum(acknowledged)
