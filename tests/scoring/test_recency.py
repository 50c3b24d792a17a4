"""Recent taste and trending songs: by hand, and against the reference on every path."""

import shutil
from datetime import UTC, date, datetime, timedelta, timezone

import pandas as pd
import pytest

from songrec_sql import OptionError, Recommender
from tests import sizes
from tests.interfaces import (
    ask,
    assert_answers,
    assert_rows,
    assert_shell_answers,
    plain_shell,
    records,
    songrec,
    songrec_rows,
    tuples,
)
from tests.worlds import BY_HAND, INDEX_DEPTH, MIDDLING, TIMED, World

REFERENCE = TIMED.reference
MONTH, SUMMER = {"half_life": "30d"}, {"since": "2020-07-01"}
QUESTIONS = [
    ask("recommend", "u17", **MONTH),
    ask("recommend", "heavy", **SUMMER, new_artists=True),
    ask("recommend", "u42", half_life="2w", since="2020-02-01 12:30", weighting="log"),
    ask("recommend", "heavy", half_life="0.5y", measure="rp3beta", artist_boost=0.1, n=4),
    ask("explain", "heavy", MIDDLING, **MONTH, **SUMMER, weighting="plays"),
    ask("popular", **MONTH),
    ask("popular", n=70, since="2020-12-15"),
    ask("popular", user="u17", half_life="12h", max_per_artist=1, min_year=1992),
]


def day(number):
    return datetime(2020, 1, number)


# The listens of BY_HAND. Jaccards: a-b 2/3, a-c 1/2, b-c 1/4, c-d 1/3, e-f 1/2.
DATED = World(
    [
        ("ann", "a", 1, day(1)), ("ann", "a", 1, day(11)), ("ann", "b", 3, day(21)),
        ("bob", "a", 1, day(1)), ("bob", "b", 1, None), ("bob", "c", 1, day(21)),
        ("cy", "a", 1, day(1)), ("cy", "c", 5, day(11)),
        ("dee", "c", 1, day(1)), ("dee", "d", 1, day(31)),
        ("eve", "e", 1, None),
        ("fay", "e", 1, day(1)), ("fay", "f", 1, day(1)),
    ],
    BY_HAND.tracks,
)  # fmt: skip


@pytest.fixture(scope="module")
def dated_store(tmp_path_factory):
    return DATED.load(tmp_path_factory.mktemp("dated"))


@pytest.fixture(scope="module")
def dated(dated_store):
    with Recommender.open(dated_store) as music:
        yield music


@pytest.fixture(scope="module")
def timed_store(tmp_path_factory):
    return TIMED.load(tmp_path_factory.mktemp("timed"))


def scores(frame, column="score"):
    return tuples(frame[["song_id", column]])


def test_a_song_one_half_life_older_counts_half(dated):
    assert_rows(scores(dated.recommend("ann", 1, half_life="10d")), [("c", (1 / 4 + 1 / 4) / 1.5)])
    weighed = dated.recommend("ann", 1, half_life="10d", weighting="plays", why=True)
    assert_rows(scores(weighed), [("c", (1 / 2 + 3 / 4) / 4)])
    assert weighed["why"][0] == "Beta (60%); Alpha (40%)"


def test_older_and_untimed_songs_are_heard_but_no_seeds(dated):
    expected = [("d", 1 / 3), ("e", 0), ("f", 0)]
    assert_rows(scores(dated.recommend("bob", since="2020-01-21")), expected)
    assert list(dated.explain("bob", "d", half_life="1y")["heard_song_id"]) == ["c", "a"]


def test_no_weight_underflows(dated):
    """Dee's latest song leads nowhere new, so the list rests on one 2,592,000 half-lives older."""
    answer = dated.recommend("dee", 2, half_life="1s")
    assert list(answer["song_id"]) == ["a", "b"]
    assert answer["score"][0] == pytest.approx(2 * answer["score"][1], rel=1e-9, abs=0) != 0


def test_popular_is_what_is_trending(dated):
    expected = [("d", 1), ("c", 1 / 2 + 1 / 4 + 1 / 8), ("a", 1 / 4 + 2 / 8), ("b", 1 / 2)]
    assert scores(dated.popular(4, half_life="10d"), "recent_listeners") == expected
    counted = dated.popular(5, since="2020-01-11")
    assert scores(counted, "recent_listeners") == list(zip("cabde", [2, 1, 1, 1, 0], strict=True))
    assert "recent_listeners" not in dated.popular()


def test_history_has_the_last_play_where_the_store_has_times(dated, by_hand):
    assert scores(dated.history("bob"), "last_played") == [
        ("a", day(1)),
        ("c", day(21)),
        ("b", None),
    ]
    assert scores(dated.history("ann"), "last_played") == [("b", day(21)), ("a", day(11))]
    assert "last_played" not in by_hand.history("ann")


