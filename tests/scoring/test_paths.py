"""Each scoring path, run alone, against the reference."""

import math

import pandas as pd
import pytest

from songrec_sql import Recommender
from songrec_sql.db.templates import literal
from songrec_sql.options.model import Model
from songrec_sql.store import files
from tests.interfaces import ask, assert_answers, tuples
from tests.worlds import HIT, INDEX_DEPTH, MIDDLING, MODELS, USERS, WORLD, label, skewed

WEIGHTS = {"none": "1", "log": "1 + ln(play_count)", "plays": "play_count::DOUBLE"}


def schema(music):
    return music.sql("SELECT state ->> 'schema' AS name FROM songrec_store")["name"][0]


def arguments(**model):
    return ", ".join(map(literal, [*Model(**model).values().values(), False]))


def run_alone(music, path, users, *extra, weighting="none"):
    """The path's rows by user and song id."""
    store = schema(music)
    return music.sql(f"""
        WITH mine AS (
            SELECT user_key AS asker, song_key, listeners, {WEIGHTS[weighting]} AS weight
            FROM plays
            JOIN {store}.users USING (user_id)
            JOIN {store}.catalogue USING (song_id)
            JOIN song_listeners USING (song_id)
            WHERE user_id IN {literal(users)}
        )
        SELECT user_id, song_id, path.*
        FROM {store}.{path}({", ".join(["'mine'", *extra])}) AS path
        JOIN {store}.users ON user_key = asker
        JOIN {store}.catalogue USING (song_key)
    """)


def exact_sums(reference, user, weighting="none", **model):
    sums = {}
    for heard, plays in reference.plays[user].items():
        weight = {"none": 1, "log": 1 + math.log(plays), "plays": plays}[weighting]
        for song, similarity in reference.similarities(heard, **model).items():
            sums[song] = sums.get(song, 0) + weight * float(similarity)
    return sums


@pytest.mark.parametrize("model", [{}, *MODELS], ids=label)
@pytest.mark.parametrize("path", ["method_terms", "packed_terms"])
def test_terms_add_up_to_the_exact_sums(world_in, path, model):
    for user in ("heavy", "u17"):
        terms = run_alone(world_in("large"), path, [user], arguments(**model))
        sums = terms.groupby("song_id")["similarity"].sum().to_dict()
        assert sums == pytest.approx(exact_sums(WORLD.reference, user, **model))


@pytest.mark.parametrize("model", [{}, MODELS[-1]], ids=label)
def test_one_songs_terms_are_its_similarities(world_in, model):
    terms = run_alone(world_in("large"), "one_song_terms", ["fan"], arguments(**model))
    found = terms.set_index("song_id")["similarity"].to_dict()
    assert found == pytest.approx(exact_sums(WORLD.reference, "fan", **model))


@pytest.mark.parametrize("seed", range(1, 4))
@pytest.mark.usefixtures("small_blocks")
def test_the_exact_sum_lies_within_the_bounds(seed, tmp_path):
    world = skewed(seed, users=40 * seed)
    users = [*USERS[:3], *world.reference.users[5:15]]
    with Recommender.from_files(*world.write(tmp_path)) as music:
        music.index(2)
        slack = run_alone(music, "deep_heard", users, "true").groupby("user_id")["cutoff"].sum()
        assert slack.any()
        bounds = {"bounded_sums": run_alone(music, "bounded_sums", users)}
        bounds["deep_sums"] = run_alone(music, "deep_sums", users, arguments())
        bounds["of one"] = pd.concat(run_alone(music, "bounded_sums_of_one", [u]) for u in users)
    for path, rows in bounds.items():
        known = {row[:2]: row[-2:] for row in tuples(rows)}
        assert any(at_least < at_most for at_least, at_most in known.values())
        for user in users:
            unlisted = (0, slack.get(user, 0) if path == "deep_sums" else 0)
            for song, exact in exact_sums(world.reference, user).items():
                at_least, at_most = known.get((user, song), unlisted)
                assert at_least - 1e-12 <= exact <= at_most + 1e-12, (path, user, song)


@pytest.mark.parametrize("model", [{}, MODELS[2], *MODELS[3::2]], ids=label)
@pytest.mark.usefixtures("small_blocks")
def test_deep_lists_bound_and_answer_for_their_own_measure(store_in, copy_of, model):
    reference, users = WORLD.reference, USERS[::2]
    with Recommender.open(copy_of(store_in("large"))) as music:
        music.index(INDEX_DEPTH, **model)
        assert "macro deep_sums." in music.showing_sql(True).similar(HIT, 6, **model)
        for weighting in WEIGHTS:
            if not model and weighting == "none":
                continue  # Plain Jaccard has the test above.
            deep = run_alone(music, "deep_heard", users, "false", weighting=weighting)
            slack = (deep.weight * deep.cutoff).groupby(deep.user_id).sum()
            assert slack.any()
            scoring = arguments(weighting=weighting, **model)
            rows = run_alone(music, "deep_sums", users, scoring, weighting=weighting)
            known = {row[:2]: row[-2:] for row in tuples(rows)}
            for user in users:
                for song, exact in exact_sums(reference, user, weighting, **model).items():
                    at_least, at_most = known.get((user, song), (0, slack.get(user, 0)))
                    assert at_least * (1 - 1e-10) <= exact <= at_most * (1 + 1e-10), (user, song)
        questions = [
            ask("recommend", "u17", n=3, weighting="log", **model),
            ask("recommend", "heavy", n=2, include_heard=True, **model),
            ask("recommend", "u42", n=30, artist_boost=0.2, max_per_artist=2, **model),
            ask("recommend_from", {HIT: 1, MIDDLING: 9}, n=2, weighting="plays", **model),
            ask("similar", HIT, n=6, **model),
            ask("similar", HIT, n=20, min_year=1995, **model),
            ask("similar", MIDDLING, n=3, artist_boost=0.1, **model),
        ]
        assert_answers(music, reference, questions)


@pytest.mark.parametrize("model", [{}, MODELS[-1]], ids=label)
def test_indexed_alone_gives_what_it_gives_the_long_way(store_in, copy_of, model):
    with Recommender.open(copy_of(store_in("loaded"))) as music:
        music.index(INDEX_DEPTH, **model)
        with music._handle.writing(files.rewriting) as store:
            store.save(default_model=Model(**model) if model else None)
        for user in ("u17", "hermit"):
            long_way = music.recommend(user, indexed=True, min_listeners=1)
            pd.testing.assert_frame_equal(music.recommend(user, indexed=True), long_way)


@pytest.mark.parametrize(
    ("state", "options", "path"),
    [
        ("loaded", {}, "method_terms"),
        ("stale", {}, "method_terms"),
        ("large", {}, "bounded_sums_of_one"),
        ("large", {"shrink": 1}, "packed_terms"),
        ("indexed", {}, "deep_sums"),
        ("indexed", {"weighting": "log", "artist_boost": 1}, "deep_sums"),
        ("indexed", {"shrink": 1}, "packed_terms"),
        ("indexed", {"indexed": True}, "indexed_terms"),
    ],
)
def test_the_path_follows_the_store_and_the_model(world_in, state, options, path):
    assert f"the macro {path}." in world_in(state).showing_sql(True).recommend("u17", **options)


def test_a_few_very_long_histories_are_no_small_store():
    listens = pd.DataFrame({"user": [0] * 3000 + [1], "song": [*range(3000), 0]})
    with Recommender.from_frame(listens) as music:
        assert "shortcut bounded_sums_of_one" in music.showing_sql().recommend(1)
