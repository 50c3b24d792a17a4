"""After `add`, a store answers as a fresh load of everything would."""

import random
from itertools import pairwise

import pytest

from songrec_sql import InputError, Recommender, UnknownSongError
from tests.interfaces import assert_holds, songrec, songrec_rows, tuples
from tests.reference import Track
from tests.sizes import MEMORY_LIMIT
from tests.worlds import BY_HAND, World, skewed

MORE = World([("ann", "a", 10), ("ann", "d", 1), ("gus", "d", 1), ("gus", "g", 2)])
BOTH = World(BY_HAND.rows + MORE.rows, BY_HAND.tracks)


@pytest.mark.usefixtures("small_blocks")
def test_adds_in_any_pieces_equal_one_load(tmp_path):
    world, rng = skewed(seed=7), random.Random(7)
    ends = [5, *sorted(rng.sample(range(6, len(world.rows)), 2)), len(world.rows)]
    tracks = list(world.tracks.items())
    store = World(world.rows[:5], dict(tracks[::2])).load(tmp_path)
    with Recommender.open(store, memory_limit=MEMORY_LIMIT) as recommender:
        for start, end in pairwise(ends):
            known = dict(tracks[::2]) if end == ends[1] else world.tracks
            arriving = dict(tracks[1::2]) if end == ends[2] else {}
            recommender.add(*World(world.rows[start:end], arriving).write(tmp_path, f"to{end}"))
            assert_holds(recommender, World(world.rows[:end], known))
        titled = {song for song, track in world.reference.tracks.items() if track.title}
        assert set(recommender.search("title", 1000).song_id) == titled | {"unheard"}


@pytest.mark.usefixtures("small_blocks")
def test_later_metadata_renames_songs_for_search_and_the_index_too(hand_store, copy_of, tmp_path):
    store = copy_of(hand_store)
    songrec("index", "--db", store)
    indexes = ["sql", "SELECT index_name FROM duckdb_indexes() ORDER BY ALL", "--db", store]
    before = songrec_rows(*indexes)
    names = {
        "a": Track("Renamed", "Ants", "Second", 1991),
        "f": Track("Phi", "Frogs", "Pond", 2020),
    }
    songrec("add", "--metadata", World([], names).write(tmp_path)[1], "--db", store)
    with Recommender.open(store) as recommender:
        assert_holds(recommender, World(BY_HAND.rows, BY_HAND.tracks | names))
        found = {
            text: list(recommender.search(text).song_id) for text in ("alpha", "renamed", "phi")
        }
        assert list(recommender.similar("Frogs - Phi").song_id) == ["e"]
        with pytest.raises(UnknownSongError):
            recommender.similar("Alpha")
    assert found == {"alpha": [], "renamed": ["a"], "phi": ["f"]}
    assert songrec_rows(*indexes) == before


def test_a_failed_add_changes_nothing_and_the_next_one_works(hand_store, copy_of, tmp_path):
    good, bad = (
        MORE.write(tmp_path)[0],
        World([("x", "y", 1), ("x", "z", "?")]).write(tmp_path, "bad")[0],
    )
    with (
        Recommender.open(copy_of(hand_store)) as on_disk,
        Recommender.from_files(*BY_HAND.write(tmp_path, "first")) as in_memory,
    ):
        for recommender in (on_disk, in_memory):
            with pytest.raises(InputError, match="line 3"):
                recommender.add([good, bad])
            assert (
                tuples(recommender.sql("FROM plays ORDER BY ALL")) == BY_HAND.reference.triplets()
            )
            recommender.add(good)
            assert_holds(recommender, BOTH)
