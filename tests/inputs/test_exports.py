"""Each service's export, playlists and workbooks, with no flags."""

import io
import json
import plistlib
import sqlite3
import zipfile
from contextlib import closing
from datetime import datetime, timedelta

import openpyxl
import pandas as pd
import pytest

from songrec_sql import InputError, OptionError, Recommender
from songrec_sql.inputs import read_ids
from tests.interfaces import songrec, songrec_rows

COMET, FERRY = "Otters - Comet", "Lanterns - Ferry"
SONGS = [("Otters", "Comet"), ("Lanterns", "Ferry")]
TEN, UNIX = datetime(2021, 5, 3, 10), 1620036000
LATER = TEN + timedelta(minutes=4)
TIMED = "song_id, played_at"


def records(make):
    return [make(artist, title, UNIX + 240 * at) for at, (artist, title) in enumerate(SONGS)]


def iso(seconds):
    return f"{TEN + timedelta(seconds=seconds - UNIX):%Y-%m-%dT%H:%M:%SZ}"


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def workbook(sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def aliases(name):
    return {
        "aliases": [{"alias": "Other", "is_primary": False}, {"alias": name, "is_primary": True}]
    }


def youtube(header, watched):
    return json.dumps(records(lambda artist, title, time: {
        "header": header, "title": watched.format(title), "time": iso(time),
        "subtitles": [{"name": f"{artist} - Topic"}],
    }))  # fmt: skip


def spotify(offline_time):
    return json.dumps(records(lambda artist, title, time: {
        "ts": iso(UNIX if title == "Comet" else UNIX + 9999), "ms_played": 200_000,
        "master_metadata_track_name": title, "master_metadata_album_artist_name": artist,
        "offline": title == "Ferry", "offline_timestamp": offline_time,
    }))  # fmt: skip


DEEZER = [
    ["Song Title", "Artist", "Album Title", "Listening Time", "Date"],
    ["Comet", "Otters", "LP", 200, TEN],
    ["Skipped", "Otters", "LP", 3, TEN],
    ["Ferry", "Lanterns", None, -1, LATER],
]
EXPORTS = {
    "Deezer": workbook({"likes": [["Song Title", "Artist"], ["Liked", "X"]], "history": DEEZER}),
    "Tidal": "artist_name,track_title,entry_date,stream_duration_ms\n"
    "Otters,Comet,03/05/2021 10:00,200000.0\nA,B,03/05/2021 10:03,900.0\n"
    "Lanterns,Ferry,03/05/2021 10:04,190000.0\n",
    "Pano Scrobbler": "\n".join(records(lambda artist, title, time: json.dumps(
        {"timeMs": 1000 * time, "artist": artist, "track": title, "event": "scrobble"}
    ))),
    "lastfmstats": "Artist;Album;AlbumId;Track;Date#ann\n"
    + "".join(records('"{}";"LP";"";"{}";"{}000"\n'.format)),
    "Maloja": json.dumps({"maloja": {}, "scrobbles": records(lambda artist, title, time: {
        "time": time, "track": {"artists": [artist], "title": title}, "duration": None,
    })}),
    "Koito": json.dumps({"user": "ann", "listens": records(lambda artist, title, time: {
        "listened_at": iso(time), "track": aliases(title), "artists": [aliases(artist)],
    })}),
    "YouTube in German": youtube("YouTube Music", "{} angesehen"),
    "YouTube in French": youtube("YouTube\xa0Music", "Vous avez regardé {}"),
    "Spotify offline, in milliseconds": spotify(1000 * (UNIX + 240)),
    "Spotify offline, in seconds": spotify(UNIX + 240),
    "Rockbox": "#AUDIOSCROBBLER/1.1\n#TZ/UNKNOWN\n#CLIENT/Rockbox\n"
    "#ARTIST #ALBUM #TITLE #TRACKNUM #LENGTH #RATING #TIMESTAMP #MUSICBRAINZ_TRACKID\n"
    + "".join(records("{}\tLP\t{}\t1\t190\tL\t{}\t\n".format)),
    "a space before the offset": "artist,title,played_at\n"
    "Otters,Comet,2021-05-03 12:00:00 +0200\nLanterns,Ferry,2021-05-03 05:04:00 -05:00\n",
}  # fmt: skip


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_songs_and_times(listens, write, name):
    assert listens(write(EXPORTS[name]), select=TIMED) == [(FERRY, LATER), (COMET, TEN)]


def test_apple_music_s_zip_in_a_zip_is_read_from_the_file_that_has_artists(listens, write):
    inner = zipped({
        "Activity.csv": "Song Name,Play Duration Milliseconds,Event Type\nComet,90000,PLAY_END\n",
        "Daily Tracks.csv": "Track Identifier,Date Played,Play Count,Track Description\n"
        f"1,20210503,2,{COMET}\n2,20210503,0,{FERRY}\n",
        "Nothing.json": "[ ]",
    })  # fmt: skip
    rows = listens(write(zipped({"a/b.zip": inner})), select=f"{TIMED}, play_count, user_id")
    assert rows == [(COMET, datetime(2021, 5, 3), 2, "me")]


def test_zips_in_a_zip_share_one_limit(listens, write):
    inner = zipped({"a.txt": "u\ts\n" * 1_500_000})
    with pytest.raises(InputError, match="unpacks to more than"):
        listens(write(zipped({"1.zip": inner, "2.zip": inner})))


def test_an_itunes_library_gives_totals_that_grow(write):
    def library(count):
        tracks = [
            {"Track ID": count, "Artist": "Otters", "Name": "Comet", "Play Count": count},
            {"Artist": "Lanterns", "Name": "Ferry"},
            {"Name": "News", "Podcast": True, "Play Count": 1},
        ]
        return write(plistlib.dumps({"Tracks": dict(zip("abc", tracks, strict=True))}), "lib.xml")

    with Recommender.from_files(library(2)) as music:
        music.add(library(5))
        assert music.sql("FROM plays").to_numpy().tolist() == [["me", COMET, 5]]


def test_counts_by_artist(listens, write):
    assert listens(write("Artist,Count\nOwls,8\nBees,2\n")) == [
        ("me", "Bees", 2),
        ("me", "Owls", 8),
    ]


def test_a_log_that_lacks_its_titles_is_not_taken_for_one_of_artists(listens, write):
    with pytest.raises(InputError, match="no column has a usual name for the song"):
        listens(write(f"user,artist,time\nu,Owls,{TEN}\n"))


def test_a_beets_library_is_sent_to_metadata(listens, tracks, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "beets.db")) as database:
        database.executescript("""
            CREATE TABLE items (id, path, title, artist);
            CREATE TABLE item_attributes (entity_id, key, value);
            INSERT INTO items VALUES (1, '/m/1.mp3', 'Comet', 'Otters')""")
    with pytest.raises(InputError, match="Pass it with --metadata"):
        listens(path)
    assert [row[2] for row in tracks(path)] == ["Comet"]


