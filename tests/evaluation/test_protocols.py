"""The splits by time, by session and by file are fair, and their lists are those served."""

import json
from contextlib import ExitStack
from functools import cache
from math import sqrt

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from songrec_sql import InputError, OptionError, Recommender
from songrec_sql.cli import main
from songrec_sql.evaluation import next_proposals
from songrec_sql.evaluation.next_judge import NextJudge
from songrec_sql.evaluation.sampling import Sample
from songrec_sql.options.model import Model
from songrec_sql.options.sequence import NextModel
from tests.evaluation.test_judge import frame, lists_of, pairs
from tests.interfaces import facts

pytestmark = pytest.mark.xdist_group("protocols")

START = pd.Timestamp("2024-01-01")


def played(**songs):
    """Each user plays one song a day."""
    rows = [
        (user, song, START + pd.Timedelta(days=day, hours=12))
        for user, heard in songs.items()
        for day, song in enumerate(heard)
    ]
    return pd.DataFrame(rows, columns=["user_id", "song_id", "played_at"])


def sessions(*songs, first=1):
    rows = [(str(n), at, s) for n, heard in enumerate(songs, first) for at, s in enumerate(heard)]
    return pd.DataFrame(rows, columns=["session_id", "position", "song_id"])


@pytest.fixture(scope="module")
def log():
    """Sixty sessions, a day apart, that wander among the songs of one album."""
    chance, rows = np.random.default_rng(5), []
    for day in range(60):
        album, start = chance.integers(6), START + pd.Timedelta(days=day)
        tracks = chance.integers(3, size=24 if day == 59 else chance.integers(1, 6)).cumsum() % 7
        for at, track in enumerate(tracks):
            rows.append((f"u{day % 9}", f"s{7 * album + track}", start + pd.Timedelta(minutes=at)))
    return pd.DataFrame(rows, columns=["user_id", "song_id", "played_at"])


@pytest.fixture(scope="module")
def music(log, artists):
    with Recommender.from_frame(log, metadata=artists) as opened:
        yield opened


def before(log, day):
    return log[log["played_at"] < START + pd.Timedelta(days=day)]


@pytest.fixture(scope="module")
def trained_until(log, artists):
    with ExitStack() as stack:
        yield cache(
            lambda day: stack.enter_context(
                Recommender.from_frame(before(log, day), metadata=artists)
            )
        )


def counts(judge):
    return {(u, s): n for u, s, n in frame(judge, "FROM plays").to_numpy().tolist()}


@pytest.mark.parametrize("test", ["split", "later file", "file within the data"])
def test_a_replay_keeps_its_earlier_plays_and_is_no_find(test):
    plays = played(ann="aabac", bob="bcdd")
    earlier, later = before(plays, 3), plays.drop(before(plays, 3).index)
    given, options = (None, {"split_at": "2024-01-04"}) if test == "split" else (later, {})
    with (
        Recommender.from_frame(earlier if test == "later file" else plays) as opened,
        opened._judging(given, options) as judge,
    ):
        assert counts(judge) == {("ann", "a"): 2, ("ann", "b"): 1} | {("bob", s): 1 for s in "bcd"}
        assert pairs(frame(judge, "FROM test_rows WHERE is_hidden")) == {("ann", "c")}
        assert frame(judge, "FROM known_events")["played_at"].max() == earlier["played_at"].max()


def test_a_play_with_only_the_date_of_the_split_is_hidden():
    plays = played(ann="abc", bob="c")
    plays["played_at"] = plays["played_at"].dt.strftime("%Y-%m-%d")
    with (
        Recommender.from_frame(plays) as opened,
        opened._judging(None, {"split_at": "2024-01-03 18:00"}) as judge,
    ):
        assert ("ann", "c") not in counts(judge)


