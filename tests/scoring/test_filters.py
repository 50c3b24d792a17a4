"""Filters apply before the cut, and mean the same for every question and interface."""

import random

import pytest

from tests.interfaces import (
    ask,
    assert_answers,
    assert_rows,
    assert_shell_answers,
    plain_shell,
    records,
    songrec_rows,
)
from tests.worlds import FILTERS, HIT, MIDDLING, USERS, WORLD, label

REFERENCE = WORLD.reference


def questions_with(filters, user="u17", song=HIT, n=10):
    return [
        ask("recommend", user, n=n, **filters),
        ask("similar", song, n=n, **filters),
        ask("popular", n=n, user=user, **filters),
    ]


@pytest.mark.parametrize("filters", FILTERS, ids=label)
def test_each_filter_alone(world_in, filters):
    twin = next(
        song for song in REFERENCE.songs if song[-1] == "x" and REFERENCE.tracks[song].artist
    )
    seeds = [HIT, twin]
    assert REFERENCE.recommend_from(seeds, 30, **filters) != REFERENCE.recommend_from(seeds, 30)
    from_seeds = ask("recommend_from", seeds, n=30, **filters)
    assert_answers(world_in("loaded"), REFERENCE, [from_seeds, *questions_with(filters)])
    on_index = [ask("recommend", "u42", **filters), ask("similar", twin, n=4, **filters)]
    assert_answers(world_in("indexed"), REFERENCE, on_index)


@pytest.mark.parametrize("seed", range(8))
def test_filters_combined(world_in, seed):
    rng = random.Random(seed)
    filters = {name: value for each in rng.sample(FILTERS, 3) for name, value in each.items()}
    if filters.keys() >= {"min_year", "max_year"}:
        filters["max_year"] = 1998
    recommender = world_in(["direct", "indexed", "stale", "reindexed"][seed % 4])
    user, song, n = rng.choice(USERS), rng.choice([HIT, MIDDLING]), rng.choice([3, 10, 500])
    assert_answers(recommender, REFERENCE, questions_with(filters, user, song, n))
    everyone = recommender.sql(ask("recommend_all", n=5, **filters).sql())
    assert_rows(everyone, REFERENCE.recommend_all(5, **filters), filters)


def test_all_filters_in_the_shell_and_on_the_command_line(store_in, tmp_path):
    halves = [{k: v for each in FILTERS[start::2] for k, v in each.items()} for start in (0, 1)]
    questions = [question for half in halves for question in questions_with(half, "fan")]
    assert all(question.put_to(REFERENCE) for question in questions)
    assert_shell_answers(plain_shell(store_in("loaded")), REFERENCE, questions)
    for question in questions:
        rows = songrec_rows(*question.arguments(tmp_path), "--db", store_in("loaded"))
        assert_rows(rows, question.put_to(REFERENCE), question)


@pytest.mark.parametrize("user", ["hermit", "u42"])
def test_lists_are_full_nested_and_unheard(world_in, user):
    recommender = world_in("indexed")
    five, ten = (records(recommender.recommend(user, n, max_per_artist=1)) for n in (5, 10))
    assert len(ten) == 10
    assert_rows(five, ten[:5])
    assert not {row["song_id"] for row in ten} & REFERENCE.plays[user].keys()


def test_an_empty_list_allows_nothing_and_denies_nothing(by_hand):
    assert by_hand.recommend("ann", only_songs=[]).empty
    assert by_hand.popular(artists=[]).empty
    assert len(by_hand.recommend("ann", exclude_songs=[], exclude_artists=[])) == 4


def test_filters_take_names_and_report_those_that_match_nothing(by_hand, caplog):
    answer = by_hand.popular(artists=["BEES", "Wasps"], exclude_songs=["bees - gamma", "Omega"])
    assert list(answer.song_id) == ["e"]
    assert '"Wasps"' in caplog.text
    assert '"Omega"' in caplog.text
