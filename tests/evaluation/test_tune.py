import json
import math
from itertools import count, islice
from types import SimpleNamespace

import pandas as pd
import pytest
from click.testing import CliRunner

from songrec_sql import InputError, OptionError, Recommender
from songrec_sql.cli import main
from songrec_sql.evaluation import sampling, search, trials
from songrec_sql.evaluation.proposals import Proposals
from songrec_sql.evaluation.sampling import share_of_songs
from songrec_sql.options.measures import MEASURES
from songrec_sql.options.model import Model

TYPICAL_SUM = 0.004


def propose(monkeypatch, *models):
    monkeypatch.setattr(Proposals, "__iter__", lambda _: iter(models))


def climb(proposals, score, most):
    for model in islice(proposals, most):
        assert model not in proposals.scores
        proposals.scores[model], proposals.typical_sums[model] = (
            score(model),
            TYPICAL_SUM,
        )
    return proposals.best_first()[0]


def test_the_search_climbs_to_a_planted_peak():
    def score(model):
        if model.measure != "rp3beta":
            return 1
        return 9 - abs(model.beta - 0.6) - abs(model.power - 1.5) + (model.weighting == "log")

    proposals = Proposals(list(MEASURES), mean_history=20, has_play_counts=True)
    best = climb(proposals, score, 30)
    assert best == Model("rp3beta", alpha=0.7, beta=0.6, power=1.5, weighting="log")
    assert {model.measure for model in proposals.scores} == set(MEASURES)
    assert not any(model.artist_boost for model in proposals.scores)


def test_the_boost_starts_at_the_scale_of_the_best_model_and_climbs():
    def score(model):
        return 9 + (model.shrink == 10) - abs(math.log10((model.artist_boost or 1e-6) / 0.05))

    proposals = Proposals(["cosine"], 20, False, lambda: len(proposals.scores) >= 3)
    assert climb(proposals, score, 10) == Model("cosine", shrink=10, artist_boost=0.05)
    *before, first = [model.artist_boost for model in proposals.scores][:4]
    assert not any(before)
    assert 0.1 < first / TYPICAL_SUM < 10


@pytest.mark.parametrize("has_play_counts", [False, True])
def test_ease_is_sized_to_the_histories_and_tries_play_counts_if_there_are_any(has_play_counts):
    proposals = Proposals(["ease"], 75, has_play_counts)
    climb(proposals, lambda _: 1, 100)
    _, for_short_histories = islice(Proposals(["ease"], 5, has_play_counts), 2)
    assert list(proposals.scores)[1].regularization > for_short_histories.regularization
    assert any(model.confidence for model in proposals.scores) == has_play_counts


def test_artists_are_used_where_they_tell_what_listens_do_not():
    """Each user hears one artist, and no two songs share more than one listener."""
    listens = pd.DataFrame(
        [
            (f"{a}-{u}", f"{a}-{(u + s) % 13}")
            for a in range(9)
            for u in range(4)
            for s in (0, 1, 3, 9)
        ],
        columns=["user_id", "song_id"],
    )
    artists = listens[["song_id"]].assign(artist=listens["song_id"].str[0])
    with Recommender.from_frame(listens, metadata=artists) as music:
        board = music.tune(measures="cosine", trials=12)
        plain = music.tune(measures="cosine", trials=12, listens_only=True)
    assert board["artist_boost"][0] > 0
    assert board["ndcg"][0] > plain["ndcg"][0]
    assert not plain["artist_boost"].any()


def test_the_leaderboard_has_the_chosen_measure_the_default_and_popularity(recommender):
    board = recommender.tune(measures="ease", metric="recall", trials=8, listens_only=True)
    assert board["recall"].is_monotonic_decreasing
    assert list(board["rank"]) == list(range(1, len(board) + 1))
    assert set(board.query("measure != 'ease'")["model"]) == {"jaccard", "popularity"}
    assert board["regularization"].nunique() > 1


def test_a_spent_budget_stops_the_search(recommender, caplog):
    assert list(recommender.tune(time_budget=1e-9)["model"]) == ["jaccard", "popularity"]
    assert "The search ended before asymmetric, cosine" in caplog.text
    assert "an artist boost. Raise --time-budget" in caplog.text


def test_trials_end_the_search_and_leave_some_for_the_artists(recommender, caplog):
    board = recommender.tune(trials=5)
    assert len(board) == 5 + 1
    assert board["artist_boost"].any()
    assert "Raise --trials" in caplog.text


def test_the_trials_do_not_depend_on_the_machine(recommender, reordered, monkeypatch):
    monkeypatch.setattr(sampling, "FEWEST_USERS", 5)
    monkeypatch.setattr(sampling, "MOST_TERMS", 10_000)
    first = recommender.tune(trials=14)
    hours = count(step=3600)
    monkeypatch.setattr(trials, "time", SimpleNamespace(monotonic=lambda: next(hours)))
    pd.testing.assert_frame_equal(first, reordered.tune(trials=14))
    assert 5 < first["users"][0] < 60
    assert "ease" in set(first["measure"])


def test_users_are_sampled_unless_their_number_is_given(recommender, monkeypatch):
    monkeypatch.setattr(sampling, "FEWEST_USERS", 20)
    monkeypatch.setattr(sampling, "MOST_TERMS", 1)
    assert list(recommender.tune(trials=1)["users"]) == [20, 20]
    assert list(recommender.tune(trials=1, max_users=30)["users"]) == [30, 30]


