"""The call that a question becomes, and what is done before it runs."""

import shlex

import pandas as pd
import pytest

from songrec_sql import OptionError, Recommender, UnknownSongError, UnknownUserError
from songrec_sql.recommender import SqlSource
from tests.interfaces import ask, facts, songrec
from tests.worlds import BY_HAND


@pytest.fixture
def calls_shown(monkeypatch):
    """Has `showing_sql` answer with the bare call."""
    monkeypatch.setattr(
        SqlSource, "_deliver", lambda self, _, call: "full " * self._full + call.sql()
    )


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("recommend --show-sql --user ann", "FROM recommend('ann', n := 10)"),
        (
            "similar --song a -n 2 --show-sql=full",
            "full FROM similar_songs('a', n := 2, by_id := True)",
        ),
        ("explain --user ann --song c --show-sql", "FROM explain('ann', 'c')"),
        (
            "explain --from a --from b --weight 0.2 --weight 1 --song c --show-sql",
            "FROM explain_from(['a', 'b'], 'c', weights := ['0.2'::DOUBLE, '1.0'::DOUBLE], "
            "by_id := True)",
        ),
        (
            "explain --history - --song c --measure cosine --show-sql",
            "FROM explain_from(['a'], 'c', play_counts := [1], measure := 'cosine', by_id := True)",
        ),
        (
            "recommend --song a --weight 3 --show-sql",
            "FROM recommend_from(['a'], n := 10, weights := ['3.0'::DOUBLE], by_id := True)",
        ),
    ],
)
def test_a_command_becomes_one_call(hand_store, calls_shown, line, call):
    assert songrec(*shlex.split(line), "--db", hand_store, input="Alpha\n").stdout == call + "\n"


def test_seeds_take_fractional_play_counts_and_any_list_of_weights(by_hand, calls_shown):
    shown = by_hand.showing_sql().explain_from({"a": 0.5, "b": 2}, "c", weights=pd.Series([1, 3]))
    assert shown.endswith("play_counts := ['0.5'::DOUBLE, 2], weights := [1, 3], by_id := True)")


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (ask("explain", ["a", "b"], "c"), "explain_from"),
        (ask("recommend_from", ["a"], weights=[0]), "Each of weights must be a number above 0"),
        (ask("recommend_from", ["a"], weights="1"), "Each of weights must be"),
        (ask("explain_from", ["a"], "c", weights=[float("nan")]), "Each of weights must be"),
        (ask("explain_from", {"a": -1}, "c"), "Each of play_counts must be"),
        (ask("explain_from", ["a"], "c", new_artists=True), "no option 'new_artists'"),
        (ask("recommend", "ann", n=10**400), "n must be"),
    ],
)
def test_refusals(by_hand, question, words):
    with pytest.raises(OptionError, match=words):
        question.put_to(by_hand)


@pytest.mark.parametrize(
    ("question", "error"),
    [
        (ask("recommend", "zed"), UnknownUserError),
        (ask("similar", "Omega"), UnknownSongError),
        (ask("recommend", "ann", n=0), OptionError),
        (ask("recommend", "ann", min_year=2000, max_year=1999), OptionError),
        (ask("recommend_all", min_year=2000, max_year=1999), OptionError),
        (ask("recommend_all", users=["zed"]), UnknownUserError),
        (ask("recommend_all", scheduler="unused"), OptionError),
    ],
)
def test_a_refused_question_trains_nothing(tmp_path, question, error):
    with Recommender.from_files(*BY_HAND.write(tmp_path)) as music:
        before = facts(music)
        with pytest.raises(error):
            question._replace(options={**question.options, "measure": "ease"}).put_to(music)
        assert facts(music) == before


def test_only_answering_trains(tmp_path):
    with Recommender.from_files(*BY_HAND.write(tmp_path)) as music:
        before = facts(music)
        assert music.showing_sql().recommend("ann", measure="ease")
        with pytest.raises(OptionError, match="many queries"):
            music.showing_sql().recommend_all(measure="ease")
        assert facts(music) == before
        music.recommend("ann", measure="ease")
        assert facts(music) != before
