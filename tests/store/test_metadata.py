"""The view song_metadata, and the private view media."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from songrec_sql import InputError, Recommender
from tests.interfaces import tuples

LISTENS = "user,song\nann,a\nann,b\nbob,a\nbob,c\n"
FIXED = 8


@pytest.fixture
def write(tmp_path):
    def write(text):
        path = tmp_path / f"file{len(list(tmp_path.iterdir()))}"
        path.write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")
        return path

    return write


def own(music):
    """Each own column's type and values, in order of song."""
    columns = tuples(music.sql("DESCRIBE song_metadata"))[FIXED:]
    rows = music.sql("SELECT to_json(m) FROM song_metadata AS m ORDER BY song_id").iloc[:, 0]
    return {name: (type, [json.loads(row)[name] for row in rows]) for name, type, *_ in columns}


def media(music):
    [(schema,)] = tuples(music.sql("SELECT state ->> 'schema' FROM songrec_store"))
    return tuples(music.sql(f"FROM {schema}.media ORDER BY song_id"))


def database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def test_text_gets_types_and_safe_names(write):
    songs = write(
        'song_id,artist_name,artist,code,bpm,rank,live,Mood,mood,"it\'s ""x""",,location,user_id\n'
        "a,Ants,The Ants,007,120,1,true,up,down,q,5,Leeds,ann\n"
        "z,Zed,,8,90.5,-2,false,,,,,York,bob\n"
    )
    with Recommender.from_files(write(LISTENS), songs) as music:
        assert own(music) == {
            "artist_2": ("VARCHAR", ["The Ants", None]),
            "code": ("VARCHAR", ["007", "8"]),
            "bpm": ("DOUBLE", [120, 90.5]),
            "rank": ("BIGINT", [1, -2]),
            "live": ("BOOLEAN", [True, False]),
            "Mood": ("VARCHAR", ["up", None]),
            "mood_2": ("VARCHAR", ["down", None]),
            'it\'s "x"': ("VARCHAR", ["q", None]),
            "column_11": ("BIGINT", [5, None]),
            "location_2": ("VARCHAR", ["Leeds", "York"]),
        }
        assert list(music.popular(tags={'it\'s "x"': "Q"}).song_id) == ["a"]


@pytest.mark.parametrize("kind", ["parquet", "duckdb", "relation", "pandas", "json"])
def test_typed_inputs_keep_numbers_and_lists(kind, write, tmp_path):
    rows = [
        {"song_id": "a", "code": "007", "bpm": 1.5, "n": 3, "tags": ["x, y", "é"]},
        {"song_id": "b", "code": "8", "bpm": 2.0, "n": 4, "tags": None},
    ]
    source = pd.DataFrame(rows)
    with duckdb.connect(tmp_path / "duckdb") as connection:
        connection.from_df(source).create("songs")
        connection.table("songs").write_parquet(str(tmp_path / "parquet"))
    sources = {"pandas": source, "json": write(rows), "relation": duckdb.from_df(source)}
    with Recommender.from_files(write(LISTENS), sources.get(kind, tmp_path / kind)) as music:
        assert own(music) == {
            "code": ("VARCHAR", ["007", "8"]),
            "bpm": ("DOUBLE", [1.5, 2]),
            "n": ("BIGINT", [3, 4]),
            "tags": ("VARCHAR[]", [["x, y", "é"], None]),
        }
        assert list(music.popular(tags={"tags": "e", "bpm": 1.5}).song_id) == ["a"]


@pytest.mark.parametrize(
    "text", ["song_id,genre\na,x;y\nb,x;z\n", "genre,u,v,id\nx;y,,,a\nx;z,,,b\n"]
)
def test_an_id_is_enough_to_know_the_header(text, write):
    with Recommender.from_files(write(LISTENS), write(text)) as music:
        assert own(music)["genre"] == ("VARCHAR", ["x;y", "x;z"])