SESSIONS = "user_id, session_id, song_id"
SPOTIFY_PLAYLISTS = json.dumps({"playlists": [
    {"name": "mix", "items": [{"track": {"trackName": title, "artistName": by}}, {"track": None}]}
    for by, title in SONGS
]})  # fmt: skip


def test_each_of_spotify_s_playlists_is_a_session(listens, write):
    rows = listens(write(SPOTIFY_PLAYLISTS), select=SESSIONS)
    assert rows == [("mix", "mix", COMET), ("mix (2)", "mix (2)", FERRY)]


def test_playlists_beside_an_export_s_plays_are_not_plays(listens, write):
    export = zipped({"Playlist1.json": SPOTIFY_PLAYLISTS, "History.json": spotify(None)})
    assert listens(write(export)) == [("me", FERRY, 1), ("me", COMET, 1)]


def test_the_million_playlist_dataset(listens, write):
    tracks = [{"pos": 1 - at, "track_uri": f"t:{at}", "track_name": "T"} for at in range(2)]
    slice = {
        "info": {},
        "playlists": [{"name": "a", "pid": pid, "tracks": tracks} for pid in (7, 8)],
    }
    rows = listens(write(json.dumps(slice)), select=f"{SESSIONS}, position")
    assert rows == [(pid, pid, f"t:{at}", 1 - at) for pid in "78" for at in range(2)]


def test_each_file_of_a_folder_of_playlists_is_one(listens, write, tmp_path):
    (tmp_path / "lists").mkdir()
    write("Track Name,Artist Name(s),Added At\nComet,Otters,2020-01-01\n", "lists/road.csv")
    write(f"#EXTM3U\n#EXTINF:200,{FERRY}\nL/F.mp3\n", "lists/it's late.m3u8")
    rows = listens(tmp_path / "lists", select=SESSIONS)
    assert rows == [("it's late", "it's late", FERRY), ("road", "road", COMET)]


