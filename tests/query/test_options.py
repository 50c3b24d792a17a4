"""A question that cannot be answered as put is an error in every interface."""

import re

import pytest

from songrec_sql import OptionError, Recommender, StoreError, UnknownSongError, UnknownUserError
from tests.interfaces import ask, facts, plain_shell, run, songrec
from tests.worlds import BY_HAND

REFUSALS = [
    (ask("recommend", "zed"), UnknownUserError, '"zed"'),
    (ask("recommend", "ANN", measure="cosine"), UnknownUserError, '"ANN"'),
    (ask("recommend", "zed", only_songs=[]), UnknownUserError, '"zed"'),
    (ask("history", "zed"), UnknownUserError, '"zed"'),
    (ask("popular", user="zed"), UnknownUserError, '"zed"'),
    (ask("explain", "zed", "c"), UnknownUserError, '"zed"'),
    (ask("explain", "ann", "Omega"), UnknownSongError, '"Omega"'),
    (ask("similar", "F"), UnknownSongError, '"F"'),
    (ask("recommend_from", ["a", "Omega"]), UnknownSongError, '"Omega"'),
    (ask("recommend", "ann", n=0), OptionError, "n"),
    (ask("recommend", "ann", n=100_001), OptionError, "100"),
    (ask("popular", n=2.5), OptionError, "n"),
    (ask("recommend", "ann", measure="pearson"), OptionError, "cosine"),
    (ask("recommend", "ann", weighting="root"), OptionError, "log"),
    (ask("recommend", "ann", fallback="random"), OptionError, "popular"),
    (ask("recommend", "ann", alpha=0.5), OptionError, "alpha"),
    (ask("recommend", "ann", regularization=5), OptionError, "regularization"),
    (ask("similar", "a", measure="asymmetric", beta=0.5), OptionError, "beta"),
    (ask("similar", "a", weighting="log"), OptionError, "weighting|supplied arguments"),
    (ask("explain", "ann", "c", measure="cosine", alpha=1), OptionError, "alpha"),
    (ask("recommend_from", ["a"], shrink=-1), OptionError, "shrink"),
    (ask("recommend", "ann", confidence=1), OptionError, "confidence"),
    (ask("similar", "a", artist_boost=-1), OptionError, "artist.boost"),
    (ask("recommend", "ann", power=0), OptionError, "power"),
    (ask("recommend", "ann", min_year=2000, max_year=1999), OptionError, "year"),
    (ask("popular", max_per_artist=0), OptionError, "artist"),
    (ask("popular", max_per_artist=1.5), OptionError, "whole number|integer"),
    (ask("recommend", "ann", min_listeners=-3), OptionError, "listeners"),
    (ask("recommend", "ann", min_year="soon"), OptionError, "year"),
    (ask("popular", new_artists=True), OptionError, "user"),
    (ask("popular", shrink=1), OptionError, "shrink|supplied arguments"),
    (ask("recommend", "ann", indexed=True), StoreError, "songrec index"),
    (ask("similar", "a", indexed=True), StoreError, "songrec index"),
]


@pytest.mark.parametrize(
    ("question", "error", "words"), REFUSALS, ids=[r[0].sql() for r in REFUSALS]
)
def test_refused_everywhere(by_hand, hand_store, tmp_path, question, error, words):
    with pytest.raises(error, match=words):
        question.put_to(by_hand)
    code = 2 if error is OptionError else 1
    command = songrec(*question.arguments(tmp_path), "--db", hand_store, code=code)
    shell = run(*plain_shell(hand_store), question.sql())
    assert shell.returncode == 1
    for result in (command, shell):
        assert re.search(words, result.stderr)
        assert result.stdout == ""


@pytest.mark.parametrize(
    "options",
    [
        {"weights": [1, -5]},
        {"weights": [1, 0]},
        {"weights": [1]},
        {"weights": [1, 2], "weighting": "log"},
        {"max_per_artist": 1.5},
        {"min_listeners": -3},
        {"shrink": 2e6},
    ],
    ids=str,
)
def test_sql_gives_pythons_error(by_hand, options):
    question, messages = ask("recommend_from", ["a", "b"], **options), []
    for put in (question.put_to, lambda music: music.sql(question.sql())):
        with pytest.raises(OptionError) as raised:
            put(by_hand)
        messages.append(str(raised.value).removeprefix("Bad option: "))
    assert messages[0] == messages[1]


@pytest.mark.parametrize("counts", ["[1, -5]", "[1]", "[1, 2, 3]", "[1, NULL]", "NULL::INT[]", "2"])
def test_sql_refuses_wrong_play_counts(by_hand, counts):
    with pytest.raises(OptionError, match="play_counts"):
        by_hand.sql(f"FROM recommend_from(['a', 'b'], play_counts := {counts})")


def test_no_seeds_is_an_error_and_not_a_popular_list(by_hand, hand_store):
    with pytest.raises(OptionError, match="song"):
        by_hand.recommend_from([])
    assert "Bad option" in run(*plain_shell(hand_store), "FROM recommend_from([])").stderr


@pytest.mark.parametrize(
    "question",
    [
        ask("recommend", None),
        ask("recommend", 1.5),
        ask("recommend", "ann", n=True),
        ask("recommend", "ann", n=False),
        ask("recommend", "ann", n=None),
        ask("recommend_all", n=None),
        ask("recommend", "ann", min_listeners="many"),
        ask("recommend", "ann", shrink="some"),
        ask("recommend", "ann", artist_boost=True),
        ask("recommend", "ann", shrink=float("nan")),
        ask("recommend", "ann", artist="Ants"),
        ask("recommend_from", {"a": 0}),
        ask("recommend_from", {"a": "twice"}),
        ask("search", "  "),
        ask("add"),
        ask("add", "plays.csv", replace=True),
        ask("index", 0),
        ask("index", shrinkage=1),
        ask("forget", []),
    ],
    ids=lambda question: question.sql(),
)
def test_the_module_refuses_values_of_the_wrong_kind(hand_store, copy_of, question):
    with Recommender.open(copy_of(hand_store)) as recommender, pytest.raises(OptionError):
        question.put_to(recommender)


@pytest.mark.parametrize(
    "options", [{"memory_limit": "lots"}, {"threads": 0}, {"temp_dir": "absent"}, {"thread": 1}]
)
def test_bad_resources_are_refused(hand_store, options):
    with pytest.raises(OptionError):
        Recommender.open(hand_store, **options)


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


@pytest.mark.parametrize(
    "line",
    [
        "evaluate --measure jaccard --measure cosine",
        "recommend --user ann --user bob",
        "popular -n 1 -n 2",
        "popular --format csv --format=json",
        "add --header --no-header",
    ],
)
def test_no_repeated_option_is_dropped(hand_store, line):
    assert "give it only once" in songrec(*line.split(), "--db", hand_store, code=2).stderr


def test_a_radio_too_long_to_walk_is_refused_at_once(by_hand):
    for ask_for in (
        lambda: by_hand.radio("a", 100_000),
        lambda: by_hand.sql("FROM radio('a', 5001)"),
    ):
        with pytest.raises(OptionError, match="5,000"):
            ask_for()
