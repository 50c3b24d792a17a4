"""Artists as seeds, and songs that have no listener yet."""

from math import sqrt

import pytest

from songrec_sql import (
    AmbiguousSongError,
    OptionError,
    Recommender,
    UnknownArtistError,
    UnknownSongError,
)
from tests import sizes
from tests.interfaces import ask, assert_answers, assert_rows, records, tuples
from tests.reference import Track
from tests.sequence.reference import LOG
from tests.worlds import ARTISTS, BY_HAND, INDEX_DEPTH, WORLD, World, write_csv

NEW = {
    "n1": Track("Nu", "Bees", None, 2020),
    "n2": Track("Gamma", "Bees"),
    "n3": Track("Xi (Café)", "ANTS feat. Bees"),
    "n4": Track("Omicron", "Dogs"),
    "n5": Track("Omicron", "Eels"),
}
SMALL = World(BY_HAND.rows, BY_HAND.tracks | NEW)
COPIES = {f"new-{s}": WORLD.tracks[s] for s in sorted(WORLD.tracks)[::4]}
WIDE = World(WORLD.rows, WORLD.tracks | COPIES)
SEED = next(song for song, track in COPIES.items() if track.artist == ARTISTS[0])
ARTIST = f"artist:{ARTISTS[0]}"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    with Recommender.open(SMALL.load(tmp_path_factory.mktemp("small"))) as music:
        yield music


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """Its index serves Jaccard, and other measures are counted as in a large store."""
    with sizes.small_blocks():
        music = Recommender.open(WIDE.load(tmp_path_factory.mktemp("wide")))
        music.index(INDEX_DEPTH)
    with music:
        yield music


def test_an_artist_by_hand(small):
    # The Ants are a, with 3 listeners, and b, with 2. Neither gains from itself.
    answer = small.recommend_from("artist:the ants", 3, why=True)[["song_id", "score", "why"]]
    scores = {"c": 0.6 * 2 / 4 + 0.4 / 4, "b": 0.6 * 2 / 3, "a": 0.4 * 2 / 3}
    assert_rows(tuples(answer), [(s, score, "artist:Ants (100%)") for s, score in scores.items()])
    explained = small.explain_from(["a", "n3"], "c")[["heard_song_id", "through_artist", "share"]]
    assert_rows(tuples(explained), [("a", None, 0.25), ("a", "Ants", 0.15), ("b", "Ants", 0.05)])


def test_seeds_agree_with_the_reference(wide):
    seeds = [ARTIST, f"artist:{ARTISTS[2]}", ARTIST, WIDE.reference.songs[5]]
    questions = [
        ask("recommend_from", seeds, 8),
        ask("recommend_from", seeds, 70, measure="cosine", include_heard=True),
        ask("recommend_from", seeds, new_artists=True, indexed=True),
        ask("recommend_from", {SEED: 3, seeds[1]: 1}, 40, weighting="log", artist_boost=2),
        ask("recommend_from", {ARTIST: 1, seeds[1]: 90}, 30, weighting="plays"),
        ask("similar", SEED, 70),
    ]
    assert_answers(wide, WIDE.reference, questions)


@pytest.mark.parametrize(
    "filters",
    [
        {"hide_duplicates": True, "min_year": 1992},
        {"max_per_artist": 2, "exclude_songs": [SEED]},
        {"min_listeners": 1},
    ],
)
def test_the_boost_lists_new_songs_on_every_path(wide, filters, small_blocks):
    options, users = {"artist_boost": 3, **filters}, ["heavy", "u03", "u17"]
    expected = WIDE.reference.recommend_all(12, users, **options)
    assert any(row["song_id"] in COPIES for row in expected) != ("min_listeners" in filters)
    batch = wide.recommend_all(12, users=users, why=True, **options)
    assert_rows(batch, expected)
    own = records(batch[batch.user_id == "heavy"].drop(columns="reasons"))
    assert_rows(wide.recommend("heavy", 12, why=True, **options), own)
    assert_rows(wide.sql(wide.showing_sql().recommend("heavy", 12, why=True, **options)), own)


def test_a_new_song_counts_as_half_a_listener(small):
    boost = 0.5 * sqrt(0.5 / 5)
    answer = small.recommend("dee", artist_boost=0.5, why=True, only_songs=["Bees - Nu"])
    assert_rows(answer, [{"song_id": "n1", "score": boost / 2, "why": "Gamma (100%)"}])
    questions = [
        ask("explain", "dee", "n1", artist_boost=0.5),
        ask("similar", "c", artist_boost=0.5),
        ask("recommend_all", 20, artist_boost=0.5),
        ask("recommend", "dee", 20),
    ]
    assert_answers(small, SMALL.reference, questions)


def test_the_shown_sql_gives_the_same_rows(small):
    for question in (
        ask("recommend_from", ["n1", "a"], why=True, artist_boost=1),
        ask("explain_from", ["artist:Bees"], "n1", artist_boost=1),
        ask("similar", "c", artist_boost=1),
    ):
        expected = records(question.put_to(small).drop(columns="reasons", errors="ignore"))
        assert_rows(small.sql(question.put_to(small.showing_sql())), expected)


def test_names_of_new_songs(small):
    assert tuples(small.search("gam bees")[["song_id", "listeners"]]) == [("c", 3), ("n2", 0)]
    assert list(small.search("cafe").song_id) == ["n3"]
    assert_rows(small.similar("Bees - Gamma"), SMALL.reference.similar("c"))
    assert_rows(small.similar("bees - NU"), SMALL.reference.similar("n1"))
    with pytest.raises(AmbiguousSongError, match="n4  Dogs - Omicron"):
        small.similar("Omicron")
    with pytest.raises(UnknownSongError, match='nor has any song by "Dogs"'):
        small.recommend_from(["a", "n4"])
    with pytest.raises(UnknownArtistError, match='no song by "Dogs"'):
        small.recommend_from(["a", "artist:Dogs"])
    assert_rows(small.sql("FROM similar_songs('n1')"), SMALL.reference.similar("n1"))