def test_a_slow_solve_is_tried_once_unless_only_ease_is_searched(recommender, monkeypatch):
    def solves(*measures):
        board = recommender.tune(measures=measures, trials=7, listens_only=True)
        ease = board.query("measure == 'ease'")
        return len(ease[list(MEASURES["ease"])].drop_duplicates())

    monkeypatch.setattr(search, "SOLVING_STEPS_PER_TRIAL", 1)
    assert solves("ease", "cosine") == 1 < solves("ease")


def test_the_share_of_songs_shrinks_with_the_work_but_leaves_a_catalogue():
    assert share_of_songs(400_000, 10**6) == share_of_songs(900, 10**10) == 1
    assert share_of_songs(400_000, 25 * 10**8) == 0.1
    assert share_of_songs(500_000, 10**20) == 0.01


def test_large_data_is_tuned_on_a_sample_that_can_be_asked_for_again(db, monkeypatch):
    def tune(*options):
        return CliRunner().invoke(main, ["tune", "--db", str(db), "--format", "json", *options])

    propose(monkeypatch, Model(), Model("ease"))
    whole = tune()
    monkeypatch.setattr(sampling, "MOST_CO_LISTENS", 0)
    monkeypatch.setattr(sampling, "SAMPLED_CO_LISTENS", 1)
    monkeypatch.setattr(sampling, "FEWEST_SONGS", 27)
    sampled = tune()
    assert "--song-share 0.5." in sampled.stderr
    assert "--song-share" not in whole.stderr
    assert sampled.stdout == tune("--song-share", "0.5").stdout != whole.stdout
    assert "a poor model may win" in tune("--song-share", "0.4").stderr
    assert "a poor model may win" not in sampled.stderr
    assert tune("--song-share", "1").stdout == whole.stdout


def test_a_model_tuned_on_a_sample_is_learned_from_all_songs(db, listens, monkeypatch):
    propose(monkeypatch, Model("ease"))
    with Recommender.open(db) as tuned, Recommender.from_frame(listens) as whole:
        tuned.tune(song_share=0.5, save=True)
        whole.index(measure="ease")
        expected = whole.recommend("u1", measure="ease")
        assert list(tuned.recommend("u1")["song_id"]) == list(expected["song_id"])


def test_too_small_a_share_is_named_as_the_cause(recommender):
    with pytest.raises(InputError, match="Raise --song-share"):
        recommender.tune(song_share=1e-9)
    with pytest.raises(InputError, match=r"Lower those limits.$"):
        recommender.tune(song_share=0.5, protocol="liang")


def test_a_tie_keeps_the_saved_model(db, monkeypatch):
    """With both weights at 1, Tversky is Jaccard."""
    saved = Model("tversky", alpha=1, beta=1, shrink=3)
    with Recommender.open(db) as opened:
        propose(monkeypatch, saved)
        opened.tune(save=True)
        for tried in ([Model(shrink=3)], [Model(shrink=3), saved]):
            propose(monkeypatch, *tried)
            board = opened.tune(save=True)
            assert (board["model"][0], board["ndcg"][0]) == (str(saved), board["ndcg"][1])
            assert opened.info().set_index("name")["value"]["default_model"] == str(saved)


@pytest.mark.parametrize(
    "model", [Model("ease", alpha=0.5, confidence=1), Model(shrink=3)], ids=str
)
def test_save_makes_the_winner_the_default(db, model, monkeypatch):
    propose(monkeypatch, model)
    result = CliRunner().invoke(main, ["tune", "--db", str(db), "--save", "--format", "json"])
    winner, baseline = json.loads(result.stdout)
    assert (winner["model"], baseline["measure"]) == (str(model), None)
    with Recommender.open(db) as opened:
        assert opened.info().set_index("name")["value"]["default_model"] == str(model)
        named = opened.recommend("u1", **model.options())
        assert list(opened.recommend("u1")["song_id"]) == list(named["song_id"])


def test_plot(recommender, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    propose(monkeypatch, Model())
    recommender.tune(plot=tmp_path / "board.png")
    assert (tmp_path / "board.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "options",
    [
        {"trials": 0},
        {"trials": 1.5},
        {"time_budget": 0},
        {"time_budget": float("nan")},
        {"song_share": 0},
        {"song_share": 1.5},
        {"song_share": "half"},
        {"metric": "coverage"},
        {"measures": ["other"]},
        {"plot": "board.txt"},
        {"shrink": 1},
        {"measure": "cosine"},
    ],
    ids=str,
)
def test_bad_options_are_refused(recommender, options):
    with pytest.raises(OptionError):
        recommender.tune(**options)


def test_save_needs_a_store():
    result = CliRunner().invoke(main, ["tune", "--triplets", "listens.tsv", "--save"])
    assert (result.exit_code, "--save needs --db" in result.stderr) == (2, True)


def test_a_solve_that_would_pass_the_time_budget_is_skipped(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(trials, "time", clock)

    def judge(_):
        clock.now += 3
        return {"ndcg": 1, "users": 1}

    counted = [Model(shrink=shrink) for shrink in range(5)]
    run = trials.Trials("ndcg", None, 10)
    run.run([counted[0], Model("ease"), *counted[1:]], judge, solve_seconds=8)
    assert (list(run.results), run.limit) == (counted[:3], "--time-budget")


def test_a_time_budget_alone_sets_no_limit_on_the_trials(recommender, monkeypatch):
    propose(monkeypatch, Model(), Model("cosine"))
    monkeypatch.setattr("songrec_sql.evaluation.trials.TRIALS", 1)
    assert len(recommender.tune(time_budget=600)) == 2 + 1
