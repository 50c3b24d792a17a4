"""Whatever happens to a write, the store opens, and holds the old state or the new."""

import gzip
import signal
from itertools import groupby

import pytest

from songrec_sql import Recommender
from tests import mishaps
from tests.interfaces import assert_holds, facts, open_shell, songrec, tuples
from tests.worlds import BY_HAND, World

MORE = World([("ann", "c", 2), ("gus", "a", 1), ("gus", "g", 1)])
AFTER = {
    "load": MORE,
    "add": World(BY_HAND.rows + MORE.rows, BY_HAND.tracks),
    "forget": BY_HAND.without("bob"),
    "index": BY_HAND,
}


@pytest.fixture
def command(tmp_path):
    more, _ = MORE.write(tmp_path)
    rest = {"load": [more, "--replace"], "add": [more], "forget": ["--user", "bob"], "index": []}
    return lambda write, store: [write, *rest[write], "--db", store]


def state_of(store):
    with Recommender.open(store) as recommender:
        return (
            tuples(recommender.sql("FROM plays ORDER BY ALL")),
            list(recommender.recommend("ann").song_id),
            len(recommender.sql("FROM neighbours")),
            facts(recommender)["index"] != "none",
        )


def state_after(write=None):
    reference, indexed = AFTER.get(write, BY_HAND).reference, write == "index"
    songs = [row["song_id"] for row in reference.recommend("ann")]
    return reference.triplets(), songs, len(reference.neighbours(100)) * indexed, indexed


def visible_beside(store):
    return {path.name for path in store.parent.iterdir()} - {store.name}


@pytest.mark.parametrize("write", AFTER)
def test_each_change_on_disk_leaves_the_old_state_or_the_new(
    hand_store, copy_of, command, tmp_path, write
):
    store, copies = copy_of(hand_store), tmp_path / "copies"
    mishap = (mishaps.copied_at_each_change, store.parent, copies)
    code, stderr = mishaps.suffer(command(write, store), tmp_path, *mishap)
    old, new = state_after(), state_after(write)
    assert (code, state_of(store)) == (0, new), stderr
    moments = sorted(copies.iterdir(), key=lambda folder: int(folder.name))
    states = [state_of(moment / store.name) for moment in moments]
    assert [state for state, _ in groupby(states)] == [old, new]


@pytest.mark.parametrize("write", AFTER)
def test_a_write_killed_at_the_last_moment_can_be_run_again(
    hand_store, copy_of, command, tmp_path, write
):
    store = copy_of(hand_store)
    mishap = (mishaps.killed_before_replacing, store)
    code, stderr = mishaps.suffer(command(write, store), tmp_path, *mishap)
    assert (code, state_of(store)) == (-signal.SIGKILL, state_after()), stderr
    assert visible_beside(store)
    songrec(*command(write, store))
    assert state_of(store) == state_after(write)
    assert visible_beside(store) == set()


@pytest.mark.parametrize("write", AFTER)
@pytest.mark.parametrize(("size", "fatal"), [(20_000, False), (600_000, False), (30_000, True)])
def test_a_full_disk(hand_store, copy_of, command, tmp_path, write, size, fatal):
    store = copy_of(hand_store)
    code, stderr = mishaps.suffer(
        command(write, store), tmp_path, mishaps.disk_full_at, size, fatal
    )
    if fatal:
        assert code == -signal.SIGXFSZ
        assert state_of(store) in (state_after(), state_after(write))
    else:
        assert "File too large" in stderr
        assert "Traceback" not in stderr
        assert (code, state_of(store)) in ((1, state_after()), (0, state_after(write)))
        assert visible_beside(store) <= {f".{store.name}.parts"}


def test_writers_at_once_lose_no_acknowledged_write(hand_store, copy_of, command, tmp_path):
    store = copy_of(hand_store)
    other = World([("hal", "a", 1)])
    commands = [command("forget", store), command("add", store)]
    commands.append(["add", other.write(tmp_path, "other")[0], "--db", store])
    processes = [mishaps.start(arguments, tmp_path) for arguments in commands]
    outcomes = [mishaps.finish(process, tmp_path) for process in processes]
    assert [code for code, _ in outcomes] == [0, 0, 0], outcomes
    world = World(BY_HAND.rows + MORE.rows + other.rows, BY_HAND.tracks)
    with Recommender.open(store) as recommender:
        assert_holds(recommender, world.without("bob"))


@pytest.mark.parametrize("write", AFTER)
def test_readers_do_not_block_a_write(hand_store, copy_of, command, write):
    store = copy_of(hand_store)
    with open_shell(store) as shell, Recommender.open(store):
        songrec(*command(write, store))
        assert shell("SELECT (SELECT count(*) FROM plays) + count(*) FROM neighbours") == "12"
        assert state_of(store) == state_after(write)


def test_ctrl_c_after_the_rename_says_so(hand_store, copy_of, command, tmp_path):
    store = copy_of(hand_store)
    mishap = (mishaps.interrupted_once_replaced, store)
    code, stderr = mishaps.suffer(command("add", store), tmp_path, *mishap)
    assert (code, "has the change" in stderr) == (0, True)
    assert state_of(store) == state_after("add")


def test_the_next_write_removes_what_a_killed_one_unpacked(hand_store, copy_of, tmp_path):
    store, packed, unpacked = copy_of(hand_store), tmp_path / "more.csv.gz", "songrec-*/**/*"
    packed.write_bytes(gzip.compress(MORE.write(tmp_path)[0].read_text().encode("utf-16")))
    add = ["add", packed, "--encoding", "utf-16", "--db", store]
    mishaps.suffer(add, tmp_path, mishaps.killed_with_a_file_in, tmp_path, unpacked)
    assert list(tmp_path.glob(unpacked))
    songrec("forget", "--user", "bob", "--db", store)
    assert not any(path.is_file() for path in tmp_path.glob(unpacked))