@pytest.mark.parametrize("options", ["", ", by_artist := true", ", by_id := false"])
def test_an_artist_is_a_seed_in_sql_too(small, options):
    answer = small.sql(f"FROM recommend_from(['artist:Ants']{options})")
    assert_rows(answer, SMALL.reference.recommend_from(["artist:Ants"]))


def test_a_first_listen_and_forget_move_a_song_over_and_back(tmp_path):
    def listeners():
        return list(music.search("nu").listeners), len(music.sql("FROM songs"))

    with Recommender.open(SMALL.load(tmp_path)) as music:
        music.add(World([("gus", "n1", 1)]).write(tmp_path, "more")[0])
        assert listeners() == ([1], 7)
        music.forget("gus")
        assert listeners() == ([0], 6)


def test_next_and_radio_start_from_an_artist(tmp_path, caplog):
    with Recommender.open(LOG.load(tmp_path)) as music:
        music.add(metadata=write_csv(tmp_path / "new.csv", "song_id artist", [("n", ARTISTS[3])]))
        theirs = [s for s in LOG.listens.songs if LOG.listens.tracks[s].artist == ARTISTS[3]]
        expected = dict.fromkeys(LOG.listens.songs, 0)
        for song, weight in LOG.listens.spread([(f"artist:{ARTISTS[3]}", 1)]).items():
            for row in records(music.next(song, 100, include_heard=True)):
                expected[row["song_id"]] += weight * row["score"]
        answer = music.next(["zzz", "n"], 5, why=True)
        assert list(answer.score) == pytest.approx(sorted(expected.values())[:-6:-1])
        assert set(answer.why) == {f"artist:{ARTISTS[3]} (100%)"}
        assert '"zzz".' in caplog.text
        radio = music.radio("n", 10, seed=1, new_artists=True)
        assert len(radio) == 10
        assert not set(radio.song_id) & set(theirs)


def test_unknown_lines_count_through_their_artists(small, tmp_path, caplog):
    lines = ["Cats - Delta", "Bees - Nu", "Ants feat. Owls - One", "Ants - Two", "Owls - Three"]
    (tmp_path / "mine.txt").write_text("\n".join(lines))
    matches = small.match_history(tmp_path / "mine.txt").set_index("entry").loc[lines]
    assert tuples(matches[["song_id", "through_artist", "seed"]]) == [
        ("d", None, "d"), (None, "Bees", "n1"), *[(None, "Ants", "artist:Ants")] * 2, (None,) * 3,
    ]  # fmt: skip
    expected = SMALL.reference.recommend_from(["d", "n1", *["artist:Ants"] * 2], artist_boost=1)
    assert_rows(small.recommend_from_history(tmp_path / "mine.txt", artist_boost=1), expected)
    assert "1 of the 5 songs. Counted through their artists: 3. In all, 80%" in caplog.text
    fresh = small.recommend_from_history(tmp_path / "mine.txt", new_artists=True)
    assert list(fresh.song_id) == ["f"]


def test_a_history_has_times(small, tmp_path):
    rows = [("Bees", "Gamma", "2020-01-01 10:00"), ("Ants", "Unknown", "2020-01-02 10:00")]
    file = write_csv(tmp_path / "mine.csv", "artist title played_at", rows)
    expected = SMALL.reference.recommend_from({"c": 0.5, "artist:Ants": 1}, weighting="plays")
    assert_rows(small.recommend_from_history(file, half_life="1d"), expected)
    shown = small.showing_sql().recommend_from_history(file, half_life="1d")
    assert_rows(small.sql(shown), expected)
    expected = SMALL.reference.recommend_from(["artist:Ants"], exclude_songs=["c"])
    assert_rows(small.recommend_from_history(file, since="2020-01-02"), expected)
    with pytest.raises(OptionError, match="history has no play since"):
        small.explain_from_history(file, "a", since="2021-01-01")


@pytest.mark.parametrize("column", [None, "title", "artist"])
def test_an_export_matches_a_store_of_artists(tmp_path, column):
    ids = {"Ants": "1", "Bees": "2"} if column else {"Ants": "Ants", "Bees": "Bees"}
    plays = World([("u", item, 1) for item in ids.values()]).write(tmp_path)[0]
    names = column and write_csv(tmp_path / "names.csv", f"{column} song_id", ids.items())
    (tmp_path / "mine.txt").write_text("The Ants - One\nANTS - Two\n")
    with Recommender.from_files(plays, names) as music:
        answer = music.recommend_from_history(tmp_path / "mine.txt")
    assert tuples(answer[["song_id", "score"]]) == [(ids["Bees"], 1)]


def test_a_tag_filters_new_songs(tmp_path):
    genres = write_csv(tmp_path / "genres.csv", "song_id genre", [("n1", "jazz"), ("n2", "pop")])
    plays, names = SMALL.write(tmp_path)
    options = {"artist_boost": 1, "tags": {"genre": "jazz"}}
    with Recommender.from_files(plays, [names, genres]) as music:
        for answer in (
            music.recommend("dee", **options),
            music.recommend_all(users=["dee"], **options),
            music.sql(music.showing_sql().recommend("dee", **options)),
        ):
            assert list(answer.song_id) == ["n1"]


def test_a_filter_may_name_a_new_song_without_a_warning(world_in, caplog):
    world_in("loaded").recommend("u17", exclude_songs=["unheard", "nonesuch"])
    assert '"nonesuch"' in caplog.text and "unheard" not in caplog.text