def test_later_files_outrank_and_mismatches_apply(write, tmp_path):
    first = write("song_id,track_id,title,genre,n\na,T2,A2,two,2\na,T1,A1,one,1\nb,T3,B,old,3\n")
    second = write("song_id,GENRE,n,path\nb,new,,b.mp3\nz,zed,007,\n")
    store = tmp_path / "music.duckdb"
    with Recommender.from_files(write(LISTENS), first, store) as music:
        assert own(music)["n"] == ("BIGINT", [1, 3])
        music.add(metadata=second)
        assert own(music)["genre"] == ("VARCHAR", ["one", "new", "zed"])
        music.add(mismatches=write("ERROR: <a T1> x != y\n"))
        expected = {
            "track_id": ("VARCHAR", ["T2", "T3", None]),
            "genre": ("VARCHAR", ["two", "new", "zed"]),
            "n": ("VARCHAR", ["2", "3", "007"]),
        }
        assert own(music) == expected
        assert music.popular(tags={"title": "A1"}).empty
        version = store.stat().st_mtime_ns
        music.add(metadata=second)
        assert store.stat().st_mtime_ns == version
        music.forget(song="b")
        assert own(music)["genre"] == ("VARCHAR", ["two", "zed"])
        music.forget(song="z")
        assert own(music)["genre"] == ("VARCHAR", ["two"])
        assert media(music) == []
    assert b"b.mp3" not in store.read_bytes()


def test_durations(write):
    cases = {
        "a": ("duration", "200.5", 200.5),
        "b": ("Duration (ms)", "2500", 2.5),
        "c": ("length", "200000", 200),
        "d": ("length", "3:20", 200),
        "e": ("duration", "1:03:20", 3800),
    }
    files = [write(f"song_id,{name}\n{song},{cell}\n") for song, (name, cell, _) in cases.items()]
    with Recommender.from_files(write(LISTENS), files) as music:
        assert media(music) == [(song, None, case[2], None, False) for song, case in cases.items()]


def test_a_column_with_no_values_takes_no_side(write):
    songs = {"song_id": ["a"], "title": [None], "live": [None], "record": [{"x": [None]}]}
    with Recommender.from_files(write(LISTENS), write("song_id,live\na,true\n")) as music:
        music.add(metadata=[pl.DataFrame(songs), pa.table(songs)])
        assert own(music) == {"live": ("BOOLEAN", [True]), "record": ("JSON", [{"x": [None]}])}


def test_only_songs_decide_a_type_and_all_of_them_do(write):
    rows = "".join(f"s{n},{n},{n},1.0\n" for n in range(300))
    header = "song_id,bpm,code,missing\n"
    songs = write(f"{header},per minute,,\n{header}{rows}a,1,x,0.0\n")
    with Recommender.from_files(write(LISTENS), songs) as music:
        assert [type for type, _ in own(music).values()] == ["BIGINT", "VARCHAR", "DOUBLE"]
        assert len(media(music)) == 300


def test_timedeltas_in_parquet_keep_their_units(write, tmp_path, caplog):
    (folder := tmp_path / "songs [1]").mkdir()
    for unit in ("s", "ms", "us", "ns"):
        length = pa.array([timedelta(seconds=200)], pa.duration(unit))
        songs = pa.table({"song_id": [f"arrow {unit}"], "tags": [["x"]], "duration": length})
        pq.write_table(songs, folder / f"arrow {unit}.parquet")
        frame = songs.to_pandas().assign(song_id=f"pandas {unit}")
        frame.to_parquet(folder / f"pandas {unit}.parquet")
        frame = pl.DataFrame(songs).with_columns(song_id=pl.lit(f"polars {unit}"))
        frame.write_parquet(folder / f"polars {unit}.parquet")
    pq.write_table(songs, tmp_path / "bare.parquet", store_schema=False)
    named = pd.DataFrame({"song_id": ["a"], "duration_ms": [timedelta(seconds=200)]})
    with Recommender.from_files(
        write(LISTENS), [folder, tmp_path / "bare.parquet", named]
    ) as music:
        assert [row[2] for row in media(music)] == [200] * 13
    assert "bare.parquet: 'duration' is not read as durations" in caplog.text


def test_semicolons_leave_ambiguous_numbers_as_text(write):
    songs = write("song_id;sold;price;both;gain\na;1.200;1,5;1.200;0.125\nb;7;2;1,5;1.5\n")
    with Recommender.from_files(write(LISTENS), songs) as music:
        assert own(music) == {
            "sold": ("VARCHAR", ["1.200", "7"]),
            "price": ("VARCHAR", ["1,5", "2"]),
            "both": ("VARCHAR", ["1.200", "1,5"]),
            "gain": ("DOUBLE", [0.125, 1.5]),
        }
        with pytest.raises(InputError, match=r"looks like listens.*'user_id'.*remove that column"):
            music.add(metadata=write("song_id,mood,user_id\na,sad,ann\n"))


