"""Small sets of listens: one to work by hand, and seeded ones that are hard to rank."""

import csv
import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from songrec_sql import Recommender
from tests.reference import Reference, Track

INDEX_DEPTH = 4
ARTISTS = [f"Artist {letter}" for letter in "ABCDEFGHIJKL"]


@dataclass
class World:
    rows: list
    tracks: dict = field(default_factory=dict)

    @cached_property
    def reference(self):
        return Reference(self.rows, self.tracks, INDEX_DEPTH)

    def write(self, folder, name="plays"):
        """Saves the listens, and the metadata if there is any. Returns both paths."""
        has_times = any(len(row) > 3 for row in self.rows)
        header = "user_id song_id play_count" + " played_at" * has_times
        triplets = write_csv(folder / f"{name}.csv", header, self.rows)
        tracks = [(song, *track) for song, track in self.tracks.items()]
        columns = "song_id title artist release year"
        return triplets, write_csv(
            folder / f"{name}-songs.csv", columns, tracks
        ) if tracks else None

    def load(self, folder, name="music.duckdb", **options):
        Recommender.from_files(*self.write(folder), folder / name, **options).close()
        return folder / name

    def without(self, *users):
        return World([row for row in self.rows if row[0] not in users], self.tracks)


def write_csv(path, columns, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns.split(), *rows])
    return path


# Listeners:  a: ann bob cy   b: ann bob   c: bob cy dee   d: dee   e: eve fay   f: fay
BY_HAND = World(
    [
        ("ann", "a", 1), ("ann", "b", 3), ("ann", "a", 1), ("ann", "e", 0),
        ("bob", "a", 1), ("bob", "b", 1), ("bob", "c", 1),
        ("cy", "a", 1), ("cy", "c", 5),
        ("dee", "c", 1), ("dee", "d", 1),
        ("eve", "e", 1),
        ("fay", "e", 1), ("fay", "f", 1),
    ],
    {
        "a": Track("Alpha", "Ants", "First", 1990),
        "b": Track("Beta", "Ants", "First", 1991),
        "c": Track("Gamma", "Bees", "Second", 2000),
        "d": Track("Delta", "Cats"),
        "e": Track("Epsilon", "Bees", "Third", 2010),
    },
)  # fmt: skip


def skewed(seed, users=90, songs=56):
    """A few hits and a long tail, with repeated rows, exact ties and extreme users."""
    rng = random.Random(seed)
    ids = [f"s{number:02}" for number in range(songs)]
    rng.shuffle(ids)
    weights = [(rank + 1) ** -rng.uniform(0.9, 1.3) for rank in range(songs)]
    rows = [
        (f"u{user:02}", song, rng.choice([1, 1, 1, 2, 3, 40]))
        for user in range(users)
        for song in rng.choices(ids, weights, k=min(int(2.5 * rng.paretovariate(1.1)), 40))
    ]
    rows += [("heavy", song, 1) for song in ids[3:]]
    rows += [("fan", ids[0], 7), ("hermit", "solo", 2)]
    # Songs with the same listeners tie in every list.
    twins = {song: [f"{song}{letter}" for letter in "xy"] for song in ids[1:20:4]}
    rows += [(user, twin, 1) for user, song, _ in rows for twin in twins.get(song, ())]
    rng.shuffle(rows)
    tracks = {
        song: Track(
            f"Title {song[:3]}" if song.endswith("x") else f"Title {song}",
            rng.choice([None, None, ARTISTS[0], ARTISTS[0], *ARTISTS]),
            "Album",
            rng.choice([None, *range(1990, 2000)]),
        )
        for song in sorted({song for _, song, _ in rows} | {"unheard"})
        if rng.random() < 0.9 or song[:3] in twins
    }
    # A second id for one recording.
    tracks |= {f"{song}x": tracks[song] for song in twins}
    return World(rows, tracks)


def timed(world, seed):
    """The same listens over the year 2020. A few have no time, as have all of the fan's."""
    rng = random.Random(seed)
    minutes = rng.sample(range(366 * 24 * 60), len(world.rows))
    times = [datetime(2020, 1, 1) + timedelta(minutes=minute) for minute in minutes]
    rows = [
        (*row, None if row[0] == "fan" or rng.random() < 0.1 else time)
        for row, time in zip(world.rows, times, strict=True)
    ]
    return World(rows, world.tracks)


WORLD = skewed(seed=1)
TIMED = timed(WORLD, seed=1)
USERS = ["heavy", "fan", "hermit", "u03", "u17", "u42"]
HIT, MIDDLING = (WORLD.reference.popular(15)[place]["song_id"] for place in (0, -1))
MODELS = [
    {"shrink": 7},
    {"power": 2},
    {"measure": "cosine"},
    {"measure": "asymmetric", "power": 3},
    {"measure": "asymmetric", "alpha": 0.8, "shrink": 2},
    {"measure": "tversky", "alpha": 0.2, "beta": 0.9, "shrink": 1},
    {"measure": "rp3beta"},
    {"measure": "rp3beta", "alpha": 0.6, "beta": 0.3, "power": 0.5},
]
FILTERS = [
    {"artists": ARTISTS[:3]},
    {"exclude_artists": ARTISTS[:2]},
    {"min_year": 1996},
    {"max_year": 1993},
    {"min_listeners": 6},
    {"only_songs": WORLD.reference.songs[::3]},
    {"exclude_songs": [row["song_id"] for row in WORLD.reference.popular(8)]},
    {"include_heard": True},
    {"new_artists": True},
    {"hide_duplicates": True},
    {"max_per_artist": 1},
]


def label(options):
    return "-".join(options.get("measure", name) if name == "measure" else name for name in options)