@pytest.mark.parametrize(
    "options",
    [{"max_per_artist": 1, "exclude_artists": "a2"}, {"half_life": "5d"}, {"since": "2024-01-20"}],
    ids=str,
)
def test_lists_after_a_time_equal_recommend(music, trained_until, options, monkeypatch):
    judged = []
    monkeypatch.setattr(
        "songrec_sql.evaluation.judge.Judge.measure", lambda j, _: judged.append(lists_of(j)) or {}
    )
    music.evaluate(split_at="2024-02-10", **options)
    served = trained_until(40).recommend_all(users={user for user, _ in judged[0]}, **options)
    assert judged[0] == served[["user_id", "song_id"]].to_numpy().tolist()


def test_tuning_by_time_validates_on_the_latest_training_plays():
    with (
        Recommender.from_frame(played(ann="abcdefghijklmnopqrst")) as opened,
        opened._judging(None, {"protocol": "time"}, tuning=Sample()) as judge,
    ):
        assert "".join(sorted(song for _, song in counts(judge))) == "abcdefghijklmnop"
        assert set(frame(judge, "FROM validation_rows WHERE is_hidden")["song_id"]) == {"q", "r"}
        assert judge.judge(Model())["users"] == 1


@pytest.mark.parametrize(
    ("filters", "model"),
    [
        ({"at": 30}, NextModel()),
        ({"max_per_artist": 2, "new_artists": True}, NextModel(lookback=9)),
    ],
    ids=["filled", "filtered"],
)
def test_lists_equal_next(music, log, trained_until, filters, model):
    with music._judging(None, {"protocol": "next", **filters}) as judge:
        NextJudge(judge).judge(model)
        query = "FROM test_lists JOIN {store}.catalogue USING (song_key) ORDER BY asker, rank"
        lists = frame(judge, query).groupby("asker")["song_id"].agg(tuple)
        cases = frame(judge, "FROM test_askers ORDER BY asker")
    training = before(log, 54)
    later = log.drop(training.index)
    later = later[later["song_id"].isin(training["song_id"])]
    assert len(cases) == len(later) - later["user_id"].nunique()
    options = {"include_heard": True, "lookback": model.lookback, **filters}
    n, sources = options.pop("at", 20), set()
    for user, own in cases.groupby("user_id"):
        songs = list(later[later["user_id"] == user]["song_id"])
        served = trained_until(54).next(songs[:-1], n=n, **options)
        assert lists[own["asker"].max()] == tuple(served["song_id"])
        sources |= set(served["source"])
    assert {"jaccard", "popular"} <= sources


@pytest.mark.parametrize("is_in_data", [False, True])
def test_hand_computed_cases_of_a_test_file(is_in_data, caplog):
    training, test = sessions("abc", "ab", "a"), sessions("azbb", "bc", "za", first=4)
    with Recommender.from_frame(pd.concat([training, *[test] * is_in_data])) as opened:
        _, popular = opened.evaluate(test, protocol="next").to_dict("records")
    # Popularity says a b c. The first session scores 1/2 twice, and the second 1/3.
    mean = (1 / 2 + 1 / 2 + 1 / 3) / 3
    margin = 1.96 * sqrt(2 * ((1 - 2 * mean) ** 2 + (1 / 3 - mean) ** 2)) / 3
    assert (popular["users"], popular["cases"], popular["at"]) == (2, 3, 20)
    assert (popular["mrr"], popular["mrr_margin"]) == pytest.approx((mean, margin))
    assert popular["hit_mrr"] == pytest.approx((1 + mean) / 2)
    assert ("8 test plays are in the data too" in caplog.text) == is_in_data


def test_a_test_session_is_known_in_the_data_without_its_times():
    plays = played(ann="ab", bob="ba").assign(session_id="evening")
    test = plays[plays["user_id"] == "bob"].drop(columns="played_at").assign(position=[1, 2])
    with Recommender.from_frame(plays) as opened, opened._judging(test, {"protocol": "next"}) as j:
        assert {user for user, _ in counts(j)} == {"ann"}


def test_the_one_popular_list_is_that_of_every_case(music):
    with music._judging(None, {"protocol": "next", "max_per_artist": 2, "at": 7}) as judge:
        NextJudge(judge).judge(NextModel())
        assert NextJudge(judge).popularity() == judge.popularity()


