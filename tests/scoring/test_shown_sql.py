"""The SQL that is shown runs as it is in a plain shell, and gives the question's rows."""

import pytest

from songrec_sql import Recommender
from tests import sizes
from tests.interfaces import (
    ask,
    assert_rows,
    plain_shell,
    records,
    shell_rows,
    songrec,
    songrec_rows,
)
from tests.store.test_formats import unpacked
from tests.worlds import FILTERS, HIT, MIDDLING, MODELS, WORLD

QUESTIONS = [
    ask("recommend", "u17"),
    ask("recommend", "hermit", n=3, why=True),
    ask("recommend", "zed", fallback="popular"),
    *(ask("recommend", "u17", **options) for options in [*FILTERS, *MODELS[1::2]]),
    ask("recommend", "u17", artist_boost=0.3, weighting="log", why=True, max_per_artist=2),
    ask("recommend_from", [HIT, MIDDLING], weights=[0.5, 2]),
    ask("recommend_from", {HIT: 1, MIDDLING: 9}, weighting="plays"),
    ask("similar", HIT, n=3),
    ask("similar", MIDDLING, artist_boost=0.2, new_artists=False, min_year=1992),
    ask("explain", "u17", MIDDLING, measure="rp3beta"),
    ask("explain_from", [HIT], MIDDLING),
    ask("popular", user="u17"),
    ask("search", "title"),
]


def assert_shown_as_answered(store, questions, full=False):
    with Recommender.open(store) as music:
        scripts = [question.put_to(music.showing_sql(full)) for question in questions]
        answers = [question.put_to(music) for question in questions]
    shown = shell_rows(plain_shell(store), [script.removesuffix(";") for script in scripts])
    for question, rows, answer in zip(questions, shown, answers, strict=True):
        assert list(rows[0]) == list(answer.columns), question
        # The shell prints booleans and nested values in its own way.
        plain = answer.drop(columns=["reasons", "fallback"], errors="ignore")
        assert_rows(rows, records(plain), question)


@pytest.mark.parametrize(
    ("state", "full"), [("loaded", False), ("indexed", False), ("indexed", True)]
)
def test_the_shown_sql_gives_the_answer(store_in, state, full):
    indexed = [ask("recommend", "u17", indexed=True, why=True), ask("similar", HIT, indexed=True)]
    questions = QUESTIONS[:: 1 + 2 * full] + indexed * (state == "indexed")
    with sizes.patched(sizes.SMALL if state == "indexed" else {}):
        assert_shown_as_answered(store_in(state), questions, full)


@pytest.mark.parametrize("full", [False, True])
def test_on_a_store_of_an_earlier_release_with_a_saved_model(tmp_path, full):
    questions = [
        ask("recommend", "ann", why=True),
        ask("similar", "Alpha"),
        ask("explain", "ann", "c"),
    ]
    assert_shown_as_answered(unpacked("format-2-saved", tmp_path), questions, full)


@pytest.mark.parametrize("asker", [["--user", "u17"], ["--song", HIT]])
def test_a_default_question_is_short_and_has_the_formula(store_in, asker):
    small, large = (
        songrec("recommend", *asker, "--show-sql", "--db", store_in(state)).stdout.splitlines()
        for state in ("loaded", "large")
    )
    assert len(small) <= 80
    assert "shared_listeners / (heard_listeners + listeners - shared_listeners)" in "".join(small)
    assert "cosine" not in "".join(small)
    assert "--show-sql=full" in large[0]
    assert len(large) == len(small) + 1


def test_full_adds_the_shortcut_where_there_is_one(store_in):
    asked = ["recommend", "--user", WORLD.rows[0][0], "--show-sql=full", "--db"]
    assert "A shortcut" in songrec(*asked, store_in("large")).stdout
    assert "A shortcut" not in songrec(*asked, store_in("loaded")).stdout


@pytest.mark.parametrize(
    "line",
    [
        "radio --song s020 --seed 1 --max-per-artist 3",
        "radio --user u3 --seed 2",
        "next --user u3 --min-year 1993",
        "next --song artist:ArtistB --song s020",
        "similar-artists ArtistB",
        "popular --half-life 1h",
        "history --user u3",
        "search title",
    ],
)
def test_every_command_shows_the_sql_that_answers_it(log_store, line):
    words = [*(word.replace("ArtistB", "Artist B") for word in line.split()), "--db", log_store]
    script = songrec(*words, "--show-sql").stdout.strip().removesuffix(";")
    [rows] = shell_rows(plain_shell(log_store), [script])
    answer = [{k: v for k, v in row.items() if k != "last_played"} for row in songrec_rows(*words)]
    assert answer
    assert_rows(rows, answer)
