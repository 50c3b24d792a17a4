"""Which column means what: known layouts, times, and what is no listen."""

import json
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from click.testing import CliRunner

from songrec_sql import Recommender
from songrec_sql.cli import main
from songrec_sql.errors import InputError, OptionError
from songrec_sql.inputs import ReadOptions, stage_listens
from songrec_sql.options.kinds import checked

CASES = Path(__file__).parent / "cases"
COMET, FERRY = "Velvet Otters - Paper Comet", "Tin Lanterns - Slow Ferry"
TEN = datetime(2021, 5, 13, 10)


@pytest.mark.parametrize(
    ("name", "sizes", "has_times", "has_titles"),
    [
        ("01_time_second.tsv", (2, 2, 3), True, False),
        ("02_artist_id_wins.csv", (2, 3, 3), False, True),
        ("03a_six_columns.tsv", (2, 3, 4), True, True),
        ("03b_playlists.csv", (2, 2, 3), False, True),
        ("05a_negative_rating.csv", (2, 1, 2), False, False),
        ("05b_dislike.csv", (2, 1, 2), False, False),
        ("09a_item_and_artist.tsv", (2, 2, 3), True, False),
        ("09b_typed_header.inter", (2, 2, 3), True, False),
        ("09c_double_colon.dat", (2, 2, 3), True, False),
        ("09d_recording_names.csv", (2, 2, 3), True, True),
    ],
)
def test_logs_load_with_no_flags(listens, tracks, name, sizes, has_times, has_titles):
    rows = listens(CASES / name, select="user_id, song_id, play_count, played_at IS NOT NULL")
    users, songs, counts, timed = map(set, zip(*rows, strict=True))
    assert (len(users), len(songs), len(rows)) == sizes
    assert (counts, timed) == ({1}, {has_times})
    named = {row[0] for row in tracks(listens=[CASES / name]) if row[2] and row[3]}
    assert named == (songs if has_titles else set())


def test_metadata_with_a_typed_header(tracks):
    rows = tracks(CASES / "09b_typed_header.item", listens=[CASES / "09b_typed_header.inter"])
    assert [(row[0], row[2]) for row in rows] == [("501", "Paper Comet"), ("502", "Slow Ferry")]


@pytest.mark.parametrize(
    ("name", "songs"),
    [
        ("04a_skips.scrobbler.log", [COMET]),
        ("04b_short_plays.json", [COMET]),
        ("07a_apple.csv", [FERRY, COMET]),
        ("07b_spotify_extended.csv", [FERRY, COMET]),
        ("07c_semicolons.csv", [FERRY, COMET]),
        ("07d_six_fields.csv", [FERRY, COMET]),
        ("07e_first_row_no_time.csv", [FERRY, COMET]),
        ("08a_youtube_music.json", [COMET]),
        ("08b_wrapped_scrobbles.json", [FERRY, COMET]),
    ],
)
def test_an_export_is_a_history_and_one_users_listens(listens, history, name, songs):
    assert history(CASES / name) == [(*song.split(" - "), None, 1) for song in songs]
    user = "ann" if name.startswith("08b") else "me"  # That export names its user.
    assert listens(CASES / name) == [(user, song, 1) for song in songs]


def test_lines_load_as_one_users_listens(listens, tracks, write):
    path = write(f"{COMET}\nEarth, Wind - Fire\n{COMET}\n")
    assert [row[:2] for row in listens(path)] == [
        ("me", "Earth, Wind - Fire"),
        *[("me", COMET)] * 2,
    ]
    assert tracks(listens=[path])[1][:4] == (COMET, None, "Paper Comet", "Velvet Otters")


def test_a_history_takes_the_reading_flags(history, write):
    assert len(history(CASES / "06_bare_quote.csv", skip_bad_rows=True)) >= 2
    rows = history(write("by,called\nOwls,Hoot\n"), artist_column="by", title_column="called")
    assert rows == [("Owls", "Hoot", None, 1)]


@pytest.mark.parametrize("header", ["", "at,ip,what\n"])
def test_a_table_that_is_not_understood_shows_no_row(history, write, header):
    with pytest.raises(InputError, match=r"The columns are .*--title-column") as refusal:
        history(write(header + "1,192.0.2.7,x1\n2,192.0.2.7,x2\n"))
    assert "192" not in str(refusal.value).partition(".txt")[2]


def test_an_export_in_a_zip_is_read_without_its_other_files(listens, tmp_path, caplog):
    play = {"endTime": "2021-05-13 10:00", "artistName": "A", "trackName": "T", "msPlayed": 60_000}
    files = {
        "music_0.json": [play],
        "music_1.json": [play | {"trackName": "U"}],
        "podcast.json": [{"podcastName": "Talk", "episodeName": "One", "msPlayed": 60_000}],
        "library.json": [{"artist": "A", "track": "Saved"}],
    }
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name, records in files.items():
            archive.writestr(name, json.dumps(records))
    assert listens(tmp_path / "export.zip") == [("me", "A - T", 1), ("me", "A - U", 1)]
    assert caplog.text.count("skipped, as its columns") == 2


