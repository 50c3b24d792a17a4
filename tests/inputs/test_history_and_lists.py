import io
import json
import sys

import pytest

from songrec_sql.errors import InputError
from songrec_sql.inputs import read_ids, stage_mismatches

PLAYS = [("Owls", "Hoot"), ("Zoë", 'It\'s, "So"'), ("Owls", "Hoot")]
EXPORTS = {
    "Last.fm": "uts,utc_time,artist,artist_mbid,album,album_mbid,track,track_mbid\r\n"
    '1,"01 Jan 2024, 10:00",Owls,,Night,,Hoot,\r\n'
    '2,"01 Jan 2024, 10:05",Zoë,,,,"It\'s, ""So""",\r\n'
    '3,"01 Jan 2024, 10:09",Owls,,Live,,Hoot,\r\n',
    "Last.fm with no header": "Owls,Night,Hoot,01 Jan 2024 10:00\n"
    'Zoë,,"It\'s, ""So""",01 Jan 2024 10:05\nOwls,Live,Hoot,01 Jan 2024 10:09\n',
    "counted": 'Title\tArtist\tPlays\nHoot\tOwls\t2\nIt\'s, "So"\tZoë\t1\nNever\tOwls\t0\n',
    "Spotify": json.dumps(
        [{"artistName": a, "trackName": t, "msPlayed": 90_000} for a, t in PLAYS], indent=2
    ),
    "Spotify extended, joined": "".join(
        json.dumps([{"master_metadata_album_artist_name": a, "master_metadata_track_name": t}])
        for a, t in PLAYS
    ),
    "ListenBrainz": "\ufeff"
    + "\n".join(
        json.dumps({"listened_at": 1, "track_metadata": {"artist_name": a, "track_name": t}})
        for a, t in PLAYS
    ),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_each_export_gives_the_same_entries(history, write, export):
    assert history(write(EXPORTS[export])) == [("Owls", "Hoot", None, 2), (*PLAYS[1], None, 1)]


def test_plain_lines_stay_whole(history, write):
    content = "Artist - Title\r\n\r\nA, B - C - D\r\n{x} - 晴天\r\n A, B - C - D \r\n"
    assert history(write(content.encode("gbk")), encoding="gbk") == [
        (None, None, "A, B - C - D", 2),
        (None, None, "Artist - Title", 1),
        (None, None, "{x} - 晴天", 1),
    ]


def test_podcasts_are_left_out_and_reported(history, write, caplog):
    records = [
        {"master_metadata_album_artist_name": "Owls", "master_metadata_track_name": "Hoot"},
        {"podcastName": "Talk", "episodeName": "One"},
        {"master_metadata_album_artist_name": None, "master_metadata_track_name": None},
    ]
    assert history(write(json.dumps(records))) == [("Owls", "Hoot", None, 1)]
    assert "2 with no song" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "names no songs"),
        ('[{"playlist": 1}]', "The columns are 1 'playlist'"),
        ('{"artist": "a", "title": "b"}\n{"artist": ', "line 2: .*JSON"),
        ("artist,track\na,b\nc\n", "line 3: expected 2 columns"),
        (b"a - b\n\xe9 - c\n", "line 2: not utf-8 text"),
    ],
)
def test_a_history_that_cannot_be_read(history, write, content, message):
    with pytest.raises(InputError, match=message):
        history(write(content))


def test_ids_one_to_a_line(write, monkeypatch):
    content = '\ufeff007\r\n\r\n a "b", c \r\nx\x1cy\r\n007'
    expected = ["007", 'a "b", c', "x\x1cy", "007"]
    assert read_ids(write(content), "utf-8") == expected
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode("utf-16-le"))))
    assert read_ids("-", "utf-16") == expected


def test_mismatches(connection, write):
    stage_mismatches(connection, None)
    assert connection.execute("FROM staged_mismatches").fetchall() == []
    stage_mismatches(connection, write(b"ERROR: <S1 T1> \xe9  -  <a b>  !=  c  -  d\r\n\r\n" * 2))
    assert connection.execute("FROM staged_mismatches").fetchall() == [("S1", "T1")]
    with pytest.raises(InputError, match="line 2: expected 'ERROR: <song_id track_id>'"):
        stage_mismatches(connection, write("ERROR: <S1 T1> a\nu1\tS1\t1\n"))
