"""The table of neighbours, and the answers that are scored from it."""

import re
import signal

import pytest

from songrec_sql import Recommender, StoreError
from tests import mishaps
from tests.interfaces import (
    ask,
    assert_answers,
    assert_rows,
    assert_shell_answers,
    facts,
    plain_shell,
    run,
    songrec,
    songrec_rows,
    tuples,
)
from tests.worlds import (
    BY_HAND,
    FILTERS,
    HIT,
    INDEX_DEPTH,
    MIDDLING,
    MODELS,
    USERS,
    WORLD,
    World,
    label,
)

REFERENCE = WORLD.reference


def assert_neighbours(recommender, k=INDEX_DEPTH, world=WORLD, **model):
    stored = recommender.sql("FROM neighbours ORDER BY song_id, rank")
    assert_rows(tuples(stored), world.reference.neighbours(k, **model))


@pytest.mark.parametrize("state", ["indexed", "reindexed"])
def test_neighbours_are_the_exact_top_k(world_in, state):
    assert_neighbours(world_in(state))


@pytest.mark.parametrize("model", [MODELS[number] for number in (0, 2, 3, 5, 7)], ids=label)
@pytest.mark.usefixtures("small_blocks")
def test_an_index_of_another_model(store_in, copy_of, model):
    with Recommender.open(copy_of(store_in("indexed"))) as recommender:
        recommender.index(INDEX_DEPTH, **model)
        assert_neighbours(recommender, **model)
        questions = [
            ask("recommend", "u17", indexed=True, **model),
            ask("similar", HIT, n=3, **model),
            ask("similar", HIT, n=3),
            ask("recommend", "u17"),
        ]
        assert_answers(recommender, REFERENCE, questions)
        with pytest.raises(StoreError, match="the index holds"):
            recommender.recommend("u17", indexed=True)


@pytest.mark.usefixtures("small_blocks")
def test_a_folder_named_like_a_column_means_nothing(store_in, copy_of):
    with Recommender.open(copy_of(store_in("indexed"), "similarity=1")) as recommender:
        recommender.index(INDEX_DEPTH)
        assert_neighbours(recommender)


def test_an_index_of_other_settings_is_refused_everywhere(store_in, tmp_path):
    store = store_in("indexed")
    for question in (
        ask("recommend", "fan", indexed=True, shrink=1),
        ask("similar", HIT, indexed=True, measure="cosine"),
        ask("explain", "fan", MIDDLING, indexed=True, power=2),
    ):
        assert "index holds" in songrec(*question.arguments(tmp_path), "--db", store, code=1).stderr
        assert "index holds" in run(*plain_shell(store), question.sql()).stderr


def test_indexed_answers_come_from_the_top_k_alone(world_in, store_in):
    assert REFERENCE.recommend("u17", indexed=True) != REFERENCE.recommend("u17")
    questions = [
        *(ask("recommend", user, n=15, indexed=True) for user in USERS[:4]),
        *(ask("recommend", "u17", indexed=True, **filters) for filters in FILTERS[1::3]),
        ask("recommend", "u17", indexed=True, weighting="plays"),
        ask("recommend_from", [HIT, MIDDLING], indexed=True),
        ask("similar", HIT, indexed=True),
        ask("similar", HIT, indexed=True, min_year=1995),
        ask("explain", "u17", MIDDLING, indexed=True),
    ]
    assert_answers(world_in("indexed"), REFERENCE, questions)
    assert_shell_answers(plain_shell(store_in("indexed")), REFERENCE, questions[-4:])


def test_only_an_approximate_answer_names_its_model(store_in):
    arguments = ["recommend", "--user", "fan", "-n", 1, "--db", store_in("indexed")]
    assert "model" not in songrec_rows(*arguments)[0]
    assert "from 4 neighbours" in songrec_rows(*arguments, "--indexed")[0]["model"]
    assert "Approximate" in songrec(*arguments, "--indexed").stderr


def test_a_stale_index_says_how_stale(world_in, store_in):
    missing = len(REFERENCE.triplets()) - len(
        {row[:2] for row in WORLD.rows[: len(WORLD.rows) // 3]}
    )
    notice = f"stale: built before the last {missing} listens"
    assert notice in facts(world_in("stale"))["index"]
    assert (
        notice in songrec("similar", "--song", HIT, "--indexed", "--db", store_in("stale")).stderr
    )
    assert "stale" not in facts(world_in("reindexed"))["index"]


def test_index_with_no_options_renews_what_the_store_has(hand_store, copy_of, tmp_path):
    store, more = copy_of(hand_store), World([("gus", "a", 1), ("gus", "d", 1), ("eve", "a", 1)])
    songrec("index", "-k", 1, "--measure", "cosine", "--db", store)
    songrec("add", more.write(tmp_path)[0], "--db", store)
    songrec("index", "--db", store)
    with Recommender.open(store) as recommender:
        assert_neighbours(recommender, 1, World(BY_HAND.rows + more.rows), measure="cosine")


@pytest.fixture
def interrupted(store_in, copy_of, tmp_path):
    """Gives a store whose first index was stopped midway by a signal."""

    def interrupt(number, expected_code):
        store = copy_of(store_in("loaded"))
        mishap = (mishaps.signalled_midway, store.parent, 3, number)
        code, stderr = mishaps.suffer(
            ["index", "-k", INDEX_DEPTH, "--db", store], tmp_path, *mishap
        )
        assert code == expected_code, stderr
        assert store.read_bytes() == store_in("loaded").read_bytes()
        return store

    return interrupt


@pytest.mark.parametrize(("number", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
@pytest.mark.usefixtures("small_blocks")
def test_an_interrupted_index_is_not_used_and_resumes(interrupted, number, code):
    store = interrupted(number, code)
    assert (
        "no index" in songrec("similar", "--song", HIT, "--indexed", "--db", store, code=1).stderr
    )
    notices = songrec("index", "-k", INDEX_DEPTH, "--db", store).stderr
    done, total = map(int, re.search(r"Resuming: (\d+) of (\d+)", notices).groups())
    assert 0 < done < total
    assert not list(store.parent.rglob("*.arrow"))
    with Recommender.open(store) as recommender:
        assert_neighbours(recommender)


@pytest.mark.parametrize("change", ["listens", "model"])
@pytest.mark.usefixtures("small_blocks")
def test_parts_of_another_job_are_not_resumed(interrupted, tmp_path, change):
    more = World([("hermit", HIT, 1)] if change == "listens" else [])
    model = {"shrink": 5} if change == "model" else {}
    with Recommender.open(interrupted(signal.SIGKILL, -9)) as recommender:
        if more.rows:
            recommender.add(more.write(tmp_path)[0])
        recommender.index(INDEX_DEPTH, **model)
        assert_neighbours(recommender, world=World(WORLD.rows + more.rows), **model)
