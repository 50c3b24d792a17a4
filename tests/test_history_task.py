"""The commands of docs/your-history.md, on invented files."""

import csv
import json
import re
import shlex
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.interfaces import songrec, songrec_rows
from tests.worlds import ARTISTS, WORLD

PAGE = (Path(__file__).parent.parent / "docs/your-history.md").read_text()
MIX, NEW_ARTISTS = (
    [shlex.split(line)[1:] for line in block.splitlines()]
    for block in re.findall(r"^```sh\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
)
# The other people have heard these two artists, but none of these songs.
MINE = [(artist, f"B-side {n}") for n in range(6) for artist in (*ARTISTS[:2], "Owls", "Moths")]


@pytest.fixture(autouse=True)
def export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plays = [
        {
            "ts": f"{datetime(2024, 1, 1) + timedelta(minutes=4 * step):%Y-%m-%dT%H:%M:%SZ}",
            "ms_played": 200_000,
            "master_metadata_album_artist_name": artist,
            "master_metadata_track_name": title,
        }
        for step, (artist, title) in enumerate(MINE * 2)
    ]
    with ZipFile("my_spotify_data.zip", "w") as archive:
        archive.writestr("Spotify/Streaming_History_Audio_2024.json", json.dumps(plays))


def test_a_mix_from_the_export_alone():
    load, radio = MIX
    songrec(*load)
    mix = {(row["artist"], row["title"]) for row in songrec_rows(*radio)}
    assert len(mix) == 20
    assert mix <= set(MINE)


def test_new_artists_from_other_peoples_listens():
    Path("train_triplets.txt").write_text("".join(f"{u}\t{s}\t{n}\n" for u, s, n in WORLD.rows))
    with closing(sqlite3.connect("track_metadata.db")) as database, database:
        database.execute("CREATE TABLE songs (song_id, title, artist_name, release, year)")
        tracks = [(song, *track) for song, track in WORLD.tracks.items()]
        database.executemany("INSERT INTO songs VALUES (?, ?, ?, ?, ?)", tracks)
    load, recommend, history = NEW_ARTISTS
    songrec(*load)
    rows = songrec_rows(*recommend)
    assert len(rows) == 10
    assert all(row["score"] > 0 and row["artist"] not in ARTISTS[:2] for row in rows)
    assert all(row["title"] for row in rows)
    songrec(*history)
    with Path("matches.csv").open() as matches:
        assert {row["through_artist"] for row in csv.DictReader(matches)} == {*ARTISTS[:2], ""}