@pytest.mark.parametrize("suffix", ["m3u8", "xspf", "jspf"])
def test_every_playlist_that_is_written_reads_back(tmp_path, suffix):
    names = {"artist": ["Otters", "Lanterns", "Bé, & <Co>"], "title": ["Comet", "Ferry", 'A "B"']}
    songs = pd.DataFrame({"song_id": list("abc"), **names, "path": ["1.mp3", "2.mp3", "3.mp3"]})
    plays = pd.DataFrame({"user_id": list("uuuv"), "song_id": list("abcc")})
    path, store = tmp_path / f"mix.{suffix}", tmp_path / "music.duckdb"
    with Recommender.from_files(plays, songs, store) as music:
        music.writing_to(path).popular(2)
        assert sorted(music.match_history(path)["song_id"]) == ["a", "c"]
    assert read_ids(path) == ['Bé, & <Co> - A "B"', COMET]
    for flag, command in (("--exclude-songs", "popular"), ("--history", "radio")):
        assert [row["song_id"] for row in songrec_rows(command, flag, path, "--db", store)] == ["b"]
    with Recommender.from_files(path) as music:
        assert music.next(COMET)["score"][0] < music.next(read_ids(path)[0])["score"][0]
        assert sorted(music.sql("FROM song_metadata")["location"]) == ["1.mp3", "3.mp3"]


@pytest.mark.parametrize(
    "text", ['<playlist xmlns="http://xspf.org/ns/0/"><tr', '{"playlist": {"tr']
)
def test_a_playlist_that_is_cut_short_is_refused(listens, write, text):
    with pytest.raises(InputError, match=r"is not valid .SPF"):
        listens(write(text))


def test_a_workbook_is_read_as_its_text_would_be(listens, write):
    rows = [["Plays in May"], [], ["User", "Song", "Plays"], ["007", 12, 3.0], ["é", 'a,"b', 1]]
    path = write(workbook({"May": rows}))
    assert listens(path, encoding="cp1252") == [("007", "12", 3), ("é", 'a,"b', 1)]
    with pytest.raises(InputError, match="damaged workbook"):
        listens(write(zipped({"xl/workbook.xml": "<"})))


def test_a_summary_sheet_is_not_added_to_the_plays(listens, write):
    plays, top = [["user", "song"], ["u", "a"]], [["user", "song", "plays"], ["u", "a", 2]]
    path = write(workbook({"May": plays, "June": plays, "Top": top}))
    with pytest.raises(InputError, match=r"'May' and 'Top'.*--table"):
        listens(path)
    assert listens(path, table="top") == [("u", "a", 2)]
    assert len(listens(write(workbook({"May": plays, "June": plays})))) == 2


def test_a_date_and_a_time_of_day_are_one_time(listens, write):
    text = write("user,song,Date,Time\nu,a,03.05.2021,10:00\n")
    book = write(
        workbook({"A": [["user", "song", "Date", "Time"], ["u", "a", TEN.date(), TEN.time()]]})
    )
    assert listens(text, book, select=TIMED) == [("a", TEN)] * 2
    with pytest.raises(OptionError, match="time_format"):
        listens(text, time_format="%H:%M")


def test_playlists_of_one_name_stay_apart_and_may_be_bare_paths(listens, write, tmp_path):
    for owner in ("ann", "bob"):
        (tmp_path / "all" / owner).mkdir(parents=True)
        write(f"My Music/{owner} 1.mp3\n", f"all/{owner}/mix.m3u")
    assert listens(tmp_path / "all") == [
        (f"{tmp_path}/all/{owner}/mix.m3u", f"My Music/{owner} 1.mp3", 1)
        for owner in ("ann", "bob")
    ]


def test_a_later_export_of_playlists_adds_only_their_new_songs(write):
    def export(**playlists):
        return write(json.dumps({"playlists": [
            {"name": name, "items": [{"track": {"trackName": title}} for title in titles]}
            for name, titles in playlists.items()
        ]}), "Playlist1.json")  # fmt: skip

    with Recommender.from_files(export(old="ab", gone="c")) as music:
        added = music.add(export(new="ac", old="xab"))
        assert (added.new, added.known) == (3, 2)
        assert list(music.sql("FROM plays")["play_count"]) == [1] * 6
        assert len(music.sql("FROM events")) == 6


