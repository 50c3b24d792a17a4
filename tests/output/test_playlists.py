import json
import random
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from songrec_sql.db.expressions import literal
from songrec_sql.errors import OptionError
from songrec_sql.output import PLAYLIST_NEEDS
from songrec_sql.output.playlists import m3u8
from songrec_sql.output.playlists.locations import rooted, uri
from songrec_sql.output.playlists.tracks import Track

XSPF = "{http://xspf.org/ns/0/}"
MBID = "8f3471b5-7e6a-48da-86a9-c1c07a0f47ae"
SONGS = f"""
    FROM (VALUES
        ('Album', 'S 1/é', '<R&B> ]]>' || chr(19), '鄧麗君', 'Undo', '/a b.mp3', 200.6, '{MBID}'),
        (NULL, 'S2', NULL, NULL, NULL, NULL, NULL, 'no id'),
        ('', NULL, '', 'Ann', NULL, 'b.mp3', NULL, NULL)
    ) AS songs(release, song_id, title, artist, why, "Location", duration, musicbrainz_id)
"""
IDENTIFIERS = [f"https://musicbrainz.org/recording/{MBID}", "urn:songrec:song:S%201%2F%C3%A9"]


def test_xspf(saved):
    playlist = ElementTree.parse(saved(SONGS, "xspf")).getroot()
    assert (playlist.tag, playlist.attrib) == (f"{XSPF}playlist", {"version": "1"})
    tracks = playlist.findall(f"{XSPF}trackList/{XSPF}track")
    assert [[(e.tag.removeprefix(XSPF), e.text) for e in track] for track in tracks] == [
        [
            ("location", "file:///a%20b.mp3"),
            *(("identifier", identifier) for identifier in IDENTIFIERS),
            ("title", "<R&B> ]]>"),
            ("creator", "鄧麗君"),
            ("annotation", "Undo"),
            ("album", "Album"),
            ("duration", "200600"),
        ],
        [("identifier", "urn:songrec:song:S2"), ("title", "S2")],
        [("location", "b.mp3"), ("creator", "Ann")],
    ]


def test_jspf(printed):
    assert json.loads(printed(SONGS, "jspf"))["playlist"]["track"] == [
        {
            "location": ["file:///a%20b.mp3"],
            "identifier": IDENTIFIERS,
            "title": "<R&B> ]]>\x13",
            "creator": "鄧麗君",
            "annotation": "Undo",
            "album": "Album",
            "duration": 200600,
        },
        {"identifier": ["urn:songrec:song:S2"], "title": "S2"},
        {"location": ["b.mp3"], "creator": "Ann"},
    ]


def test_m3u8(printed, caplog):
    expected = "#EXTM3U\n#EXTINF:201,鄧麗君 - <R&B> ]]>\n/a b.mp3\n#EXTINF:-1,\nb.mp3\n"
    assert printed(SONGS, "m3u8") == expected
    assert 'no location, or are marked missing (1), such as "S2"' in caplog.text


def test_empty_playlists_are_well_formed(printed):
    assert printed(f"{SONGS} LIMIT 0", "m3u8") == "#EXTM3U\n"
    assert json.loads(printed(f"{SONGS} LIMIT 0", "jspf"))["playlist"]["track"] == []
    assert not len(ElementTree.fromstring(printed(f"{SONGS} LIMIT 0", "xspf"))[1])


@pytest.mark.parametrize("format", PLAYLIST_NEEDS)
def test_an_error_names_the_columns_needed(saved, tmp_path, format):
    with pytest.raises(OptionError, match=r'song_id.*location.*"path"'):
        saved("SELECT 1 AS path", format)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("duration", "seconds"),
    [
        ("INTERVAL 3 MINUTE", 180), ("'12.4'", 12), ("0.2", 1), ("0", -1), ("-5", -1),
        ("'nan'::DOUBLE", -1), ("1e308", -1), ("'1 tvg-id=x'", -1), ("[1]", -1),
    ],
)  # fmt: skip
def test_a_duration_is_a_number_or_unknown(printed, duration, seconds):
    text = printed(f"SELECT 'a' AS location, {duration} AS duration", "m3u8")
    assert text == f"#EXTM3U\n#EXTINF:{seconds},\na\n"


