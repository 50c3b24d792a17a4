"""Every route to an exact answer gives the reference's songs, order and scores."""

import random

import pytest

from songrec_sql import Recommender
from tests.interfaces import (
    SONGREC,
    ask,
    assert_answers,
    assert_rows,
    assert_shell_answers,
    plain_shell,
    songrec_rows,
)
from tests.worlds import HIT, MIDDLING, MODELS, USERS, WORLD, label, skewed

REFERENCE = WORLD.reference
QUESTIONS = [
    *(ask("recommend", user, n=n) for user, n in zip(USERS, (10, 1, 5, 3, 10, 1000), strict=True)),
    ask("recommend", "u17", measure="asymmetric", power=3, weighting="log", max_per_artist=2),
    ask("recommend", "u42", artist_boost=0.5),
    ask("recommend_from", [HIT, MIDDLING, "solo"]),
    ask("similar", HIT, n=3),
    ask("similar", MIDDLING, n=1000),
    ask("explain", "u17", MIDDLING),
    ask("history", "u17"),
    ask("popular", n=20),
]


def cuts_through_a_tie(reference, user):
    """Each n at which the last song in and the first song out have the same positive score."""
    scores = [row["score"] for row in reference.recommend(user, 1000)]
    return [n for n in range(1, len(scores)) if scores[n - 1] == scores[n] > 0]


@pytest.mark.parametrize(
    ("state", "threads"),
    [("direct", 1), ("direct", 2), ("loaded", 1), ("loaded", 2), ("indexed", 1), ("indexed", 2),
     ("large", 2), ("stale", 2), ("reindexed", 2)],
)  # fmt: skip
def test_module(world_in, state, threads):
    assert_answers(world_in(state, threads), REFERENCE, QUESTIONS)


@pytest.mark.parametrize(("state", "threads"), [("loaded", 1), ("indexed", 2), ("stale", 2)])
def test_plain_duckdb_shell(store_in, state, threads):
    command = plain_shell(store_in(state))
    assert_shell_answers(command, REFERENCE, QUESTIONS, f"SET threads = {threads};")


def test_songrec_shell_on_the_raw_files(world_files):
    command = [*SONGREC, "shell", "-q", "--triplets", world_files[0], "--metadata", world_files[1]]
    assert_shell_answers(command, REFERENCE, QUESTIONS[4:])


def test_command_line_on_a_store(store_in, tmp_path):
    for number, question in enumerate(QUESTIONS[3:]):
        data = ["--db", store_in("indexed"), "--threads", 1 + number % 2]
        rows = songrec_rows(*question.arguments(tmp_path), *data)
        assert_rows(rows, question.put_to(REFERENCE), question)


@pytest.mark.parametrize("threads", [1, 2])
def test_command_line_on_the_raw_files(world_files, threads):
    data = ["--triplets", world_files[0], "--metadata", world_files[1], "--threads", threads]
    rows = songrec_rows("recommend", "--user", USERS[-threads], *data)
    assert_rows(rows, REFERENCE.recommend(USERS[-threads]))


@pytest.mark.parametrize("seed", range(2, 5))
@pytest.mark.usefixtures("small_blocks")
def test_shortcuts_hold_on_random_data_with_ties_at_the_cut(seed, tmp_path):
    rng = random.Random(seed)
    world = skewed(seed, users=rng.choice([25, 150]), songs=rng.choice([30, 70]))
    reference = world.reference
    tied = {
        user: cuts for user in reference.users[:30] if (cuts := cuts_through_a_tie(reference, user))
    }
    questions = [ask("recommend", user, n=tied[user][0]) for user in rng.sample(sorted(tied), 5)]
    questions += [ask("recommend", "heavy", n=2), ask("recommend", "fan", n=100_000)]
    with Recommender.from_files(*world.write(tmp_path)) as recommender:
        assert_answers(recommender, reference, questions)
        for n in (2, 12):
            everyone = recommender.sql(f"FROM recommend_all(n := {n})")
            assert_rows(everyone, reference.recommend_all(n))


@pytest.mark.parametrize(
    "model",
    [
        *MODELS,
        {"weighting": "plays"},
        {"weighting": "log", "shrink": 3},
        {"artist_boost": 0.3},
        {"artist_boost": 0.01, "measure": "rp3beta", "weighting": "log"},
    ],
    ids=label,
)
def test_other_models_pass_over_a_jaccard_index(world_in, model):
    unweighted = {name: value for name, value in model.items() if name != "weighting"}
    questions = [
        ask("recommend", "u17", n=25, **model),
        ask("recommend_from", [HIT, MIDDLING], **model),
        ask("explain", "u17", MIDDLING, **model),
        ask("similar", MIDDLING, n=4, **unweighted),
    ]
    assert_answers(world_in("indexed"), REFERENCE, questions)


@pytest.mark.parametrize("model", [{"shrink": 2}, {"measure": "rp3beta"}], ids=label)
def test_the_whole_order_for_the_longest_history(world_in, model):
    question = ask("recommend", "heavy", n=1000, include_heard=True, **model)
    assert_answers(world_in("indexed"), REFERENCE, [question])


def test_seeds_are_weighted_by_their_play_counts(world_in):
    question = ask("recommend_from", {HIT: 1, MIDDLING: 9}, weighting="plays")
    assert_answers(world_in("loaded"), REFERENCE, [question])


@pytest.mark.parametrize(
    "options",
    [{}, {"measure": "rp3beta", "weighting": "log"}, {"indexed": True}, {"artist_boost": 2}],
    ids=label,
)
def test_shares_add_up_to_the_score_and_why_names_the_largest(world_in, options):
    recommender = world_in("indexed")
    for row in recommender.recommend("u17", 2, why=True, **options).itertuples():
        shares = recommender.explain("u17", row.song_id, **options)
        assert shares.share.sum() == pytest.approx(row.score, rel=1e-9)
        names = shares.title.fillna(shares.heard_song_id)[shares.share > 0][:3]
        assert [reason.rpartition(" (")[0] for reason in row.why.split("; ")] == list(names)