def test_every_spelling_of_a_time_means_the_same(dated, dated_store):
    expected = scores(dated.popular(half_life="7d", since="2020-01-11"), "recent_listeners")
    east = datetime(2020, 1, 11, 2, tzinfo=timezone(timedelta(hours=2)))
    for half_life, since in [
        (timedelta(7), date(2020, 1, 11)),
        (pd.Timedelta(days=7), pd.Timestamp(day(11), tz=UTC)),
        ("168h", east),
    ]:
        answer = dated.popular(half_life=half_life, since=since)
        assert scores(answer, "recent_listeners") == expected
    with Recommender.open(dated_store) as music:
        music.sql("SET TimeZone = 'America/Lima'")
        for half_life, since in [
            ("INTERVAL 7 DAY", "DATE '2020-01-11'"),
            ("'1w'", f"'{east}'"),
            ("'604800s'", f"TIMESTAMPTZ '{east}'"),
            ("'7.0d'", "'2020-01-11 00:00:00'"),
        ]:
            answer = music.sql(f"FROM popular(half_life := {half_life}, since := {since})")
            assert scores(answer, "recent_listeners") == expected


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (ask("recommend", "cy", since="2020-01-12"), "no play since 2020-01-12"),
        (ask("explain", "eve", "f", **MONTH), "no play with a time"),
        (ask("popular", since="2021-01-01"), "latest is of 2020-01-31"),
        *((ask("popular", half_life=bad), "half_life must") for bad in (30, "6m", "0d", "1001y")),
        *((ask("popular", since=bad), "since must") for bad in (2020, "03/04/19", "2020-13-01")),
    ],
)
def test_python_and_sql_refuse_alike(dated, question, message):
    with pytest.raises(OptionError, match=message):
        question.put_to(dated)
    with pytest.raises(OptionError, match=message):
        dated.sql(question.sql())


def test_a_store_needs_times(by_hand):
    for question in (ask("recommend", "ann", **MONTH), ask("recommend_all", **SUMMER)):
        with pytest.raises(OptionError, match="no play in the data has a time"):
            question.put_to(by_hand)


def test_seeds_have_no_times(dated, dated_store):
    with pytest.raises(OptionError, match="goes with a user"):
        dated.recommend_from(["a"], **MONTH)
    result = songrec("recommend", "--song", "a", "--half-life", "1d", "--db", dated_store, code=2)
    assert "--half-life goes with a user" in result.stderr


def test_an_unknown_user_may_still_fall_back(dated):
    assert scores(dated.recommend("zed", 1, fallback="popular", **MONTH)) == [("a", 0)]


def test_three_interfaces_agree(timed_store, tmp_path):
    assert_shell_answers(plain_shell(timed_store), REFERENCE, QUESTIONS)
    with Recommender.open(timed_store) as music:
        assert_answers(music, REFERENCE, QUESTIONS)
        for question in QUESTIONS[:5]:
            shown = question.put_to(music.showing_sql())
            assert_rows(music.sql(shown), question.put_to(REFERENCE), question)
    for question in QUESTIONS[2], QUESTIONS[4], QUESTIONS[7]:
        rows = songrec_rows(*question.arguments(tmp_path), "--db", timed_store)
        assert_rows(rows, question.put_to(REFERENCE), question)


def test_a_large_store_its_index_and_its_saved_model(timed_store, tmp_path, small_blocks):
    with Recommender.open(shutil.copy(timed_store, tmp_path)) as music:
        music.index(INDEX_DEPTH)
        indexed = ask("recommend", "u17", indexed=True, **MONTH, **SUMMER)
        assert_answers(music, REFERENCE, [*QUESTIONS[:4], indexed])
        rows = music.recommend_all(3, indexed=True, **SUMMER)
        assert_rows(rows, REFERENCE.recommend_all(3, indexed=True, **SUMMER))
        saved = {"measure": "cosine", "weighting": "log"}
        music.index(INDEX_DEPTH, save=True, **saved)
        answer = music.recommend("u17", **MONTH)
        assert_rows(answer, REFERENCE.recommend("u17", **MONTH, **saved))
        assert answer["model"][0] == "cosine weighting=log"
        assert_rows(music.sql(music.showing_sql().recommend("u17", **MONTH)), records(answer))


def test_a_batch_gives_idle_users_the_popular_list(timed_store, small_blocks, caplog):
    options = {"half_life": "1w", "since": "2020-10-01", "weighting": "log"}
    expected = REFERENCE.recommend_all(3, **options)
    with Recommender.open(timed_store, memory_limit=sizes.MEMORY_LIMIT) as music:
        by_sql = music.sql(ask("recommend_all", n=3, why=True, **options).sql())
        by_kernel = music.recommend_all(3, why=True, **options)
        assert_rows(by_sql, expected)
        assert_rows(by_kernel, expected)
        assert list(by_kernel["why"]) == list(by_sql["why"])
        alone = music.recommend_all(3, users=["fan"], **MONTH)
        assert_rows(alone, REFERENCE.recommend_all(3, ["fan"], **MONTH))
    assert "no play since 2020-10-01 00:00:00 get the popular list" in caplog.text
    assert 'no play with a time get the popular list (1), such as "fan"' in caplog.text


def test_ease_takes_the_weights_too(tmp_path):
    with Recommender.from_files(*DATED.write(tmp_path)) as music:
        options = {"measure": "ease", "half_life": "10d"}
        expected = scores(music.recommend_from(["a", "b"], weights=[0.5, 1], measure="ease"))
        assert_rows(scores(music.recommend("ann", **options)), expected)
        batch = music.recommend_all(users=["ann", "eve"], **options)
        assert_rows(scores(batch[batch["user_id"] == "ann"]), expected)


def test_one_wrong_clock_changes_no_recent_taste(tmp_path, caplog):
    questions = [ask("popular", 70, **MONTH), ask("popular", 70, **SUMMER)]
    questions += [ask("next", user="u17"), ask("radio", user="u17", seed=1)]
    with Recommender.from_files(*TIMED.write(tmp_path)) as music:
        before = [question.put_to(music) for question in questions]
        heard = min(REFERENCE.plays["u17"])
        music.add(World([("u17", heard, 1, datetime(2099, 1, 1))]).write(tmp_path, "later")[0])
        assert "Plays dated in the future: 1, up to 2099-01-01" in caplog.text
        for question, answer in zip(questions, before, strict=True):
            assert_rows(question.put_to(music), records(answer))
        assert_answers(music, REFERENCE, [ask("recommend", "u17", **MONTH)])
