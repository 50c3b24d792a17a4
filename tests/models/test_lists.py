"""Lists from the kernel equal the reference's, with arrays in memory and in files."""

import pandas as pd
import pytest

from songrec_sql import Recommender
from tests import sizes
from tests.interfaces import assert_rows, records, tuples
from tests.worlds import BY_HAND, FILTERS, INDEX_DEPTH, MODELS, USERS, WORLD, World, label

MIXED = [
    {"n": 100, "max_per_artist": 2, "hide_duplicates": True, "min_year": 1992},
    {"weighting": "plays", "artist_boost": 0.2, "include_heard": True},
    {"indexed": True, "weighting": "log", "artist_boost": 0.5, "max_per_artist": 1},
    {"indexed": True, "n": 30, "new_artists": True},
]


@pytest.fixture(scope="module")
def limited(store_in):
    with Recommender.open(store_in("indexed"), memory_limit=sizes.MEMORY_LIMIT) as recommender:
        yield recommender


@pytest.mark.parametrize("options", MODELS + FILTERS + MIXED, ids=label)
def test_every_measure_and_filter_when_nothing_fits(limited, options, small_blocks):
    with sizes.with_no_room():
        rows = limited.recommend_all(users=USERS, **options)
    assert_rows(rows, WORLD.reference.recommend_all(users=USERS, **options))


@pytest.mark.parametrize("options", MIXED, ids=label)
def test_data_that_fits(world_in, options):
    rows = world_in("indexed").recommend_all(users=USERS, **options)
    assert_rows(rows, WORLD.reference.recommend_all(users=USERS, **options))


def test_ease_leaves_histories_that_it_does_not_know_to_jaccard(tmp_path, small_blocks):
    later = World(
        [("gus", "x", 1), ("hal", "x", 2), ("hal", "y", 1), ("ida", "y", 1), ("ida", "a", 1)]
    )
    with Recommender.open(BY_HAND.load(tmp_path)) as recommender:
        recommender.index(measure="ease")
        recommender.add(later.write(tmp_path, "later")[0])
        options = {"measure": "ease", "artist_boost": 0.1, "why": True}
        alone = pd.concat(recommender.recommend(user, **options) for user in ("ann", "gus", "ida"))
        rows = recommender.recommend_all(users=["ida", "gus", "ann"], **options)
    assert_rows(rows, records(alone.drop(columns="reasons")))
    assert rows.query("user_id == 'gus'")["score"].iloc[0] == pytest.approx(1 / 3)


def test_an_index_is_the_same_when_nothing_fits(store_in, copy_of, small_blocks):
    with Recommender.open(copy_of(store_in("loaded"))) as recommender, sizes.with_no_room():
        recommender.index(INDEX_DEPTH)
        neighbours = recommender.sql("FROM neighbours ORDER BY song_id, rank")
    assert_rows(tuples(neighbours), WORLD.reference.neighbours(INDEX_DEPTH))
