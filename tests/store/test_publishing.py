"""A write shares the store with other programs and accounts, and keeps what is the user's."""

import os
import subprocess
from contextlib import closing

import duckdb
import pytest

from songrec_sql import Recommender, StoreError
from songrec_sql.store import files
from songrec_sql.store.saving import save
from tests.interfaces import SHELL, assert_holds, run, songrec, tuples
from tests.worlds import BY_HAND, World

OWN = """
    CREATE MACRO three() AS 3;
    CREATE SEQUENCE ids;
    CREATE TABLE tree (id INT PRIMARY KEY, parent INT REFERENCES tree (id), n INT DEFAULT three());
    INSERT INTO tree (id) VALUES (3);
    INSERT INTO tree (id, parent) VALUES (2, 3);
    INSERT INTO tree (id, parent) VALUES (1, 2);
    CREATE TABLE keys (id INT PRIMARY KEY DEFAULT nextval('ids'), twice AS (2 * id));
    CREATE TABLE a_child (id INT REFERENCES keys (id), n INT DEFAULT three());
    CREATE INDEX by_n ON a_child (n);
    INSERT INTO keys DEFAULT VALUES;
    INSERT INTO a_child (id) VALUES (1);
    CREATE SCHEMA store;
    CREATE TYPE mood AS ENUM ('up', 'down');
    CREATE TABLE store.notes AS SELECT user_id, 'up'::mood AS mood FROM plays WHERE song_id = 'd';
    CREATE VIEW mine AS SELECT count(*) FROM plays JOIN store.notes USING (user_id);
    CREATE MACRO best(who) AS TABLE SELECT song_id FROM recommend(who, n := 1);
    CREATE VIEW for_cy AS FROM best('cy');
"""


@pytest.fixture
def store(hand_store, copy_of):
    return copy_of(hand_store)


def edit(store, script):
    with closing(duckdb.connect(store)) as connection:
        return connection.execute(script).fetchall()


def rows(store, query):
    with Recommender.open(store) as recommender:
        return tuples(recommender.sql(query))


def write_nothing(store, **resources):
    with files.rewriting(store, resources) as copy:
        copy.has_changed = False


def start_shell(store, statement):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    shell = subprocess.Popen([SHELL, "-no-init", "-csv", "-noheader", store], **pipes)
    print(f"{statement}; SELECT 'done';", file=shell.stdin, flush=True)
    assert shell.stdout.readline() == "done\n"
    return shell


def test_a_write_of_nothing_leaves_the_file_and_no_litter(store):
    before = store.stat().st_ino, store.read_bytes()
    write_nothing(store)
    assert (store.stat().st_ino, store.read_bytes()) == before
    assert list(store.parent.iterdir()) == [store]


def test_a_writer_waits_only_so_long(store):
    with files.rewriting(store, {}), pytest.raises(StoreError, match="another songrec"):
        write_nothing(store, timeout=0.05)


def test_a_writing_shell_is_waited_for_and_its_log_is_taken_in(store):
    with start_shell(store, "CREATE TABLE mine AS SELECT 7") as shell:
        with pytest.raises(StoreError, match="DuckDB shell"):
            write_nothing(store, timeout=0.05)
        shell.kill()
    assert len(list(store.parent.glob("*.wal"))) == 1
    with Recommender.open(store) as reader:
        assert len(reader.popular()) == 6
        with files.rewriting(store, {"timeout": 3}) as copy:
            save(copy)
    assert list(store.parent.iterdir()) == [store]
    assert rows(store, "FROM mine") == [(7,)]


def test_a_shell_cannot_start_writing_during_a_write(store):
    with files.rewriting(store, {}):
        store.read_bytes()  # Closing any descriptor drops a process's ordinary locks.
        assert "lock" in run(SHELL, "-no-init", store, input="CREATE TABLE t (i INT);").stderr