def test_sessions_with_no_user_are_users(listens, write):
    path = write("session_id,position,song_id\n7,1,a\n7,2,b\n")
    rows = listens(path, select="user_id, session_id, position, source_number")
    assert rows == [("7", "7", 1, 0), ("7", "7", 2, 0)]


@pytest.mark.parametrize(
    "time",
    [
        "2021-05-13T10:00:00Z",
        "2021-05-13 10:00",
        "2021-05-13T12:00:00.000+02:00",
        "2021-05-13 10:00:00 UTC",
        "1620900000",
        "1620900000000",
        "13 May 2021, 10:00",
        "13/05/2021 11:00:00 +01:00",
        "5/13/2021 10:00 AM",
        "13.05.2021 10:00",
    ],
)
def test_times_are_staged_in_utc(connection, listens, write, time):
    connection.execute("SET GLOBAL TimeZone = 'Asia/Tokyo'")
    path = write(f"user\tsong\ttime\nu\ts\t{time}\n")
    assert listens(path, select="played_at, is_date_only") == [(TEN, False)]


def test_a_date_is_marked_as_one(listens, write):
    rows = listens(write("user,song,date\nu,s,2021-05-13\n"), select="played_at, is_date_only")
    assert rows == [(datetime(2021, 5, 13), True)]


@pytest.mark.parametrize(
    ("first", "last", "timed"),
    [
        ("03/04/2021 10:00", "05/04/2021 10:00", 0),
        ("03/04/2021 10:00", "13/04/2021 10:00", 3001),
        ("yesterday", "2021-05-13 10:00", 0),
        ("2021-05-13 10:00", "", 3000),
        ("03/04/21", "13/04/21", 0),
    ],
)
def test_times_are_not_guessed(listens, write, caplog, first, last, timed):
    path = write("user,song,time\n" + f"u,s,{first}\n" * 3000 + f"u,s,{last}\n")
    assert listens(path, select="count(*), count(played_at)") == [(3001, timed)]
    assert caplog.text.count("--time-format") == (not timed)


def test_a_time_format_settles_it(listens, write):
    path = write("user,song,at\nu,s,05/06/2021 10:00\n")
    rows = listens(path, select="played_at", time_column="at", time_format="%m/%d/%Y %H:%M")
    assert rows == [(datetime(2021, 5, 6, 10),)]
    with pytest.raises(OptionError, match="time_format"):
        listens(path, time_column="at", time_format="%Q")


@pytest.mark.parametrize(("min_seconds", "left_out"), [(30, 2), (100, 3), (0, 0)])
def test_short_plays_and_skips_are_counted(connection, scratch, write, min_seconds, left_out):
    path = write("user,song,ms_played,skipped\nu,a,900,\nu,b,30000,true\nu,c,,true\nu,d,,\n")
    options = checked(ReadOptions, {"min_seconds": min_seconds})
    with stage_listens(connection, [path], options, scratch) as staged:
        rows = staged.scan(lambda: connection.execute("FROM staged_listens").fetchall())
    assert (len(rows), staged.parts[0].left_out) == (4 - left_out, left_out)


def test_a_dot_in_a_semicolon_file_is_ambiguous(listens, write):
    with pytest.raises(InputError, match=r"line 3: the play count '2\.000' is ambiguous"):
        listens(write("user;song;plays\nu;a;12\nu;b;2.000\n"))


def test_histories_match_by_id_then_name_then_lead_artist(write):
    catalogue = write(
        'user,song_id,artist,title\nu,q,Queen,Under Pressure\nu,e,"Earth, Wind & Fire",September\n'
        "u,x,Earth,September\nu,bare,,\nu,o1,Owls,Hoot\nv,o1,Owls,Hoot\nu,o2,Owls,Hoot\n"
    )
    own = write("song_id,title,artist\nbare,,\no2,Hoot,Owls\ngone,Hoot (with Moths),Owls\n")
    exportify = write(
        'Track Name,Artist Name(s)\nUnder Pressure,"Queen, David Bowie"\n'
        'September,"Earth, Wind & Fire"\n'
    )
    with Recommender.from_files(catalogue) as music:
        assert sorted(music.match_history(own).song_id) == ["bare", "o1", "o2"]
        assert sorted(music.match_history(exportify).song_id) == ["e", "q"]


def test_the_command_takes_many_files_and_the_reading_flags(write, tmp_path):
    store = tmp_path / "music.duckdb"
    Recommender.from_files(CASES / "catalogue.csv", db=store).close()
    files = [write('{"user_id": 1, "token": "x"}'), CASES / "04b_short_plays.json"]
    command = ["history", "--db", store, "--format", "csv", "--file", *files]
    for flags, has_skip in (([], False), (["--min-seconds", "0"], True)):
        done = CliRunner().invoke(main, list(map(str, command + flags)))
        assert COMET in done.stdout
        assert ("Blue Kettle" in done.stdout) == has_skip


@pytest.mark.parametrize("durations", [("0:05", "3:20"), ("00:00:29", "1:00:00"), ("29.9", "30")])
def test_a_duration_may_be_written_as_a_time(listens, write, durations):
    text = "user,song,play_duration\nu,short,{}\nu,long,{}\n".format(*durations)
    assert listens(write(text.encode())) == [("u", "long", 1)]