@pytest.mark.parametrize(
    ("prefix", "location", "as_uri", "in_m3u8"),
    [
        (None, "é/a #1%.mp3", "%C3%A9/a%20%231%25.mp3", "é/a #1%.mp3"),
        (None, "#1.mp3", "%231.mp3", "./#1.mp3"),
        (None, "-v.mp3", "-v.mp3", "./-v.mp3"),
        (None, " a.mp3", "%20a.mp3", "./ a.mp3"),
        (None, "Live:1.mp3", "Live%3A1.mp3", "./Live:1.mp3"),
        (None, "a\n#b", "a%0A%23b", None),
        ("../Music/", "a b", "../Music/a%20b", "../Music/a b"),
        ("/", "a b", "file:///a%20b", "/a b"),
        ("/m", "a #1?%41", "file:///m/a%20%231%3F%2541", None),
        ("/m", "a ", "file:///m/a%20", None),
        ("/m", "/other/a", "file:///other/a", "/other/a"),
        ("/m", "C:\\a", "file:///C:/a", "C:\\a"),
        ("D:", "a/b", "file:///D:/a/b", "D:\\a\\b"),
        ("D:/My Music/", "a\\é", "file:///D:/My%20Music/a/%C3%A9", "D:\\My Music\\a\\é"),
        ("\\\\nas\\music\\", "a/b c", "file://nas/music/a/b%20c", "\\\\nas\\music\\a\\b c"),
        ("\\\\?\\UNC\\nas\\m", "a", "file://nas/m/a", None),
        ("\\\\?\\C:\\m", "a", "file:///C:/m/a", None),
        ("https://h/my music", "a #1?%41", "https://h/my%20music/a%20%231%3F%2541", None),
        ("file:///", "a b", "file:///a%20b", None),
        ("/m", "ftp://[::1]/%20[b]?q=1%&r#t#u", "ftp://[::1]/%20%5Bb%5D?q=1%25&r#t%23u", None),
        ("/m", "spotify:track:4uLU6h", "spotify:track:4uLU6h", None),
    ],
)  # fmt: skip
def test_locations(prefix, location, as_uri, in_m3u8):
    location = rooted(location, prefix)
    assert uri(location) == as_uri
    assert "".join(m3u8.lines([Track(location=location)])).split("\n")[2] == (in_m3u8 or as_uri)


def test_no_text_adds_a_line_or_a_directive(printed):
    pieces = [
        *"\n\r\v\f\x1c\x1e\x85\u2028\u2029\0\t\x1b\ufeff\xa0 #-,%?:\"é<&", "a", "#EXTVLCOPT:",
        "#EXT-X-VERSION:", 'tvg-logo="x"', "x" * 300,
    ]  # fmt: skip
    rng = random.Random(1)
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(300)]
    paths = [root + text for text in texts for root in ("", "/", "C:\\", "http://h/")]
    query = f"SELECT p AS location, p AS title, p AS artist FROM unnest({literal(paths)}) t(p)"
    _, *lines = (text := printed(query, "m3u8")).splitlines()
    assert text.count("#EXT") == 1 + len(paths)
    for path, label, entry in zip(paths, lines[::2], lines[1::2], strict=True):
        assert label.startswith("#EXTINF:-1,") and '="' not in label and len(label) < 300
        assert entry == entry.strip() and entry[0] not in "#-\ufeff"
        assert entry.removeprefix("./") in (path, uri(path)) or path.startswith("http")
    tracks = ElementTree.fromstring(printed(query, "xspf")).findall(".//{*}location")
    for path, track in zip(paths, tracks, strict=True):
        assert re.fullmatch(r"([\w.~:/?#@!$&'()*+,;=-]|%[\da-fA-F]{2})+", track.text, re.ASCII)
        if path[0] == "/":
            assert unquote(track.text) == f"file://{path}" and "#" not in track.text
        elif not path.startswith(("C:", "http")):
            assert unquote(track.text) == path
