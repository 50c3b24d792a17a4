"""An open Recommender follows its store, and threads share it."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from songrec_sql import Recommender, StoreError
from songrec_sql.db.engine import Engine
from songrec_sql.db.planning import Planning
from songrec_sql.store import files, opening
from tests.interfaces import PATIENCE, run, tuples
from tests.worlds import BY_HAND

MORE = pd.DataFrame({"user_id": ["gus", "gus"], "song_id": ["a", "g"]})


@pytest.fixture
def store(hand_store, copy_of):
    return copy_of(hand_store)


@pytest.fixture(params=["file", "memory"])
def music(request, store, tmp_path):
    in_file = request.param == "file"
    opened = (
        Recommender.open(store) if in_file else Recommender.from_files(*BY_HAND.write(tmp_path))
    )
    with opened:
        yield opened


def listens(recommender):
    return len(recommender.sql("FROM plays"))


def test_two_recommenders_on_macos(store, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with Recommender.open(store) as music:
        with Recommender.open(store) as other:
            other.add(MORE)
        assert listens(music) == 14


def test_a_question_under_way_keeps_its_state_and_stops_nobody(music):
    with ThreadPoolExecutor(1) as pool, music._handle.reading(Planning.AS_WRITTEN):
        assert len(pool.submit(music.popular, 1).result(PATIENCE)) == 1
        pool.submit(music.add, MORE).result(PATIENCE)
        assert (listens(music), pool.submit(listens, music).result(PATIENCE)) == (12, 14)
    assert listens(music) == 14


def test_a_write_under_way_stops_no_question_and_changes_no_plan(music):
    query = "SELECT current_setting('disabled_optimizers')"
    with (
        ThreadPoolExecutor(1) as pool,
        music._handle.writing(files.rewriting) as store,
        store.engine.tuned({"disabled_optimizers": "join_order"}),
    ):
        assert len(pool.submit(music.recommend, "ann", 1).result(PATIENCE)) == 1
        assert tuples(pool.submit(music.sql, query).result(PATIENCE)) == [("",)]


def test_each_thread_keeps_its_variables_and_temporary_tables_across_a_write(music):
    music.sql("SET VARIABLE who = ['a, b', 'c']; CREATE TEMP TABLE mine AS SELECT '007' AS id")
    music.sql("CREATE TEMP VIEW seen AS FROM mine")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(music.sql, "CREATE TEMP TABLE mine AS SELECT 1").result()
        pool.submit(music.add, MORE).result()
        assert tuples(pool.submit(music.sql, "FROM mine").result()) == [(1,)]
    assert tuples(music.sql("SELECT id, getvariable('who')[1] FROM seen")) == [("007", "a, b")]


def test_threads_learn_different_weights_in_memory(tmp_path):
    with Recommender.from_files(*BY_HAND.write(tmp_path)) as music, ThreadPoolExecutor(3) as pool:

        def ask(confidence):
            return tuples(music.recommend("ann", measure="ease", confidence=confidence))

        assert list(pool.map(ask, [0, 1] * 2)) == [ask(0), ask(1)] * 2


def test_ended_threads_leave_no_cursors(music):
    for _ in range(5):
        thread = threading.Thread(target=music.popular)
        thread.start()
        thread.join()
    assert len(music._handle._current.cursors) <= 2


@pytest.mark.skipif(sys.platform != "linux", reason="Reads /proc")
def test_an_idle_reader_lets_go_of_a_replaced_file(store):
    def holds_old_file():
        for link in Path("/proc/self/fd").iterdir():
            with suppress(OSError):
                if str(link.readlink()) == f"{store} (deleted)":
                    return True
        return False

    with Recommender.open(store), Recommender.open(store) as other:
        other.forget("ann")
        deadline = time.monotonic() + 10
        while holds_old_file() and time.monotonic() < deadline:
            time.sleep(0.05)
        assert not holds_old_file()


FORKING = """
import os, sys, pandas
from songrec_sql import Recommender, StoreError
on_file = Recommender.open(sys.argv[1], threads=4)
in_memory = Recommender.from_frame(pandas.DataFrame({"user_id": ["u"], "song_id": ["s"]}))
for asks in (True, False):
    if not os.fork():
        if asks:
            print(len(on_file.recommend("ann", 1)), flush=True)
            try:
                in_memory.popular()
            except StoreError as error:
                print("fork" in str(error), flush=True)
            in_memory.close()
        sys.exit()
    print(os.wait()[1], flush=True)
print(len(on_file.recommend("ann", 1)), len(in_memory.popular()))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="No fork")
def test_use_after_a_fork(store):
    result = run(sys.executable, "-c", FORKING, store)
    assert result.stdout.split() == ["1", "True", "0", "0", "1", "1"], result.stderr


def test_windows_wording_means_in_use(store, monkeypatch):
    rows = Engine.rows

    def refuse(engine, query):
        if query.startswith("ATTACH"):
            raise duckdb.IOException("Cannot open file: it is being used by another process.")
        return rows(engine, query)

    monkeypatch.setattr(Engine, "rows", refuse)
    monkeypatch.setattr(opening, "PATIENCE_SECONDS", 0)
    with pytest.raises(StoreError, match="in use"):
        Recommender.open(store)


def test_a_reader_names_the_shell_that_is_writing(store, monkeypatch):
    monkeypatch.setattr(opening, "PATIENCE_SECONDS", 0)
    script = "import duckdb, sys; db = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    command = [sys.executable, "-c", script, store]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        shell.stdout.readline()
        with pytest.raises(StoreError, match=rf"in use by another program \(PID {shell.pid}\)"):
            Recommender.open(store)
        shell.communicate(b"\n")
