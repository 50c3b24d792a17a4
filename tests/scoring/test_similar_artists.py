"""Similar artists, against the definition in sets."""

import random
from collections import defaultdict

import pytest

from songrec_sql import OptionError, Recommender, UnknownArtistError
from tests.interfaces import assert_rows, plain_shell, shell_rows, songrec, songrec_rows, tuples
from tests.reference import Reference, Track, comparable
from tests.worlds import ARTISTS, BY_HAND, MODELS, WORLD, World

# Under these, a bound that took more shared listeners to be better would fail, or all artists tie.
ODD_MODELS = [{"measure": "asymmetric", "alpha": 2}, {"measure": "tversky", "alpha": 0, "beta": 0}]


def expected(world, name, n=10, **model):
    """The song reference, with each artist's set of listeners in place of a song's."""
    reference, listeners = Reference(world.rows, world.tracks), defaultdict(set)
    for song, users in reference.listeners.items():
        listeners[reference.tracks[song].artist] |= users
    listeners.pop(None, None)
    reference.listeners = listeners
    others = [other for other in listeners if other != name and listeners[other] & listeners[name]]
    values = {other: reference.similarity(name, other, **model) for other in others}
    others.sort(key=lambda other: (-comparable(values[other]), -len(listeners[other]), other))
    return [
        {
            "rank": rank,
            "artist": other,
            "shared_listeners": len(listeners[other] & listeners[name]),
            "similarity": float(values[other]),
        }
        for rank, other in enumerate(others[:n], 1)
    ]


def crowd(seed, users, artists):
    """Listeners hear one song of an artist or many, so the songs' counts often mislead."""
    rng = random.Random(seed)
    weights = [1 / (rank + 3) for rank in range(artists)]
    rows = [
        (f"u{user}", f"{artist}-{song}", 1)
        for user in range(users)
        for artist in rng.choices(range(artists), weights, k=4)
        for song in rng.sample(range(6), 1 if artist % 2 else rng.randint(3, 6))
    ]
    rows += [("collector", f"{artist}-0", 1) for artist in range(artists)]
    return World(rows, {song: Track(song, f"a{song[:-2]}") for _, song, _ in rows})


def test_by_hand(by_hand):
    # Ants: ann bob cy   Bees: bob cy dee eve fay   Cats: dee
    answer = by_hand.similar_artists("BEES!")
    assert list(answer) == ["rank", "artist", "shared_listeners", "similarity"]
    assert_rows(tuples(answer), [(1, "Ants", 2, 2 / 6), (2, "Cats", 1, 0.2)])


def test_every_measure_is_exact(tmp_path):
    world = crowd(seed=1, users=150, artists=40)
    with Recommender.open(world.load(tmp_path)) as music:
        for number, model in enumerate([{}, *MODELS, *ODD_MODELS]):
            for name, n in (("a0", 1), (f"a{3 * number + 1}", 3)):
                answer = music.similar_artists(name, n, **model)
                assert_rows(answer, expected(world, name, n, **model), (name, model))


def test_more_users_than_a_block_and_more_artists_than_are_packed(tmp_path):
    world = crowd(seed=2, users=1_100, artists=1_050)
    with Recommender.from_files(*world.write(tmp_path)) as music:
        for n in (5, 2_000):
            assert_rows(music.similar_artists("a1", n), expected(world, "a1", n))


@pytest.mark.parametrize("model", [{}, {"measure": "rp3beta", "beta": 0.3}], ids=str)
def test_all_interfaces_and_the_shown_sql_agree(store_in, model):
    store, rows = store_in("loaded"), expected(WORLD, ARTISTS[0], 4, **model)
    command = ["similar-artists", *ARTISTS[0].split(), "--db", store, "-n", 4]
    command += [word for name, value in model.items() for word in (f"--{name}", value)]
    assert_rows(songrec_rows(*command), rows)
    named = "".join(f", {name} := {value!r}" for name, value in model.items())
    queries = [f"FROM similar_artists('{ARTISTS[0]}', n := 4{named})"]
    queries += [songrec(*command, f"--show-sql={kind}").stdout for kind in ("method", "full")]
    for answer in shell_rows(plain_shell(store), queries):
        assert_rows(answer, rows)


def test_it_follows_every_write_but_no_saved_model(hand_store, copy_of, tmp_path):
    more = World([("gus", "a", 1), ("gus", "d", 1), ("gus", "f", 1)], {"f": Track("Phi", "Cats")})
    world = World(BY_HAND.rows + more.rows, BY_HAND.tracks | more.tracks)
    with Recommender.open(copy_of(hand_store)) as music:
        music.index(measure="cosine", artist_boost=1, save=True)
        music.add(*more.write(tmp_path))
        assert_rows(music.similar_artists("Cats"), expected(world, "Cats"))
        music.forget("dee")
        assert_rows(music.similar_artists("Cats"), expected(world.without("dee"), "Cats"))


def test_an_artist_is_spelled_as_on_their_most_heard_song(tmp_path):
    rows = [("ann", "a", 1), ("ann", "b", 1), ("bob", "c", 1), ("cy", "c", 1)]
    tracks = {"a": Track("A", "Guns'n"), "b": Track("B", "BJORK"), "c": Track("C", "Björk")}
    with Recommender.from_files(*World(rows, tracks).write(tmp_path)) as music:
        assert tuples(music.similar_artists("guns'n")) == [(1, "Björk", 1, pytest.approx(1 / 3))]


def test_unknown_names(by_hand, tmp_path):
    with pytest.raises(UnknownArtistError, match=r'by "Beez".*one of these:\n  Bees$'):
        by_hand.similar_artists("Beez")
    assert tuples(by_hand.similar_artists("The Bees")) == tuples(by_hand.similar_artists("Bees"))
    for name in ("'Zzz'", "''", "NULL"):
        with pytest.raises(UnknownArtistError, match=r"Try search\.$"):
            by_hand.sql(f"FROM similar_artists({name})")
    with (
        Recommender.from_files(World(BY_HAND.rows).write(tmp_path)[0]) as music,
        pytest.raises(UnknownArtistError, match="items are artists themselves, use similar"),
    ):
        music.similar_artists("a")


@pytest.mark.parametrize("options", [{"measure": "ease"}, {"alpha": 1}, {"n": 0}, {"power": 0}])
def test_bad_options(by_hand, options):
    [(name, value)] = options.items()
    with pytest.raises(OptionError):
        by_hand.similar_artists("Bees", **options)
    with pytest.raises(OptionError):
        by_hand.sql(f"FROM similar_artists('Bees', {name} := {value!r})")
