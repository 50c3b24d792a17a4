"""The stored followers are the rows that SQL counts on demand, and they follow the store."""

import random
from datetime import datetime, timedelta

import pandas as pd
import pytest

from songrec_sql import Recommender
from songrec_sql.cli import main
from songrec_sql.db import templates
from songrec_sql.errors import OptionError, StoreError
from songrec_sql.models import followers
from songrec_sql.options.sequence import FOLLOWERS, NextModel
from tests import sizes
from tests.interfaces import facts

MODELS = [
    NextModel(),
    NextModel(session_gap=5, votes=2.5, decay=0.7, backward=1, smoothing=0, two_hops=3, damping=1),
    NextModel(session_gap=600, decay=0, backward=0, two_hops=0, damping=0),  # Full of ties.
]
COUNTED = """
    {% from "method/next/3_followers.sql" import followers_of with context %}
    SELECT heard_key, row_number() OVER (
        PARTITION BY heard_key ORDER BY printf('%.10e', strength)::DOUBLE DESC, popularity_rank
    ) AS rank, song_key, strength
    FROM ({{ followers_of(store ~ ".song_counts", model) }})
    JOIN {{ store }}.song_counts USING (song_key)
    ORDER BY ALL
"""


def plays(seed, users=30, songs=160, own_sessions=False):
    """Has repeats, plays at the same time, silences, and one song that is played near most."""
    draw, rows = random.Random(seed), []
    for user in range(users):
        time, played = datetime(2026, 1, 1), [0]
        for _ in range(draw.choice([1, 3, 40, 120])):
            time += timedelta(minutes=draw.choices([0, 3, 30, 31, 900], [1, 30, 1, 1, 1])[0])
            choices = [0, draw.choice(played[-12:]), draw.randrange(songs)]
            played += draw.choices(choices, [1, 2, 7])
            session = f"list{draw.randrange(3)}" if own_sessions and user % 2 else None
            rows.append((f"u{user}", f"s{played[-1]}", time, session))
    frame = pd.DataFrame(rows, columns=["user_id", "song_id", "played_at", "session_id"])
    return frame if own_sessions else frame.drop(columns="session_id")


def assert_as_counted(music, model):
    """Returns the stored rows."""
    with music._handle.reading() as store:
        assert store.state.has_followers(model)
        schema = store.state.schema
        stored = store.engine.rows(f"FROM {schema}.followers")
        template = templates._environment().from_string(COUNTED)
        counted = store.engine.rows(template.render(store=schema, model=model, is_stored=False))
    assert [row[:3] for row in stored] == [row[:3] for row in counted]
    assert all(abs(a[3] / b[3] - 1) < 1e-9 for a, b in zip(stored, counted, strict=True))
    return stored


@pytest.fixture(scope="module")
def indexed_store(tmp_path_factory):
    path = tmp_path_factory.mktemp("followers") / "music.duckdb"
    with Recommender.from_frame(plays(1, users=8, songs=20), db=path) as music:
        assert (facts(music)["next_model"], facts(music)["followers"]) == ("next", "none")
        music.index()
    return path


@pytest.fixture
def music(indexed_store, copy_of):
    with Recommender.open(copy_of(indexed_store)) as recommender:
        yield recommender


@pytest.mark.parametrize("is_split", [False, True])
@pytest.mark.parametrize("seed", range(len(MODELS)))
def test_the_stored_rows_are_those_counted_on_demand(seed, is_split):
    frame, model = plays(seed, own_sessions=seed == 1), MODELS[seed]
    small = {**sizes.SMALL, "db.budget.Budget.room": 0}
    with Recommender.from_frame(frame, memory_limit=sizes.MEMORY_LIMIT) as music:
        with sizes.patched(small if is_split else {}):
            music.index(**model._asdict())
        assert max(row[1] for row in assert_as_counted(music, model)) == FOLLOWERS


def test_followers_by_hand():
    rows = [("ann", "a", "x"), ("ann", "b", "x"), ("ann", "c", "x"), ("bob", "d", "y")]
    frame = pd.DataFrame(rows, columns=["user_id", "song_id", "session_id"])
    with Recommender.from_frame(frame) as music:
        music.index(decay=1, backward=0, smoothing=0.5)
        assert music.sql("FROM followers ORDER BY ALL").to_numpy().tolist() == [
            ["a", 1, "c", pytest.approx(1 / 4 + 1 / 2 * 2 / 3)],
            ["a", 2, "b", pytest.approx(1 / 2)],
            ["b", 1, "c", pytest.approx(2 / 3)],
        ]


def test_after_an_add_only_indexed_answers_use_the_stale_followers(music):
    assert (facts(music)["followers"], facts(music)["index"][:7]) == ("next", "jaccard")
    before = list(music.next("s0")["score"])
    music.add(plays(2, users=12, songs=25))
    assert facts(music)["followers"] == "next, stale: built before the last plays"
    stale, exact = music.next("s0", indexed=True), list(music.next("s0")["score"])
    assert "stale" in stale["model"][0]
    assert list(stale["score"]) == pytest.approx(before)
    assert exact != pytest.approx(before)
    music.index()
    assert list(music.next("s0", indexed=True)["score"]) == pytest.approx(exact)


def test_current_followers_are_not_counted_again(music, monkeypatch):
    monkeypatch.delattr(followers, "counted")
    music.index(sharpness=2, save=True)
    assert (facts(music)["next_model"], facts(music)["followers"]) == ("next sharpness=2", "next")


def test_saved_settings_leave_the_other_model_and_outlive_a_new_load(music):
    path = music._handle.path
    music.index(measure="cosine", save=True)
    before = facts(music)
    main(["index", "--decay", "2", "--save", "--db", str(path)], standalone_mode=False)
    assert facts(music) == before | {"next_model": "next decay=2", "followers": "next decay=2"}
    Recommender.from_frame(plays(3, users=4), db=path, replace=True).close()
    assert (facts(music)["next_model"], facts(music)["followers"]) == ("next decay=2", "none")
    assert music.sql("FROM followers").empty
    music.index()
    assert facts(music)["followers"] == "next decay=2"


def test_forgetting_builds_the_followers_again_with_their_settings(music):
    music.index(votes=3)
    music.forget("u1", song="s0")
    assert assert_as_counted(music, NextModel(votes=3))


def test_a_store_left_with_no_order_has_no_followers():
    with Recommender.from_frame(plays(1, users=1).assign(user_id="ann")) as music:
        music.add(pd.DataFrame({"user_id": ["bob"], "song_id": ["s0"]}))
        music.index()
        music.forget("ann")
        music.index()
        assert facts(music)["followers"] == "none"
        assert music.sql("FROM followers").empty
        with pytest.raises(StoreError, match="No order"):
            music.index(decay=2)
        with pytest.raises(OptionError, match="Name the model"):
            music.index(save=True)


def test_an_interruption_leaves_the_file_as_it_was(music, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = music._handle.path.read_bytes()
    monkeypatch.setattr(followers, "counted", interrupt)
    with pytest.raises(KeyboardInterrupt):
        music.index(decay=2)
    assert music._handle.path.read_bytes() == before
