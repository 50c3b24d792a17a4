"""What to play next: by hand, against the reference, and through each interface."""

import pandas as pd
import pytest

from songrec_sql import Recommender
from songrec_sql.errors import OptionError, StoreError, UnknownSongError, UnknownUserError
from tests.interfaces import as_sql, assert_rows, plain_shell, shell_rows, songrec, songrec_rows
from tests.sequence.reference import LOG, Log
from tests.worlds import ARTISTS

BARE = {"smoothing": 0, "two_hops": 0, "damping": 0, "sharpness": 1, "backward": 0, "decay": 1}
QUESTIONS = [
    {"songs": ["s000"], "n": 140},
    {"songs": ["s020", "s021", "s020", "s060"], "include_heard": True},
    {"songs": ["solo"], "n": 4},
    {"songs": ["alone"], "max_per_artist": 1},
    {"user": "u0"},
    {"user": "u3", "session_gap": 4},
    {"user": "u5", "votes": 3, "decay": 0, "backward": 1, "two_hops": 3, "lookback": 9},
    {"user": "u6", **BARE},
    {"songs": ["s030"], "n": 25, "max_per_artist": 2, "min_year": 1993, "min_listeners": 2},
    {"songs": ["s030"], "n": 12, "artists": ARTISTS[7:9], "exclude_songs": ["s080"]},
    {"songs": ["s031", "s060"], "new_artists": True},
    {"songs": ["s031"], "hide_duplicates": True},
]


def in_sessions(**sessions):
    rows = [(name, at, song) for name, songs in sessions.items() for at, song in enumerate(songs)]
    return Recommender.from_frame(pd.DataFrame(rows, columns=["session_id", "position", "song_id"]))


def test_by_hand():
    with in_sessions(one="abc", two="ab", three="ac", four="bd", five="e") as music:
        # After a: b twice at one step, and c at two steps and at one. That is 3.5 in all.
        assert_rows(
            music.next(["a"], **BARE),
            [
                {"song_id": "b", "score": 2 / 3.5, "source": "sequence"},
                {"song_id": "c", "score": 1.5 / 3.5, "source": "sequence"},
                {"song_id": "d", "score": 0.0, "source": "popular"},
                {"song_id": "e", "score": 0.0, "source": "popular"},
            ],
        )
        # After b come c and d, half each.
        hops = music.next(["a"], 3, **BARE | {"two_hops": 1})
        assert list(hops["score"]) == pytest.approx([2.5 / 3.5, 2 / 3.5, 1 / 3.5])
        assert list(music.next(["d"], 2, **BARE)["source"]) == ["jaccard", "popular"]


@pytest.mark.parametrize("question", QUESTIONS, ids=str)
def test_the_module_agrees_with_the_reference(log, question):
    assert_rows(log.next(**question), LOG.next(**question))


def test_the_index_gives_the_same_answers(log_store, copy_of):
    with Recommender.open(copy_of(log_store)) as music:
        music.index()
        for question in QUESTIONS:
            assert_rows(music.next(**question), LOG.next(**question), question)


def test_the_shell_agrees_with_the_reference(log_store):
    calls = [
        ", ".join(f"{'seed_songs' if k == 'songs' else k} := {as_sql(v)}" for k, v in asked.items())
        for asked in QUESTIONS
    ]
    queries = [f"FROM next_songs({call})" for call in ["['s020', 's021'], n := 3", *calls]]
    expected = [{"songs": ["s020", "s021"], "n": 3}, *QUESTIONS]
    for rows, question in zip(shell_rows(plain_shell(log_store), queries), expected, strict=True):
        assert_rows(rows, LOG.next(**question), question)


def test_the_command_agrees_with_the_reference(log_store):
    by_songs = songrec_rows("next", "--db", log_store, "--song", "s021", "--song", "s020")
    assert_rows(by_songs, LOG.next(["s021", "s020"]))
    by_user = songrec_rows("next", "--db", log_store, "--user", "u3", "--session-gap", 700)
    assert_rows(by_user, LOG.next(user="u3", session_gap=700))


@pytest.mark.parametrize(
    "question", [{"songs": ["s020", "s021"], "min_year": 1994}, {"user": "u3"}]
)
def test_the_shown_sql_gives_the_same_rows(log, question):
    shown = log.sql(log.showing_sql().next(**question))
    assert_rows(shown, log.next(**question)[["rank", "song_id", "score"]].to_dict("records"))


@pytest.mark.parametrize("loop", ["ax", "axxxxxxxxxxx"])
def test_one_person_on_repeat_loses_to_two_others(tmp_path, loop):
    plays = [("fan", song, at) for at, song in enumerate(loop * 50)]
    plays += [(user, song, at) for user in ("ann", "bob") for at, song in enumerate("ay")]
    with Recommender.open(Log(plays).load(tmp_path)) as music:
        assert music.next(["a"])["song_id"][0] == "y"


def test_reasons_split_the_score_among_the_seeds(log):
    for row in log.next(["s020", "s060"], why=True).itertuples():
        assert sum(reason["share"] for reason in row.reasons) == pytest.approx(row.score)
    assert list(log.next(["solo"], 2, why=True)["why"]) == ["solo (100%)", "popular"]


def test_an_unknown_seed_is_skipped_with_a_warning(log, caplog):
    assert_rows(log.next(["s020", "nonesuch", "s021"]), LOG.next(["s020", "s021"]))
    assert "nonesuch" in caplog.text


def test_the_latest_of_untimed_sessions_has_the_highest_id():
    rows = [("ann", session, at, song) for session, songs in (("9", "ab"), ("10", "cd"))
            for at, song in enumerate(songs)]  # fmt: skip
    frame = pd.DataFrame(rows, columns=["user_id", "session_id", "position", "song_id"])
    with Recommender.from_frame(frame) as music:
        assert set(music.next(user="ann")["song_id"]) == {"a", "b"}


@pytest.mark.parametrize(
    ("question", "error", "words"),
    [
        ({"songs": ["nonesuch", "nor this"]}, UnknownSongError, "none of these"),
        ({"songs": ["Titel 7"]}, UnknownSongError, "one of these"),
        ({"user": "nobody"}, UnknownUserError, "nobody"),
        ({"songs": []}, OptionError, "at least one song"),
        ({}, OptionError, "either"),
        ({"songs": ["s000"], "user": "u0"}, OptionError, "either"),
        ({"songs": ["s000"], "indexed": True}, StoreError, "songrec index"),
    ],
)
def test_bad_questions(log, question, error, words):
    with pytest.raises(error, match=words):
        log.next(**question)


def test_a_store_with_no_order_says_so(hand_store):
    assert "--time-column" in songrec("next", "--db", hand_store, "--song", "a", code=1).stderr


def test_an_evaluation_that_can_show_nothing_says_so(log, tmp_path, caplog):
    with pytest.raises(OptionError, match="earlier --since"):
        log.evaluate(since="2099-01-01")
    alone = Log([play for play in LOG.plays if play[0] == "u0"])
    with Recommender.open(alone.load(tmp_path)) as music:
        music.evaluate()
    assert "Try --protocol next" in caplog.text
