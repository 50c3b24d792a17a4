"""After `forget`, nothing that songrec-sql wrote speaks of the person."""

import pytest

from songrec_sql import Recommender, StoreError, UnknownUserError
from tests.interfaces import assert_holds, assert_rows, songrec, tuples
from tests.worlds import BY_HAND, INDEX_DEPTH, WORLD, World, write_csv

# No letter repeats, so compression cannot hide these from a search of the bytes.
PERSON, THEIR_SONG, THEIR_TITLE = "QZXJKVW", "WVKJXZQ", "JQKZVXW"


def traces(folder):
    contents = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    return [text for text in (PERSON, THEIR_SONG, THEIR_TITLE) if text.encode() in contents]


@pytest.mark.usefixtures("small_blocks")
def test_answers_and_index_are_those_of_the_other_users(store_in, copy_of):
    gone = ["heavy", "hermit", "u17"]
    rest = WORLD.without(*gone)
    with Recommender.open(copy_of(store_in("stale"))) as recommender:
        recommender.forget(gone)
        assert_holds(recommender, rest)
        neighbours = recommender.sql("FROM neighbours ORDER BY song_id, rank")
        assert_rows(tuples(neighbours), rest.reference.neighbours(INDEX_DEPTH))
        assert list(recommender.search("solo").listeners) == [0]
        with pytest.raises(UnknownUserError):
            recommender.recommend("heavy")


def test_no_trace_stays_in_the_file_or_beside_it(hand_store, copy_of, tmp_path):
    store = copy_of(hand_store)
    theirs = [(PERSON, THEIR_SONG, THEIR_TITLE), (PERSON, "a", "Alpha")]
    songrec("add", write_csv(tmp_path / "theirs.csv", "user song_id title", theirs), "--db", store)
    songrec("index", "--db", store)
    assert traces(store.parent) == [PERSON, THEIR_SONG, THEIR_TITLE]
    # What a killed rewrite, index and cluster batch leave behind.
    for leftover in ("new", "parts", "batch-0123abcd"):
        (store.parent / f".{store.name}.{leftover}").mkdir()
        (store.parent / f".{store.name}.{leftover}" / "0.parquet").write_text(PERSON)
    assert "own tables" not in songrec("forget", "--user", PERSON, "--db", store).stderr
    assert traces(store.parent) == []
    assert THEIR_TITLE.lower().encode() not in store.read_bytes()


def test_forgetting_through_a_link_rewrites_the_store_itself(hand_store, copy_of, tmp_path):
    store, link = copy_of(hand_store), tmp_path / "link.duckdb"
    link.symlink_to(store)
    back = World([("dee", "d", 4), ("dee", "new", 1), ("gus", "a", 1)])
    with Recommender.open(link) as recommender:
        recommender.forget(["dee", "fay"])
        recommender.add(back.write(tmp_path)[0], readmit="dee")
    with Recommender.open(store) as recommender:
        assert_holds(
            recommender, World(BY_HAND.without("dee", "fay").rows + back.rows, BY_HAND.tracks)
        )


def test_a_refused_forget_forgets_nobody(hand_store, copy_of):
    store = copy_of(hand_store)
    with Recommender.open(store) as recommender:
        with pytest.raises(UnknownUserError, match="zed"):
            recommender.forget("zed")
        with pytest.raises(StoreError, match="empty"):
            recommender.forget(BY_HAND.reference.users)
    assert store.read_bytes() == hand_store.read_bytes()


def plays_of(store):
    with Recommender.open(store) as recommender:
        return tuples(recommender.sql("FROM plays WHERE user_id = 'dee' ORDER BY ALL"))


def test_the_forgotten_stay_out_until_they_play_again_or_are_readmitted(
    hand_store, copy_of, tmp_path
):
    store = copy_of(hand_store)
    assert '"zed"' in songrec("forget", "--user", "dee", "--user", "zed", "--db", store).stderr
    rows = [
        ("dee", THEIR_SONG, THEIR_TITLE, "2020-01-01 10:00:00"),
        ("zed", "a", "Alpha", ""),
        ("dee", "b", "Beta", "2999-01-01 10:00:00"),
    ]
    late = write_csv(tmp_path / "late.csv", "user song_id title played_at", rows)
    said = songrec("add", late, "--db", store).stderr
    assert "New rows: 1; known: 0; left out: 2." in said
    assert plays_of(store) == [("dee", "b", 1)]
    assert traces(store.parent) == []
    everything = ["load", BY_HAND.write(tmp_path)[0], "--replace", "--db", store]
    songrec(*everything)
    assert plays_of(store) == []
    songrec(*everything, "--readmit", "dee")
    songrec(*everything)
    assert plays_of(store) == [("dee", "c", 1), ("dee", "d", 1)]


def test_forgetting_a_song(hand_store, copy_of, tmp_path):
    store = copy_of(hand_store)
    songrec("forget", "--song", "Epsilon", "--song", "a", "--db", store)
    songrec("add", World([("gus", "e", 1), ("gus", "b", 1)]).write(tmp_path)[0], "--db", store)
    rows = [row for row in BY_HAND.rows if row[1] not in "ae"] + [("gus", "b", 1)]
    with Recommender.open(store) as recommender:
        assert_holds(recommender, World(rows, BY_HAND.tracks))
    assert b"Epsilon" not in store.read_bytes()


def test_readmitting_takes_the_lost_rows_of_a_known_file(tmp_path):
    log = write_csv(
        tmp_path / "log.csv", "user song_id", [("ann", "x"), ("ann", "y"), ("bob", "x")]
    )
    with Recommender.from_files(log) as recommender:
        recommender.forget("ann")
        assert recommender.add(log, readmit="ann") == (2, 1, 0)
        assert recommender.add(log, readmit="ann") == (0, 3, 0)
        assert list(recommender.sql("FROM plays")["play_count"]) == [1, 1, 1]


def test_plays_after_an_earlier_forgetting_start_afresh(hand_store, copy_of, tmp_path):
    store = copy_of(hand_store)
    songrec("forget", "--user", "bob", "--as-of", "2020-05-31T14:00+02:00", "--db", store)
    plays = [("bob", "a", "2020-05-31 11:59:00"), ("bob", "b", "2020-05-31 12:01:00")]
    with Recommender.open(store) as recommender:
        recommender.add(write_csv(tmp_path / "plays.csv", "user song_id played_at", plays))
        assert list(recommender.history("bob")["song_id"]) == ["b"]
