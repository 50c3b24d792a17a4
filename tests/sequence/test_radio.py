"""A radio's promises, which hold whatever its luck."""

from itertools import pairwise

import pytest

from songrec_sql import Recommender
from tests.interfaces import plain_shell, shell_rows, songrec_rows
from tests.reference import Track
from tests.sequence.reference import LOG, SETTINGS, Log
from tests.worlds import ARTISTS


def ids(rows):
    return [row["song_id"] for row in rows] if isinstance(rows, list) else list(rows["song_id"])


@pytest.mark.parametrize("adventure", [0, 0.3, 1])
def test_it_repeats_no_recording_and_spaces_out_artists(log, adventure):
    radio = log.radio(["s020"], 40, adventure=adventure, seed=5)
    assert list(radio["rank"]) == list(range(1, 41))
    assert "s020" not in ids(radio)
    named = [(row.artist, row.title) for row in radio.dropna(subset="title").itertuples()]
    assert len(set(named)) == len(named)
    artists = [LOG.tracks["s020"].artist, *radio["artist"].fillna(radio["song_id"])]
    assert all(artist not in artists[at + 1 : at + 4] for at, artist in enumerate(artists))


def test_it_ends_when_the_songs_do_and_takes_filters(log):
    radio = log.radio(["s020"], 500, artists=ARTISTS[3:4])
    titles = {t.title for t in LOG.tracks.values() if t.artist == ARTISTS[3]}
    assert sorted(radio["title"]) == sorted(titles)


def test_a_seed_repeats_it_in_every_interface(log, log_store):
    wanted = ids(log.radio(user="u3", seed=7))
    assert ids(songrec_rows("radio", "--db", log_store, "--user", "u3", "--seed", 7)) == wanted
    [rows] = shell_rows(plain_shell(log_store), ["FROM radio(user := 'u3', seed := 7)"])
    assert ids(rows) == wanted != ids(log.radio(user="u3", seed=8))
    assert ids(log.radio(user="u3")) != ids(log.radio(user="u3"))


def test_less_adventure_flows_better(log):
    chances = LOG.chances(SETTINGS)

    def flow(adventure):
        songs = ids(log.radio(["s020"], 20, adventure=adventure, seed=1))
        return sum(LOG.followers(a, chances, SETTINGS).get(b, 0) for a, b in pairwise(songs))

    assert flow(0) > 1.5 * flow(1)


def test_it_stays_among_the_seeds_own_kind(tmp_path):
    plays = [
        (f"{kind}{user}", f"{kind}{(7 * user + at) % 40}", at)
        for kind in ("jazz", "punk") for user in range(8) for at in range(25)
    ]  # fmt: skip
    with Recommender.open(Log(plays).load(tmp_path)) as music:
        assert all(song.startswith("punk") for song in ids(music.radio(["punk3"], 15, seed=1)))


def test_without_order_it_goes_by_shared_listeners(by_hand):
    assert ids(by_hand.radio(["d"], 1, adventure=0)) == ["c"]
    assert "a" in ids(by_hand.radio(user="ann"))


def test_no_version_of_a_seed_or_of_a_played_song_comes_again(tmp_path):
    titles = {"1": "x", "2": "X", "3": "y", "4": "y (Remastered)", "5": "z"}
    plays = [("ann", song, at) for at, song in enumerate(titles)]
    tracks = {song: Track(title, "Ants") for song, title in titles.items()}
    with Recommender.open(Log(plays, tracks).load(tmp_path)) as music:
        assert sorted(title[0] for title in music.radio(["1"])["title"]) == ["y", "z"]


def test_a_users_radio_does_not_open_with_what_they_just_played(log):
    latest = LOG.sessions(30)["u0"][-1][-20:]
    assert not set(latest) & set(ids(log.radio(user="u0", n=10, adventure=0)))


def test_a_seed_with_one_listener_leads_to_artists_who_share_its_artists_fans(tmp_path):
    plays = [("ann", song, at) for at, song in enumerate(["seed", "stray", "kin"])]
    plays += [(f"fan{i}", song, 99 * at) for i in range(5) for at, song in enumerate(["hit", "b"])]
    artists = {"seed": "Ants", "hit": "Ants", "kin": "Bees", "b": "Bees", "stray": "Cats"}
    for at in range(30):
        plays += [(user, f"x{at}", 999 + 99 * at) for user in ("ann", "fan0", "fan1", "fan2")]
    tracks = {song: Track(song, artist) for song, artist in artists.items()}
    with Recommender.open(Log(plays, tracks).load(tmp_path)) as music:
        assert ids(music.next(["seed"], 2)) == ["stray", "kin"]
        radio = ids(music.radio(["seed"], 5, adventure=0))
        assert radio[0] == "kin" and "stray" not in radio


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Five artists with six songs each, of which only a0, b0 and c0 have been played."""
    tracks = {
        f"{artist}{at}": Track(f"Song {at}", artist, year=2000 + at)
        for artist in "abcde" for at in range(6)
    }  # fmt: skip
    tracks |= {"a0 live": Track("Song 0 (Live)", "a"), "a1 live": Track("Song 1 (Live)", "a")}
    plays = [("ann", "a0", 0), ("ann", "c0", 1), ("bob", "b0", 0)]
    with Recommender.open(Log(plays, tracks).load(tmp_path_factory.mktemp("library"))) as music:
        yield music


def test_new_songs_fill_a_short_list_nearest_artists_first(library):
    assert ids(library.radio(["a0"], 2, adventure=0)) == ["c0", "b0"]
    radio = library.radio(["a0"], 4, seed=1)
    assert sorted(radio[radio.source == "new"].artist) == ["a", "c"]
    radio = library.radio(["a0"], 15, seed=1)
    assert len(radio) == 15 and ids(radio) == ids(library.radio(["a0"], 15, seed=1))
    assert all(a != b for a, b in pairwise(radio.artist))


@pytest.mark.parametrize("seed", ["a0", "a1"])
def test_new_songs_repeat_no_recording_or_seed(library, seed):
    songs = [song[:2] for song in ids(library.radio([seed], 99))]
    assert len(songs) == len(set(songs)) == 29 and seed not in songs


def test_new_songs_pass_the_filters(library):
    assert sorted(ids(library.radio(["a0"], min_listeners=1))) == ["b0", "c0"]
    assert sorted(library.radio(["a0"], max_per_artist=2).artist) == sorted("abcde" * 2)
    assert sorted(ids(library.radio(["a0"], only_songs=["b0", "e3"]))) == ["b0", "e3"]
    assert list(library.radio(["a0"], artists=["D"]).artist) == ["d"] * 6
    radio = library.radio(user="ann", new_artists=True, min_year=2005)
    assert sorted(ids(radio)) == ["b5", "d5", "e5"]