def test_listens_in_no_session_stay_in_training():
    plays = played(ann="ab", bob="cdab")
    plays.loc[[2, 3], "played_at"] = pd.NaT
    options = {"protocol": "next", "session_gap": 2000}
    with Recommender.from_frame(plays) as opened, opened._judging(None, options) as judge:
        assert set(counts(judge)) == {("ann", "a"), ("ann", "b"), ("bob", "c"), ("bob", "d")}


@pytest.mark.parametrize("protocol", ["time", "next"])
def test_a_subset_loaded_in_pieces_scores_the_same(music, protocol, monkeypatch):
    whole = music.evaluate(protocol=protocol, min_listeners=2)
    with music._handle.reading() as store:
        memory = store.engine.budget.total
    monkeypatch.setattr("songrec_sql.evaluation.scratch.BYTES_PER_LISTEN", memory // 70)
    assert music.evaluate(protocol=protocol, min_listeners=2).equals(whole)


def test_tuning_next_sees_no_test_session():
    with (
        Recommender.from_frame(sessions(*["ab"] * 8, "ba", "xy")) as opened,
        opened._judging(None, {"protocol": "next"}, tuning=Sample()) as judge,
    ):
        assert {user for user, _ in counts(judge)} == set("12345678")
        assert list(frame(judge, "FROM test_askers")["user_id"]) == ["9"]


def test_the_search_for_next_climbs_to_a_planted_peak():
    scores = {}
    for model in next_proposals.proposals(5, scores):
        assert model not in scores
        scores[model] = -abs(model.votes - 3) - abs(model.damping - 0.3) - abs(model.decay - 0.5)
    best = max(scores, key=scores.get)
    assert (best.session_gap, best.votes, best.damping, best.decay) == (5, 3, 0.3, 0.5)


def test_a_spent_budget_stops_the_search_for_next(music):
    assert set(music.tune(protocol="next", time_budget=1e-9)["model"]) == {"next", "popularity"}


def test_the_commands_keep_a_model_for_next_alone(log, tmp_path, monkeypatch):
    monkeypatch.setattr(next_proposals, "STARTS", [NextModel(decay=2)])
    db, songs = tmp_path / "music.duckdb", tmp_path / "songs.txt"
    with Recommender.from_frame(log, db=db) as opened:
        opened.index(lookback=100, damping=1, sharpness=0.1, save=True)
        default = facts(opened)["default_model"]
    songs.write_text("s1\ns2\n")

    def run(*command):
        options = ["--db", str(db), "--protocol", "next"]
        return CliRunner().invoke(main, [*command, *options], catch_exceptions=False).stdout

    board = json.loads(run("tune", "--trials", "1", "--save", "--format", "json"))
    assert (board[0]["model"], len(board)) == ("next decay=2", 3)
    table = run("evaluate", "--only-songs", str(songs))
    assert all(text in table for text in ("next decay=2 ", "mrr@20", "cases"))
    with Recommender.open(db) as opened:
        assert facts(opened)["default_model"] == default


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("evaluate", {"protocol": "next", "shrink": 0}, "--shrink does not apply"),
        ("evaluate", {"protocol": "next", "half_life": "1d"}, "--half-life does not apply"),
        ("evaluate", {"decay": 0}, "--decay goes with"),
        ("evaluate", {"protocol": "msd", "split_at": "2024-01-01"}, "--split-at goes with"),
        ("evaluate", {"hidden_share": 0.5, "split_at": "2024-01-01"}, "either"),
        ("evaluate", {"split_at": "soon"}, "split_at must be"),
        ("tune", {"protocol": "next", "measures": "ease"}, "--measure does not apply"),
        ("tune", {"session_gap": 5}, "--session-gap goes with"),
    ],
)
def test_options_that_do_not_apply_are_refused(music, method, options, message):
    with pytest.raises(OptionError, match=message):
        getattr(music, method)(**options)


@pytest.mark.parametrize(
    "options", [{"protocol": "time"}, {"protocol": "next"}, {"since": "2024-01-01"}]
)
def test_data_without_times_is_an_error(recommender, options):
    with pytest.raises(InputError, match="the data has none"):
        recommender.evaluate(**options)