def test_one_bad_time_is_one_bad_row(listens, write):
    path = write(f"user,song,played_at\nu,a,{TEN}\nu,b,unknown\nu,c,{LATER}\n")
    with pytest.raises(InputError, match=r"line 3: the time 'unknown' .* --skip-bad-rows"):
        listens(path)
    assert listens(path, select=TIMED, skip_bad_rows=True) == [("a", TEN), ("c", LATER)]


def test_times_that_are_all_midnight_are_dates_and_every_play_counts():
    plays = pd.DataFrame({"user": "u", "song": list("aab"), "time": pd.Timestamp("2021-05-03")})
    with Recommender.from_frame(plays, time_zone="Asia/Tokyo") as music:
        assert list(music.history("u")["play_count"]) == [2, 1]
        assert set(music.sql("FROM events")["played_at"]) == {datetime(2021, 5, 3)}


@pytest.mark.parametrize(
    ("time", "hour"),
    [
        ("2021-05-03 12:00", 10), ("2021-01-03T12:00:00.000", 11), ("5/13/2021 12:00 PM", 10),
        ("2021-05-03T12:00:00Z", 12), ("2021-05-03 12:00:00 -0100", 13),
        ("2021-05-03 12:00:00 UTC", 12), ("2021-05-03", 0), (UNIX, 10),
    ],
)  # fmt: skip
def test_a_zone_applies_to_clock_times_that_name_none(listens, write, time, hour):
    path = write(f"user,song,time\nu,a,{time}\n")
    assert listens(path, select="hour(played_at)", time_zone="Europe/Oslo") == [(hour,)]


def test_a_player_with_no_zone_and_a_zone_that_is_none(listens, write):
    for line, hour in (("UNKNOWN", 8), ("UTC", 10)):
        path = write(EXPORTS["Rockbox"].replace("UNKNOWN", line))
        assert listens(path, select="hour(played_at)", time_zone="Europe/Oslo") == [(hour,)] * 2
    with pytest.raises(OptionError, match="such as Europe/Oslo"):
        listens(path, time_zone="Oslo")


def test_unused_times_and_lengths_are_named_with_flags_that_work(write):
    path = write(f"user,song,started,secs_heard\nu,a,{TEN},100\nu,b,{LATER},5\n")
    asked = ["sql", "SELECT song_id, hour(played_at) AS hour FROM events", "--triplets", path]
    notices = songrec(*asked).stderr
    assert "'started' is not used. If it has times, name it with --time-column" in notices
    assert "'secs_heard' is not used" in notices
    flags = ["--time-column", "started", "--seconds-column", "secs_heard"]
    assert songrec_rows(*asked, *flags) == [{"song_id": "a", "hour": 10}]


def test_milliseconds_with_thousands_are_named_as_the_cause(listens, write):
    path = write("user;song;ms_played\nu;a;180.000\n")
    with pytest.raises(InputError, match=r"thousands separators.*--min-seconds 0"):
        listens(path)
    assert listens(path, min_seconds=0) == [("u", "a", 1)]


def test_navidrome_s_genres_and_libraries(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "navidrome.db")) as database:
        database.executescript("""
            CREATE TABLE annotation (user_id, item_id, item_type, play_count);
            CREATE TABLE media_file (id, title, artist, album, path, library_id, genre, tags);
            CREATE TABLE library (id, name, path);
            INSERT INTO annotation VALUES ('u', 'a', 'media_file', 1);
            INSERT INTO library VALUES (1, 'Music', '/music'), (2, 'Jazz', '/jazz');
            INSERT INTO media_file VALUES ('a', 'A', 'X', '', 'a.mp3', 1, 'Pop', ''),
                ('b', 'B', 'X', '', 'b.mp3', 2, '',
                    '{"genre": [{"value": "Bop"}, {"value": "Cool"}]}')
        """)
    with Recommender.from_files(path) as music:
        songs = music.sql(
            "SELECT location, genre, library_name FROM song_metadata ORDER BY song_id"
        )
    assert songs.to_numpy().tolist() == [
        ["a.mp3", "Pop", "Music"],
        ["/jazz/b.mp3", "Bop; Cool", "Jazz"],
    ]
