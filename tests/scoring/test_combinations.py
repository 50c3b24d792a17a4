"""Generated combinations of options give the reference's rows, however the question is put."""

import random

import pytest

from songrec_sql import Recommender
from tests import sizes
from tests.interfaces import ask, assert_rows
from tests.worlds import ARTISTS, FILTERS, INDEX_DEPTH, MODELS, TIMED, USERS, World

COPIES = {f"new-{song}": TIMED.tracks[song] for song in sorted(TIMED.tracks)[::4]}
WIDE = World(TIMED.rows, TIMED.tracks | COPIES)
SONGS = WIDE.reference.songs
OTHER_SEEDS = [
    f"artist:{ARTISTS[0]}",
    f"artist:{ARTISTS[2]}",
    *(s for s in COPIES if COPIES[s].artist),
]
TIMED_USERS = ["heavy", "u17", "u42"]


@pytest.fixture(scope="module", params=["small", "large"])
def music(request, tmp_path_factory):
    with sizes.patched(sizes.SMALL if request.param == "large" else {}):
        recommender = Recommender.open(WIDE.load(tmp_path_factory.mktemp(request.param)))
        recommender.index(INDEX_DEPTH)
    with recommender:
        yield recommender


def generated(seed):
    rng = random.Random(seed)

    def sometimes(*choices, share=0.3):
        return rng.choice(choices) if rng.random() < share else {}

    filters = {
        name: value for f in rng.sample(FILTERS, rng.randint(0, 3)) for name, value in f.items()
    }
    if filters.keys() >= {"min_year", "max_year"}:
        del filters["max_year"]
    model = sometimes(*MODELS, *[{"indexed": True}] * 3, share=0.5) | sometimes(
        {"artist_boost": 0.4}
    )
    weighting = sometimes({"weighting": "log"}, {"weighting": "plays"})
    recency = sometimes({"half_life": "30d"}, {"since": "2020-02-01"})
    n, user = rng.choice([1, 3, 10, 200]), rng.choice(TIMED_USERS if recency else USERS)
    seeds = rng.sample(SONGS, rng.randint(1, 4)) + rng.sample(OTHER_SEEDS, rng.randint(0, 2))
    return [
        ask("recommend", user, n=n, **filters, **model, **weighting, **recency),
        ask("recommend_from", seeds, n=n, **filters, **model),
        ask("similar", seeds[-1], n=n, **filters, **model),
        ask("explain", user, rng.choice([*SONGS, *COPIES]), **model, **weighting, **recency),
        ask("popular", n=n, user=user, **filters, **recency),
        ask("recommend_all", n=n, users=TIMED_USERS, **filters, **model, **weighting, **recency),
    ]


@pytest.mark.parametrize("seed", range(24))
def test_rendered_sql_and_saved_macro_give_the_references_rows(music, seed):
    for question in generated(seed):
        expected = question.put_to(WIDE.reference)
        saved = music.sql(question.sql().replace("users :=", "user_ids :="))
        assert_rows(saved, expected, question)
        if question.name != "recommend_all":
            rendered = music.sql(question.put_to(music.showing_sql(full=True)))
            assert_rows(rendered, expected, question)
            assert rendered.dtypes.equals(saved.dtypes), question
