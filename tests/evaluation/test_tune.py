import json
from itertools import islice

import pytest
from click.testing import CliRunner

from songrec_sql import OptionError, Recommender
from songrec_sql.cli import main
from songrec_sql.evaluation import search
from songrec_sql.settings import MEASURES, Model


def propose(monkeypatch, *models):
    monkeypatch.setattr(search, "_proposals", lambda *_: models)


def test_the_search_climbs_to_a_planted_peak():
    def score(model):
        if model.measure != "rp3beta":
            return 1
        return 9 - abs(model.beta - 0.6) - abs(model.power - 1.5) + (model.weighting == "log")

    scores = {}
    for model in islice(search._proposals(scores, list(MEASURES), True), 30):
        assert model not in scores
        scores[model] = score(model)
    assert {model.measure for model in scores} == set(MEASURES)
    assert max(scores, key=scores.get) == Model(
        "rp3beta", alpha=0.7, beta=0.6, power=1.5, weighting="log"
    )


def test_the_leaderboard_has_the_chosen_measure_the_default_and_popularity(recommender):
    board = recommender.tune(measures="ease", metric="recall", time_budget=600)
    assert board["recall"].is_monotonic_decreasing
    assert list(board["rank"]) == list(range(1, len(board) + 1))
    assert set(board.query("measure != 'ease'")["model"]) == {"jaccard", "popularity"}
    assert board["regularization"].nunique() > 1


def test_a_spent_budget_stops_the_search(recommender, caplog):
    assert list(recommender.tune(time_budget=1e-9)["model"]) == ["jaccard", "popularity"]
    assert "There was no time for cosine" in caplog.text


def test_users_are_sampled_to_fit_the_budget(recommender, monkeypatch):
    monkeypatch.setattr(search, "FEWEST_USERS", 20)
    assert list(recommender.tune(time_budget=1e-9)["users"]) == [20, 20]


@pytest.mark.parametrize("model", [Model("ease", regularization=30), Model(shrink=3)], ids=str)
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
        {"time_budget": 0},
        {"time_budget": float("nan")},
        {"metric": "coverage"},
        {"measures": ["other"]},
        {"plot": "board.txt"},
        {"shrink": 1},
    ],
    ids=str,
)
def test_bad_options_are_refused(recommender, options):
    with pytest.raises(OptionError):
        recommender.tune(**options)


def test_save_needs_a_store():
    result = CliRunner().invoke(main, ["tune", "--triplets", "listens.tsv", "--save"])
    assert (result.exit_code, "--save needs --db" in result.stderr) == (2, True)