def test_repeated_writes_reuse_free_blocks(store):
    sizes = []
    for _ in range(12):
        with files.rewriting(store, {}) as copy:
            copy.engine.rows("CREATE OR REPLACE TABLE t AS SELECT hash(range) FROM range(100000)")
            copy.has_changed = True
        sizes.append(store.stat().st_size)
    assert max(sizes[6:]) <= max(sizes[:6])


def test_nothing_beside_a_private_store_is_readable(store):
    store.chmod(0o600)
    with files.rewriting(store, {}) as copy:
        save(copy)
        assert [path.stat().st_mode & 0o077 for path in store.parent.iterdir()] == [0, 0, 0]


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a file away.")
def test_owner_and_group_are_kept(store, tmp_path):
    output = tmp_path / "out.csv"
    output.touch()
    for path in (store, output):
        os.chown(path, 1234, 5678)
        path.chmod(0o660)
    with files.rewriting(store, {}) as copy:
        save(copy)
        seen = [files.beside(store, name).stat() for name in ("lock", "new")]
    songrec("popular", "--db", store, "--output", output)
    for status in (*seen, store.stat(), output.stat()):
        assert (status.st_uid, status.st_gid, status.st_mode & 0o666) == (1234, 5678, 0o660)


def test_tune_fails_before_the_search_if_it_cannot_save(store, monkeypatch):
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)
    # The search would stop at once with another error, since these listens have no times.
    refusal = songrec("tune", "--protocol", "time", "--save", "--db", store, code=1)
    assert "not writable" in refusal.stderr


@pytest.mark.parametrize("write", ["add", "forget", "index", "load"])
def test_own_objects_survive(store, tmp_path, write):
    edit(store, OWN)
    rest = {
        "add": [World([("dee", "f", 1)]).write(tmp_path, "more")[0]],
        "forget": ["--user", "dee"],
        "load": [BY_HAND.write(tmp_path)[0], "--replace"],
    }
    said = songrec(write, *rest.get(write, []), "--db", store).stderr
    assert write != "forget" or "a_child, keys, store.notes" in said
    edit(store, "INSERT INTO tree (id, parent) VALUES (4, 1); INSERT INTO keys DEFAULT VALUES")
    assert edit(store, "FROM tree ORDER BY id") == [(1, 2, 3), (2, 3, 3), (3, None, 3), (4, 1, 3)]
    assert edit(store, "SELECT count(*) FROM keys, a_child") == [(2,)]
    heard = {"add": 3, "forget": 0}.get(write, 2)
    assert edit(store, "FROM store.notes, mine, for_cy") == [("dee", "up", heard, "b")]
    for table in ("tree (id, parent) VALUES (8, 9)", "a_child (id) VALUES (9)"):
        with pytest.raises(duckdb.ConstraintException):
            edit(store, f"INSERT INTO {table}")


def test_own_objects_with_our_names_move_aside(store):
    edit(
        store,
        """
        CREATE OR REPLACE VIEW songs AS SELECT 1; COMMENT ON VIEW songs IS 'Mine';
        DROP VIEW weights; CREATE TABLE Weights AS SELECT 2;
        CREATE OR REPLACE MACRO popular(x) AS TABLE SELECT x;
        """,
    )
    assert songrec("index", "--db", store).stderr.count("needs the name") == 3
    assert rows(store, "FROM songs_own, weights_own, popular_own(3)") == [(1, 2, 3)]
    assert rows(store, "SELECT count(*) > 0 FROM songs JOIN popular() USING (song_id)") == [(True,)]
    assert "needs the name" not in songrec("index", "--db", store).stderr


@pytest.mark.parametrize("damage", ["state", "end"])
def test_replace_replaces_a_damaged_store(store, tmp_path, damage):
    if damage == "state":
        edit(store, "UPDATE songrec_store SET state = '{}'; CREATE TABLE mine AS SELECT 7")
    else:
        os.truncate(store, store.stat().st_size - 300_000)
    with Recommender.from_files(*BY_HAND.write(tmp_path), store, replace=True) as recommender:
        assert_holds(recommender, BY_HAND)
    if damage == "state":
        assert rows(store, "FROM mine") == [(7,)]
