"""An open Recommender answers from arrays, with the rows, order and types that SQL gives."""

import os
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import duckdb
import pandas as pd
import pytest

from songrec_sql import Recommender, UnknownUserError
from tests import sizes
from tests.interfaces import PATIENCE, ask, assert_rows, records, run, songrec_rows
from tests.scoring.test_combinations import WIDE, generated
from tests.sequence.reference import LOG
from tests.worlds import ARTISTS, BY_HAND, FILTERS, INDEX_DEPTH, MODELS, USERS, WORLD, World, label


class SqlAnsweredError(Exception):
    pass


@contextmanager
def no_sql(music):
    def refuse(*_):
        raise SqlAnsweredError

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(music, "_run", refuse)
        yield


def from_arrays(music, question):
    """Asks until the arrays answer."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            with no_sql(music):
                return question.put_to(music)
        except SqlAnsweredError:
            assert time.monotonic() < deadline, question
            question.put_to(music)
            for thread in threading.enumerate():
                if thread.name == "songrec":
                    thread.join()


def assert_as_in_sql(music, question):
    expected = music.sql(question.put_to(music.showing_sql()))
    answer = from_arrays(music, question) if len(expected) else question.put_to(music)
    pd.testing.assert_frame_equal(answer, expected, rtol=1e-9, atol=1e-12, obj=str(question))


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    with Recommender.open(WIDE.load(tmp_path_factory.mktemp("wide")), threads=2) as music:
        music.index(INDEX_DEPTH)
        music.index(9, measure="ease", regularization=5)
        yield music


@pytest.mark.parametrize("seed", range(100, 130))
def test_generated_questions(wide, seed):
    with sizes.patched(sizes.SMALL if seed % 2 else {}):
        for question in generated(seed)[:3]:
            assert_as_in_sql(wide, question)


@pytest.mark.parametrize(
    "options",
    [
        *MODELS, *FILTERS, {"measure": "ease"}, {"indexed": True},
        {"measure": "ease", "artist_boost": 0.1, "max_per_artist": 2},
        {"include_heard": True, "hide_duplicates": True},
        {"include_heard": True, "new_artists": True},
        {"tags": {"release": "album"}, "exclude_tags": {"year": 1995}, "playable": "name"},
    ],
    ids=label,
)  # fmt: skip
def test_every_measure_and_filter(wide, options):
    songs = WIDE.reference.songs
    for question in (
        ask("recommend", "heavy", n=3, fallback="popular", **options),
        ask("recommend", "hermit", n=200, **options),
        ask(
            "recommend_from",
            {songs[1]: 2, songs[9]: 5, f"artist:{ARTISTS[0]}": 1},
            n=200,
            **options,
        ),
        ask("similar", songs[9], n=200, **options),
    ):
        assert_as_in_sql(wide, question)


@pytest.mark.parametrize("seed", range(12))
def test_next_with_and_without_an_index(log, indexed_log, seed):
    rng, music = random.Random(seed), (log, indexed_log)[seed % 2]
    options = {k: v for f in rng.sample(FILTERS[:5] + FILTERS[7:], seed % 3) for k, v in f.items()}
    options |= rng.choice([{}, {"lookback": 5, "sharpness": 1}, {"votes": 2, "session_gap": 5}])
    options |= {"indexed": True} if seed % 4 == 1 and "votes" not in options else {}
    options.pop("max_year" if "min_year" in options else "", None)
    songs = rng.choices(LOG.listens.songs, k=rng.choice([1, 3, 30]))
    for asker in (
        {"songs": songs},
        {"songs": [*songs, f"artist:{ARTISTS[1]}"]},
        {"user": f"u{seed}"},
    ):
        assert_as_in_sql(music, ask("next", n=rng.choice([2, 10, 150]), **asker, **options))


@pytest.fixture(scope="module")
def indexed_log(tmp_path_factory):
    with Recommender.open(LOG.load(tmp_path_factory.mktemp("indexed_log"))) as music:
        music.index()
        yield music


def test_songs_with_no_names_have_the_same_types():
    with Recommender.from_frame(
        pd.DataFrame(BY_HAND.rows, columns=["user", "song", "plays"])
    ) as music:
        assert_as_in_sql(music, ask("recommend", "ann"))
        assert_as_in_sql(music, ask("similar", "a"))


def test_errors_and_reasons_are_as_before(world_in):
    music = world_in("large")
    expected = music.sql("FROM recommend('u17', why := true, measure := 'cosine')")
    from_arrays(music, ask("recommend", "u17", measure="cosine"))
    answer = music.recommend("u17", why=True, measure="cosine")
    assert_rows(answer, records(expected.drop(columns="reasons")))
    with pytest.raises(UnknownUserError):
        music.recommend("u170")
    assert music.recommend("", fallback="popular").fallback.all()


def test_an_answer_is_the_callers_to_change(by_hand):
    answer = from_arrays(by_hand, ask("recommend", "ann"))
    answer.loc[0, ["title", "score", "rank"]] = "Changed", 9.0, 9
    assert_rows(by_hand.recommend("ann"), BY_HAND.reference.recommend("ann"))


def test_the_next_answer_sees_a_write_and_the_old_arrays_go(hand_store, copy_of, tmp_path):
    more = World([("ann", "d", 1), ("gus", "d", 1), ("gus", "f", 1)])
    world, question = World(BY_HAND.rows + more.rows, BY_HAND.tracks), ask("recommend", "ann")
    with Recommender.open(path := copy_of(hand_store)) as music, Recommender.open(path) as writer:
        from_arrays(music, question)
        writer.add(more.write(tmp_path)[0])
        assert_rows(music.recommend("ann"), world.reference.recommend("ann"))
        assert_rows(from_arrays(music, question), world.reference.recommend("ann"))
        with music._handle.reading() as store:
            budget = store.engine.budget
        del store
        assert budget.held
        music.forget("bob")
        assert not budget.held
        assert_rows(from_arrays(music, question), world.without("bob").reference.recommend("ann"))


def test_sql_answers_while_arrays_load_and_if_they_do_not_fit(hand_store, monkeypatch):
    loading, done = threading.Event(), threading.Event()

    def no_room(_):
        loading.set()
        assert done.wait(PATIENCE)
        return 0

    monkeypatch.setattr("songrec_sql.db.budget.Budget.room", property(no_room))
    with Recommender.open(hand_store) as music:
        while not loading.is_set():
            music.recommend("ann")
        for _ in range(2):
            assert_rows(music.recommend("bob"), BY_HAND.reference.recommend("bob"))
            done.set()
            music._chooser.wait()
        with no_sql(music), pytest.raises(SqlAnsweredError):
            music.recommend("ann")


def test_arrays_give_way_to_sql_that_runs_out_of_memory(hand_store, monkeypatch):
    with Recommender.open(hand_store) as music:
        from_arrays(music, ask("recommend", "ann"))
        run_sql = music._run

        def cramped(store, query):
            if store.engine.budget.held:
                raise duckdb.OutOfMemoryException
            return run_sql(store, query)

        monkeypatch.setattr(music, "_run", cramped)
        assert_rows(music.popular(), BY_HAND.reference.popular())


def test_threads_ask_at_once(store_in, small_blocks):
    questions = [ask("recommend", user, **model) for user in USERS for model in ({}, *MODELS[2::3])]
    with Recommender.open(store_in("loaded")) as music, ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda question: question.put_to(music), questions * 8))
    for question, answer in zip(questions * 8, answers, strict=True):
        assert_rows(answer, question.put_to(WORLD.reference))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_forked_while_arrays_load_gets_its_own(hand_store):
    with Recommender.open(hand_store) as music:
        for _ in range(3):
            music.recommend("ann")
        if not (child := os.fork()):
            try:
                assert_rows(
                    from_arrays(music, ask("recommend", "bob")), BY_HAND.reference.recommend("bob")
                )
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0


def test_one_command_imports_numba_only_for_a_heavy_question(store_in, monkeypatch):
    asked = ["recommend", "--user", "heavy", "--measure", "cosine", "--db", store_in("large")]
    assert (
        "numba" not in run(sys.executable, "-X", "importtime", "-m", "songrec_sql", *asked).stderr
    )
    from songrec_sql.query import scoring

    found, attempt = [], scoring.attempt
    monkeypatch.setattr(
        scoring, "attempt", lambda *a, **k: found.append(attempt(*a, **k)) or found[-1]
    )
    monkeypatch.setattr("songrec_sql.query.choosing.PAIRS_PER_SECOND_IN_SQL", 1)
    assert_rows(songrec_rows(*asked), WORLD.reference.recommend("heavy", measure="cosine"))
    assert found[-1]
