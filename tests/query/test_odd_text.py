"""Ids and paths are just text."""

import pandas as pd
import pytest

from songrec_sql import Recommender
from tests.interfaces import (
    ask,
    assert_answers,
    assert_holds,
    assert_rows,
    assert_shell_answers,
    plain_shell,
    shell_rows,
    songrec,
    songrec_rows,
)
from tests.worlds import BY_HAND, World

IDS = ["007", "7", "o'brien", 'say "hi"', "two words", "{{ x }}", "{}", "*", "?", "$1", "%s",
       "a\\b", "[1, 2]", "NULL", "-5", "'); DROP VIEW plays; --", "歌"]  # fmt: skip
ODD = World(
    [(user, IDS[(at + step) % len(IDS)], 1) for at, user in enumerate(IDS) for step in (0, 1, 3)]
)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return ODD.load(tmp_path_factory.mktemp("odd"))


def test_odd_ids_in_the_module_and_the_shell(store):
    questions = [
        *(ask("history", user) for user in IDS),
        ask("recommend", "'); DROP VIEW plays; --", exclude_songs=IDS[::2]),
        ask("recommend_from", IDS[1::2]),
        ask("similar", "[1, 2]"),
        ask("explain", "{}", "NULL"),
    ]
    with Recommender.open(store) as recommender:
        assert_answers(recommender, ODD.reference, questions)
        assert_rows(recommender.recommend_all(users=IDS), ODD.reference.recommend_all())
    assert_shell_answers(plain_shell(store), ODD.reference, questions)


@pytest.mark.parametrize("user", ["o'brien", "{{ x }}", "-5"])
def test_odd_ids_on_the_command_line_and_in_the_sql_it_shows(store, user):
    arguments = ["recommend", "--user", user, "--min-listeners", 2, "--db", store]
    assert_rows(songrec_rows(*arguments), ODD.reference.recommend(user))
    script = songrec(*arguments, "--show-sql").stdout
    assert_rows(shell_rows(plain_shell(store), [script])[0], ODD.reference.recommend(user))


def test_forgetting_odd_ids(store, copy_of):
    with Recommender.open(copy_of(store)) as recommender:
        recommender.forget(IDS[1::2])
        assert_holds(recommender, ODD.without(*IDS[1::2]))


@pytest.mark.parametrize("name", ['it\'s "a" {b} *[c] x=1 %20 歌', "what?"])
def test_odd_paths(tmp_path, name):
    folder = tmp_path / name
    folder.mkdir()
    # A file that the name would match if it were taken as a pattern.
    World([("decoy", "a", 1)]).write(folder, name.replace("*[c]", "c").replace("?", "s"))
    triplets, metadata = BY_HAND.write(folder, name)
    more = World([("gus", "a", 1)])
    store = folder / f"{name}.duckdb"
    temporary = None if "?" in name else folder
    with Recommender.from_files(triplets, metadata, store, temp_dir=temporary) as recommender:
        recommender.add(more.write(folder, f"{name} more")[0])
        recommender.forget("eve")
        recommender.index()
        world = World(BY_HAND.rows + more.rows, BY_HAND.tracks).without("eve")
        assert_holds(recommender, world)
        assert_rows(recommender.recommend_all(), world.reference.recommend_all())
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize("mark", ["\n", "\r\n", "\x1c", "\u2028", "'\n-- ", '"\n'])
def test_a_line_break_in_an_id_survives_every_step(mark):
    user, heard, other = (f"{name}{mark}x" for name in ("user", "heard", "other"))
    listens = pd.DataFrame({"user_id": [user, "bob", "bob"], "song_id": [heard, heard, other]})
    listens["played_at"] = pd.to_datetime(
        ["2020-01-01 10:00", "2020-01-01 10:01", "2020-01-01 10:02"]
    )
    with Recommender.from_frame(listens) as music:
        for answer in (
            music.recommend(user, only_songs=[other]),
            music.recommend_from([heard]),
            music.next([heard]),
            music.radio(user=user, exclude_songs=[heard]),
        ):
            assert list(answer.song_id) == [other]
