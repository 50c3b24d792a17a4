"""Finding songs by name: search, names in place of ids, and exported histories."""

import json

import pandas as pd
import pytest

from songrec_sql import AmbiguousSongError, Recommender, UnknownArtistError, UnknownSongError
from tests.interfaces import (
    assert_rows,
    plain_shell,
    run,
    shell_rows,
    songrec,
    songrec_rows,
    tuples,
)
from tests.reference import Track
from tests.worlds import World

# Listeners, title and artist.
SONGS = {
    "halo": (5, "Halo", "Beyoncé"),
    "halo-live": (2, "Halo", "Beyonce"),
    "halogen": (9, "Halogen Lamps", "Moths"),
    "broken": (7, "Broken Halo", "Moths"),
    "home-1": (4, "Home", "Moths"),
    "home-2": (3, "Home", "The Owls"),
    "dash": (2, "Night - Day", "Sun - Moon"),
    "stop": (6, "Don't Stop (Part 2)", "AC/DC"),
    "street": (1, "Straße", "Mørk Ænima"),
    "moon": (3, "月亮代表我的心", "邓丽君"),
    "blood": (2, "Группа крови", "Кино"),
    "bang": (1, "???", "!!!"),
    "Home": (1, "An id that is a title", "Moths"),
    "kiss": (2, "キス", "ハト"),
    "scar": (3, "キズ", "ハト"),
}
NAMED = World(
    [(f"u{user}", song, 1) for song, (count, *_) in SONGS.items() for user in range(count)],
    {song: Track(*names) for song, (_, *names) in SONGS.items()} | {"x": Track("Halo", "Unheard")},
)
SEARCHES = {
    "halo": ["halo", "halo-live", "broken", "halogen", "x"],
    "HALO beyonce": ["halo", "halo-live"],
    "beyoncé halo": ["halo", "halo-live"],
    "halo moths": ["broken", "halogen"],
    "beyonse": ["halo", "halo-live"],
    "halogne": ["halogen"],
    "brken": ["broken"],
    "dont stop": ["stop"],
    "don\u2019t": ["stop"],
    "ac dc": ["stop"],
    "acdc": ["stop"],
    "strasse mork aenima": ["street"],
    "月亮": ["moon"],
    "我的心 邓丽君": ["moon"],
    "邓丽君月亮代表我的心": ["moon"],
    "кино КРОВИ": ["blood"],
    "группо": ["blood"],
    "!!!": ["bang"],
    "unheard": ["x"],
    "halo owls": [],
    "%": [],
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return NAMED.load(tmp_path_factory.mktemp("named"))


@pytest.fixture(scope="module")
def named(store):
    with Recommender.open(store) as recommender:
        yield recommender


@pytest.mark.parametrize("text", SEARCHES)
def test_search(named, text):
    assert list(named.search(text).song_id) == SEARCHES[text]


def test_search_is_the_same_in_every_interface(store, tmp_path):
    triplets, metadata = NAMED.write(tmp_path)
    for rows in (
        songrec_rows("search", "halo", "-n", 3, "--db", store),
        songrec_rows("search", "halo", "-n", 3, "--triplets", triplets, "--metadata", metadata),
        *shell_rows(plain_shell(store), ["FROM search('halo', n := 3)"]),
    ):
        assert_rows(rows, [NAMED.reference.described(song) for song in SEARCHES["halo"][:3]])


@pytest.mark.parametrize(
    ("name", "song"),
    [
        ("broken halo", "broken"),
        ("The Owls - Home", "home-2"),
        ("moths \u2013 HOME", "home-1"),
        ("Home", "Home"),
        ("Night - Day", "dash"),
        ("Sun - Moon - Night - Day", "dash"),
        ("邓丽君 - 月亮代表我的心", "moon"),
        ("!!! - ???", "bang"),
        ("キス", "kiss"),
        ("Moths - Broken Halo - 2011 Remaster", "broken"),
        ("The Moths feat. The Owls - Halogen Lamps (Live)", "halogen"),
    ],
)
def test_a_name_stands_for_its_song(named, name, song):
    assert_rows(named.similar(name), NAMED.reference.similar(song))


def test_one_rule_matches_seeds_filters_and_histories(tmp_path):
    titles = {"c": Track("Creep (Explicit)", "Radiohead"), "q": Track("Queen", "Moths")}
    (tmp_path / "mine.txt").write_text("Radiohead - Creep\nCreep\nQueen - Live Forever\n")
    world = World([("u", "c", 1), ("u", "q", 1)], titles)
    with Recommender.from_files(*world.write(tmp_path)) as music:
        for name in ("Radiohead - Creep", "creep"):
            assert list(music.similar(name).song_id) == ["q"]
            assert list(music.popular(exclude_songs=name).song_id) == ["q"]
        matches = tuples(music.match_history(tmp_path / "mine.txt")[["entry", "song_id"]])
    assert dict(matches) == {"Radiohead - Creep": "c", "Creep": "c", "Queen - Live Forever": None}


@pytest.mark.parametrize("name", ["Moths - Brokn Halo", "Broken Hallo", "Broken Halo by Moths"])
def test_an_unknown_name_comes_with_suggestions(named, store, name):
    with pytest.raises(UnknownSongError, match="these:\n  broken  Moths - Broken Halo"):
        named.similar(name)
    assert "Broken Halo" in run(*plain_shell(store), f"FROM similar_songs('{name}')").stderr


def test_naming_a_song_twice_counts_it_once(named):
    answer = named.recommend_from(["broken", "Broken Halo", "Straße"])
    assert_rows(answer, NAMED.reference.recommend_from(["broken", "street"]))


def test_in_a_filter_an_artist_and_title_mean_all_their_ids(named):
    assert list(named.popular(only_songs=["Beyonce - Halo"]).song_id) == ["halo", "halo-live"]
    assert not {"halo", "halo-live"} & {*named.popular(exclude_songs=["Beyonce - Halo"]).song_id}
    with pytest.raises(AmbiguousSongError):
        named.popular(exclude_songs=["home"])


def test_a_filter_tells_unheard_names_from_unknown_ones(named, caplog):
    caplog.set_level("INFO", "songrec_sql")
    named.popular(artists=["unheard", "Nobody"], exclude_songs=["Unheard - Halo"], min_year=1990)
    assert caplog.messages == [
        'These artists are not in the data: "Nobody".',
        'These artists have no listener yet: "unheard".',
        "No song in the data has a year, so none passes a filter on years.",
    ]


def test_one_rule_matches_artists_in_filters_seeds_and_similar_artists(named, store, caplog):
    for name in ("Owls", "the owls", "The Owls feat. Moths"):
        assert list(named.popular(artists=name).song_id) == ["home-2"]
        assert "home-2" not in set(named.popular(50, exclude_artists=name).song_id)
        assert "The Owls" not in set(named.similar_artists(name).artist)
        assert named.recommend_from(f"artist:{name}", why=True).why[0] == "artist:The Owls (100%)"
    assert list(named.sql("FROM popular(artists := ['Owls'])").song_id) == ["home-2"]
    assert not caplog.messages


def test_an_unknown_artist_as_a_seed_comes_with_suggestions(named):
    with pytest.raises(UnknownArtistError, match="these:\n  Mørk Ænima"):
        named.recommend_from("artist:Mork")


def test_one_rule_matches_songs_whether_heard_or_not_and_follows_a_correction(tmp_path):
    world = World(NAMED.rows, NAMED.tracks | {"new": Track("Déjà Vu (Live)", "Moths")})
    with Recommender.from_files(*world.write(tmp_path)) as music:
        for name in ("deja vu live", "deja vu", "The Moths - DÉJÀ VU"):
            assert_rows(music.similar(name), world.reference.similar("new"))
        music.add(
            metadata=pd.DataFrame({"song_id": ["new", "broken"], "title": ["Zenith", "Whole"]})
        )
        assert_rows(music.similar("zenith"), music.similar("new").to_dict("records"))
        for old_name in ("Déjà Vu (Live)", "Broken Halo"):
            with pytest.raises(UnknownSongError, match="no song has the id or name"):
                music.similar(old_name)


def test_a_suggestion_does_not_repeat_an_id_that_is_a_name():
    listens = pd.DataFrame({"user": ["ann"], "artist": ["Owls"], "title": ["Yellow"]})
    with Recommender.from_frame(listens) as music, pytest.raises(UnknownSongError) as raised:
        music.similar("Owls - Yelow")
    assert str(raised.value).endswith("these:\n  Owls - Yellow")


def test_an_ambiguous_name_lists_its_candidates_everywhere(named, store):
    with pytest.raises(AmbiguousSongError) as raised:
        named.recommend_from(["stop", "home"])
    for message in (
        str(raised.value),
        songrec("explain", "--user", "u8", "--song", "home", "--db", store, code=1).stderr,
        run(*plain_shell(store), "FROM similar_songs('home')").stderr,
    ):
        assert 0 < message.index("home-1  Moths - Home") < message.index("home-2  The Owls - Home")


PLAYED = [("BEYONCE", "halo"), ("BEYONCE", "halo"), ("The Owls", "Home"), ("Nobody", "Nothing")]
EXPORTS = {
    "lastfm.csv": "uts,utc_time,artist,artist_mbid,album,album_mbid,track,track_mbid\n"
    + "".join(f'1600000000,"13 Sep 2020, 12:26",{a},,Album,,{t},\n' for a, t in PLAYED),
    "spotify.json": json.dumps(
        [{"artistName": a, "trackName": t, "msPlayed": 90_000} for a, t in PLAYED]
    ),
    "listenbrainz.jsonl": "\n".join(
        json.dumps({"track_metadata": {"artist_name": a, "track_name": t}}) for a, t in PLAYED
    ),
    "lines.txt": "".join(f"{artist} - {title}\n" for artist, title in PLAYED),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_recommending_from_an_export(store, tmp_path, name):
    (tmp_path / name).write_text(EXPORTS[name])
    result = songrec(
        "recommend", "--history", tmp_path / name, "--weighting", "plays", "--db", store,
        "-n", 20, "--format", "json",
    )  # fmt: skip
    heard = {"halo": 2, "home-2": 1}
    expected = NAMED.reference.recommend_from(
        heard, 20, weighting="plays", exclude_songs=["halo-live"]
    )
    assert_rows(json.loads(result.stdout), expected)
    assert "Matched 2 of the 3" in result.stderr
    assert "Nobody - Nothing" in result.stderr


def test_what_a_history_matches(named, tmp_path):
    matches = {
        "Moths - Broken Halo - 2011 Remaster": "broken",
        "Moths - Halogen Lamps (feat. The Owls)": "halogen",
        "AC/DC - Dont Stop (Part 2)": "stop",
        "AC/DC - Dont Stop (Part 2) [Remastered]": "stop",
        "Sun - Moon - Night - Day": "dash",
        "Straße": "street",
        "Halo": "halo",
        "home": None,
        "Other Band - Broken Halo": None,
    }
    (tmp_path / "lines.txt").write_text("\n".join(matches), encoding="utf-8")
    assert (
        dict(tuples(named.match_history(tmp_path / "lines.txt")[["entry", "song_id"]])) == matches
    )


def test_a_history_that_matches_nothing_is_an_error(named, tmp_path):
    (tmp_path / "lines.txt").write_text("Nobody - Nothing\n")
    with pytest.raises(UnknownSongError, match="Matched 0 of the 1"):
        named.recommend_from_history(tmp_path / "lines.txt")
