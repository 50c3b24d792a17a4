"""A seeded generator of invented listening data, with the Taste Profile's skew at any scale.

Tastes are planted at two levels: listeners favour two genres, and hear songs in runs by one artist.
"""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from songrec_sql.db.templates import render

Array = NDArray[Any]

FULL_USERS, FULL_SONGS, FULL_TRACKS, MOST_SONGS_HEARD = 1_019_318, 384_546, 1_000_000, 4_400
# Listeners at some popularity ranks of the Taste Profile; the ranks between are interpolated.
LISTENERS_AT_RANK = {
    1: 185_000, 10: 100_000, 100: 23_000, 1_000: 4_400, 10_000: 800,
    100_000: 37, 192_000: 9.5, 300_000: 4.5, FULL_SONGS: 3,
}  # fmt: skip
SONGS_PER_ARTIST = 12
SHARE_IN_OWN_GENRES = 0.6
MEAN_RUN_LENGTH = 2.0
USERS_PER_BATCH = 50_000

ADJECTIVES = (
    "Amber Brass Clockwork Cobalt Drowsy Elastic Folded Gingham Hollow Inland Jade Knitted Lunar "
    "Marble Neon Origami Paper Quartz Rusty Saffron Tin Upstairs Velvet Wicker"
)
NOUNS = (
    "Almanac Balloon Compass Doorbell Escalator Ferry Glacier Harbour Igloo Jigsaw Kettle Lantern "
    "Meadow Notebook Orchard Postcard Quarry Raincoat Staircase Teapot Umbrella Viaduct Windmill"
)
PLAYERS = "Axolotls Badgers Capybaras Dormice Egrets Ferrets Geckos Herons Ibises Lemurs Newts"
FORMS = "Waltz Blues Shuffle Lullaby March Tango Reel Serenade Boogie Nocturne Polka Anthem Rag"


@dataclass(frozen=True)
class Size:
    users: int
    songs: int
    tracks: int

    @classmethod
    def scaled(cls, scale: float) -> Size:
        """`scale` times the Taste Profile's rows. Catalogues grow more slowly than audiences."""
        songs = round(FULL_SONGS * scale**0.5)
        return cls(round(FULL_USERS * scale), songs, round(songs * FULL_TRACKS / FULL_SONGS))


DEMO_SIZE = Size(users=2_000, songs=1_200, tracks=1_300)
DEMO_USER = 0