def test_metadata_of_a_forgotten_song_stays_out(write, tmp_path, caplog):
    def described(music):
        return "".join(music.sql("FROM song_metadata ORDER BY song_id").song_id)

    caplog.set_level("INFO", "songrec_sql")
    listens, songs = write(LISTENS), write("song_id,title,genre\na,A,x\nb,B,x\nc,C,x\nz,Z,x\n")
    with Recommender.from_files(listens, songs, tmp_path / "s") as music:
        music.forget(song=["b", "c", "z"])
        music.add(metadata=songs)
        assert described(music) == "a"
        assert "metadata of 3 forgotten song(s)" in caplog.text
    with Recommender.from_files(listens, songs, tmp_path / "s", replace=True) as music:
        assert described(music) == "a"
        music.add(write("user,song,time\nann,b,2099-01-01 10:00:00\n"), metadata=songs)
        assert described(music) == "ab"
        music.add(metadata=songs, readmit=["z"])
        assert described(music) == "abz"
        assert "Songs in the metadata: 3; with a listener: 2." in caplog.text


SPOTIFY = {
    "ts": "2024-01-01T10:00:00Z", "ms_played": 99000, "master_metadata_track_name": "T",
    "master_metadata_album_artist_name": "A", "spotify_track_uri": "spotify:track:1",
}  # fmt: skip
LISTENBRAINZ = {
    "listened_at": 1700000000,
    "track_metadata": {
        "artist_name": "A", "track_name": "T", "mbid_mapping": {"recording_mbid": "m1"},
        "additional_info": {"recording_mbid": None, "duration_ms": 9000},
    },
}  # fmt: skip
LAST_FM = {"name": "T", "artist": {"#text": "A", "mbid": "no"}, "mbid": "m1", "url": "https://x/y"}
YOUTUBE = {
    "header": "YouTube Music", "title": "Watched T", "subtitles": [{"name": "A - Topic"}],
    "titleUrl": "https://music.youtube.com/watch?v=1",
}  # fmt: skip
EXPORTIFY = "Track URI,Track Name,Artist Name(s),Duration (ms)\nspotify:track:1,T,A,9000\n"


@pytest.mark.parametrize(
    ("export", "expected"),
    [
        ([SPOTIFY], ("spotify:track:1", None, None)),
        ([LISTENBRAINZ], (None, 9, "m1")),
        ([LAST_FM], (None, None, "m1")),
        ([YOUTUBE], (YOUTUBE["titleUrl"], None, None)),
        (EXPORTIFY, ("spotify:track:1", 9, None)),
        ("user,song,path,location\nann,A - T,t.mp3,Leeds\n", ("t.mp3", None, None)),
    ],
)
def test_media_in_listens(export, expected, write):
    with Recommender.from_files(write(export)) as music:
        assert media(music) == [("A - T", *expected, False)]
        assert own(music) == {}


def test_media_leave_with_the_only_listener(write, tmp_path):
    listens = write("user,song,path,mbid\nann,a,a.mp3,\nann,b,b.mp3,\nbob,c,c.mp3,\n")
    with Recommender.from_files(listens, write("song_id,length\na,9\n"), tmp_path / "s") as music:
        music.add(write("user,song,path,mbid\nbob,c,,m1\n"))
        assert media(music)[0] == ("a", "a.mp3", 9, None, False)
        music.forget("ann")
        assert media(music) == [("a", None, 9, None, False), ("c", "c.mp3", None, "m1", False)]


def test_navidrome(tmp_path):
    script = """
        CREATE TABLE annotation (user_id, item_id, item_type, play_count);
        INSERT INTO annotation VALUES ('ann', 'a', 'media_file', 1);
        CREATE TABLE media_file
            (id, title, artist, album, path, duration, genre, album_artist, missing);
        INSERT INTO media_file VALUES ('a', 'A', 'X', 'R', 'a.mp3', 1.5, 'Jazz', 'V', 0),
            ('b', 'B', 'X', 'R', 'b.mp3', 2, '', 'V', 1);
    """
    with Recommender.from_files(database(tmp_path / "navidrome.db", script)) as music:
        assert media(music) == [("a", "a.mp3", 1.5, None, False), ("b", "b.mp3", 2, None, True)]
        assert own(music)["genre"] == ("VARCHAR", ["Jazz", None])
        assert set(own(music)) == {"genre", "album_artist", "missing", "library"}


