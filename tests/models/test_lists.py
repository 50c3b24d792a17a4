"""Lists from the kernel equal the reference's, whole and in ranges of candidates."""

import pandas as pd
import pytest

from songrec_sql import Recommender
from songrec_sql.models import lists, sources
from songrec_sql.options.model import Model
from tests import sizes
from tests.interfaces import assert_rows, records
from tests.worlds import BY_HAND, FILTERS, MODELS, USERS, WORLD, World, label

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
def test_every_measure_and_filter(limited, options, small_blocks, monkeypatch):
    merged, merge = [], lists.Scorer._merged
    monkeypatch.setattr(lists.Scorer, "_merged", lambda *both: merged.append(1) or merge(*both))
    rows = limited.recommend_all(users=USERS, **options)
    assert_rows(rows, WORLD.reference.recommend_all(users=USERS, **options))
    assert merged


@pytest.mark.parametrize("options", MIXED, ids=label)
def test_data_that_fits_in_one_range(world_in, options):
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


def test_one_source_serves_model_after_model_for_plays_in_any_order(by_hand):
    with by_hand._handle.reading() as store:
        plays = f"""(
            SELECT asker, song_key, 1 AS play_count
            FROM (VALUES (70, 'd'), (3, 'f')) AS heard (asker, song_id)
            JOIN {store.state.schema}.catalogue USING (song_id)
        )"""
        source = sources.Counted(store)
        for model, totals in ((Model(), [1 / 2, 1 / 3]), (Model("cosine"), [2**-0.5, 3**-0.5])):
            [frame] = lists.Scorer(store, model, source, {}, 1).lists(plays)
            assert frame["asker"].tolist() == [3, 70]
            assert frame["total"].tolist() == pytest.approx(totals)