class Catalogue:
    """Songs in order of genre, then artist, so that each is one range of the summed weights."""

    def __init__(self, size: Size, seed: int) -> None:
        # RandomState, unlike default_rng, promises the same numbers in every NumPy release.
        self._random = np.random.RandomState(seed)
        self._size, self._seed = size, seed
        ranks = np.linspace(1, FULL_SONGS, size.songs)
        known_ranks, known_listeners = np.log(list(zip(*LISTENERS_AT_RANK.items(), strict=True)))
        weights = np.exp(np.interp(np.log(ranks), known_ranks, known_listeners))
        weights[0] = min(weights[0], 2 * weights[1])
        # An artist's songs are of like, but far from equal, popularity.
        fame = np.log(weights) + self._random.normal(0, 1.2, size.songs)
        artist = np.argsort(np.argsort(-fame)) // SONGS_PER_ARTIST
        artists = int(artist.max()) + 1
        artist = self._random.permutation(artists)[artist]
        order = np.argsort(artist, kind="stable")
        self.artist = artist[order]
        self.genre = self.artist * max(2, round(artists**0.5)) // artists
        self._edges = np.concatenate([[0], np.cumsum(weights[order])])
        self.song_ids = np.array(
            [f"SO{self._digest('song', song)[:16].upper()}" for song in range(size.tracks)]
        )

    def _digest(self, kind: str, number: int) -> str:
        return hashlib.sha1(f"{self._seed} {kind} {number}".encode()).hexdigest()

    def user_id(self, user: int) -> str:
        return self._digest("user", user)

    def _draw(self, low: Array, high: Array) -> Array:
        points = low + self._random.random_sample(len(low)) * (high - low)
        songs: Array = np.searchsorted(self._edges, points, "right") - 1
        return songs.clip(max=self._size.songs - 1)

    def _draw_any(self, count: int) -> Array:
        return self._draw(np.zeros(count), np.full(count, self._edges[-1]))

    def _draw_like(self, songs: Array, group: Array) -> Array:
        """For each song, a song of the same group, chosen by popularity."""
        bounds = self._edges[np.searchsorted(group, np.arange(group[-1] + 2))]
        return self._draw(bounds[group[songs]], bounds[group[songs] + 1])

    def _histories(self, wanted: Array) -> tuple[Array, Array]:
        """Distinct (user, song) pairs, `wanted[user]` for each user or very nearly."""
        users = np.repeat(np.arange(len(wanted)), wanted * 3 // 4 + 6 + wanted**2 // 4_000)
        favourites = self._draw_any(2 * len(wanted))
        favourite = favourites[2 * users + self._random.randint(0, 2, len(users))]
        loyal = self._random.random_sample(len(users)) < SHARE_IN_OWN_GENRES
        openers = np.where(
            loyal, self._draw_like(favourite, self.genre), self._draw_any(len(users))
        )
        lengths = self._random.geometric(1 / MEAN_RUN_LENGTH, len(users))
        songs = self._draw_like(np.repeat(openers, lengths), self.artist)
        pairs = pd.unique(np.repeat(users, lengths) * self._size.songs + songs)
        users, songs = np.divmod(pairs, self._size.songs)
        kept = np.arange(len(users)) - np.searchsorted(users, users) < wanted[users]
        return users[kept], songs[kept]

    def listens(self) -> Iterator[pd.DataFrame]:
        """Batches of triplets, grouped by user and sorted by song id as the real file is."""
        most = min(MOST_SONGS_HEARD, self._size.songs // 4)
        song_ids, id_order = np.unique(self.song_ids[: self._size.songs], return_inverse=True)
        song_type = pd.CategoricalDtype(song_ids.tolist())
        for first in range(0, self._size.users, USERS_PER_BATCH):
            count = min(USERS_PER_BATCH, self._size.users - first)
            wanted = np.minimum(10 + self._random.lognormal(2.95, 1.18, count).astype(int), most)
            if first == 0:
                wanted[-1] = most
            users, songs = self._histories(wanted)
            order = np.lexsort((id_order[songs], users))
            user_ids = pd.Index([self.user_id(first + user) for user in range(count)])
            yield pd.DataFrame(
                {
                    "user_id": pd.Categorical.from_codes(users[order], user_ids),
                    "song_id": pd.Categorical.from_codes(id_order[songs][order], dtype=song_type),
                    "play_count": np.minimum(self._random.zipf(2.0, len(users)), 9_999),
                }
            )

    def tracks(self) -> Iterator[tuple[str, str, str, str, str, int]]:
        """Rows of track_metadata.db, among them songs that nobody heard and second tracks."""
        adjectives, nouns, players, forms = map(str.split, (ADJECTIVES, NOUNS, PLAYERS, FORMS))
        for song, song_id in enumerate(self.song_ids.tolist()):
            heard = song < self._size.songs
            artist = int(self.artist[song]) if heard else song // SONGS_PER_ARTIST + 1
            name = _invent(artist, adjectives, players)
            title = _invent(int(self._digest("title", song), 16) % 99_991, adjectives, nouns, forms)
            if self._size.tracks < 10_000:
                title = title.rstrip("0123456789 ")
            release = _invent(artist, nouns, forms)
            year = 0 if song % 7 == 0 else 1965 + (artist * 7 + song % 3) % 45
            track_id = f"TR{song_id[2:]}"
            yield track_id, title, song_id, release, name, year
            if song % 1_000 == 0:
                yield track_id + "B", title, song_id, "Invented Hits", name, 0


def _invent(number: int, *vocabularies: list[str]) -> str:
    """A different name for every number."""
    words: list[str] = []
    for vocabulary in vocabularies:
        number, position = divmod(number, len(vocabulary))
        words.append(vocabulary[(position + len("".join(words))) % len(vocabulary)])
    return " ".join([*words, str(number + 1)] if number else words)


def write_triplets(catalogue: Catalogue, path: Path) -> None:
    part = path.with_suffix(".part").absolute()
    with duckdb.connect() as connection, path.open("wb") as triplets:
        for batch in catalogue.listens():
            connection.register("batch", batch)
            connection.execute(render("demo/batch", path=part))
            triplets.write(part.read_bytes())
            part.unlink()


def write_metadata(catalogue: Catalogue, path: Path) -> None:
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(render("demo/tracks"))
        database.executemany("INSERT INTO songs VALUES (?, ?, ?, ?, ?, ?)", catalogue.tracks())