def test_songs_deleted_from_a_library_are_missing(write, tmp_path):
    def missing():
        return "".join(row[0] for row in media(music) if row[-1])

    script = """
        CREATE TABLE annotation (user_id, item_id, item_type, play_count);
        CREATE TABLE media_file (id, title, artist, album, path);
        INSERT INTO media_file SELECT value, value, 'X', 'R', value || '.mp3'
        FROM json_each('["a", "b", "c", "d"]');
        INSERT INTO annotation SELECT 'ann', id, 'media_file', 1 FROM media_file;
    """
    library, store = database(tmp_path / "navidrome.db", script), tmp_path / "store"
    with Recommender.from_files(library, db=store) as music:
        others = "song_id,path,mood,library\nb,,sad,\nc,mine.mp3,,\nz,z.mp3,,Navidrome 2\n"
        music.add(metadata=[write(others), write("song_id,library\na,Navidrome\n")])
        assert missing() == ""
        music.add(database(library, "DELETE FROM media_file WHERE id <> 'a'"))
        assert missing() == "bd"
        assert own(music)["missing"] == ("BIGINT", [0, 1, 0, 1, None])
        assert list(music.popular(playable="name").title) == ["a", "c"]
        version = store.stat().st_mtime_ns
        music.add(library)
        assert store.stat().st_mtime_ns == version
        music.add(database(library, "INSERT INTO media_file VALUES ('d', 'd', 'X', 'R', 'd.mp3')"))
        assert missing() == "b"
        other = database(tmp_path / "other.db", script.replace('"a", "b", "c", "d"', '"x", "y"'))
        music.add(metadata=other)
        music.add(library)
        assert missing() == "b"
        music.add(metadata=database(other, "DELETE FROM media_file WHERE id = 'y'"))
        assert missing() == "by"
        assert own(music)["library"][1][-3:] == ["Navidrome 3", "Navidrome 3", "Navidrome 2"]


@pytest.mark.parametrize("is_old", [False, True])
def test_jellyfin_library(is_old, write, tmp_path):
    song, mbid = "00112233445566778899aabbccddeeff", "m" * 36
    columns = "Name, Artists, AlbumArtists, Album, ProductionYear, Path, RunTimeTicks, Genres"
    values = "'T', 'A|B', 'V', 'R', 1999, '/t.mp3', 2000000000, 'Jazz|Pop'"
    values += ", 'MediaBrowser.Controller.Entities.Audio.Audio'"
    old = f"""
        CREATE TABLE TypedBaseItems (guid, ProviderIds, {columns}, type);
        INSERT INTO TypedBaseItems VALUES
            (x'33221100554477668899aabbccddeeff', 'X=1|MusicBrainzRecording={mbid}|Y=2', {values});
    """
    new = f"""
        CREATE TABLE BaseItems (Id, {columns}, Type);
        INSERT INTO BaseItems VALUES ('00112233-4455-6677-8899-AABBCCDDEEFF', {values});
        CREATE TABLE BaseItemProviders AS SELECT
            Id AS ItemId, 'MusicBrainzRecording' AS ProviderId, '{mbid}' AS ProviderValue
        FROM BaseItems;
    """
    library = database(tmp_path / "library.db", old if is_old else new)
    with Recommender.from_files(write(f"user,song\nann,{song}\n"), library) as music:
        assert tuples(music.sql("FROM song_metadata")) == [
            (song, "T", "A; B", "R", 1999, "/t.mp3", 200, mbid, "Jazz|Pop", "V", 0, "Jellyfin")
        ]
        table, id, other = (
            ("TypedBaseItems", "guid", "x'00'") if is_old else ("BaseItems", "Id", "'00'")
        )
        copy = f"INSERT INTO {table} ({id}, {columns}, type) VALUES ({other}, {values})"
        music.add(metadata=database(library, copy))
        music.add(metadata=database(library, f"DELETE FROM {table} WHERE {id} <> {other}"))
        assert [(row[0], row[-1]) for row in media(music)] == [("00", False), (song, True)]
