"""The commands on the manual's task pages run, and do what the page promises."""

import re
import shutil
import sqlite3
import wave
from contextlib import closing

import pytest

from tests.test_docs import ROOT, blocks, run

NAVIDROME = """
    CREATE TABLE media_file (id, title, artist, album, year, duration, path, missing);
    CREATE TABLE annotation (user_id, item_id, item_type, play_count);
"""
SCROBBLES = """
    CREATE TABLE scrobbles AS
    SELECT item_id AS media_file_id, user_id, 1700000000 + 200 * rowid AS submission_time
    FROM annotation;
"""


def commands(page):
    script = "".join(blocks("sh", (ROOT / "docs" / page).read_text()))
    assert 1 <= len(script.replace("\\\n", "").splitlines()) <= 3
    return script


@pytest.mark.parametrize("scrobbles", ["", SCROBBLES], ids=["totals", "scrobbles"])
def test_navidrome_to_a_radio_of_its_own_files(tmp_path, scrobbles):
    with closing(sqlite3.connect(tmp_path / "navidrome.db")) as database:
        database.executescript(NAVIDROME)
        for song in range(33):
            artist, title = (f"Band {song % 7}", f"Sóng {song}") if song else ("Owls", "Yellow")
            path, is_missing = tmp_path / "Music" / artist / f"{title}.wav", song % 3 == 1
            row = [f"id{song}", title, artist, 200.5, f"{artist}/{path.name}", is_missing]
            database.execute("INSERT INTO media_file VALUES (?, ?, ?, 'LP', 1999, ?, ?, ?)", row)
            plays = [(f"u{user}", f"id{song}") for user in range(1 + song % 4)]
            database.executemany("INSERT INTO annotation VALUES (?, ?, 'media_file', 2)", plays)
            if not is_missing:
                path.parent.mkdir(parents=True, exist_ok=True)
                with wave.open(str(path), "wb") as audio:
                    audio.setparams((1, 2, 8000, 0, "NONE", ""))
                    audio.writeframes(bytes(200))
        database.executescript(scrobbles)
    player = "mpv --no-config --ao=null" if shutil.which("mpv") else ":"
    said = run(commands("navidrome.md").replace("mpv", player), tmp_path)
    text = (tmp_path / "radio.m3u8").read_text()
    tracks = re.findall(r"#EXTINF:200,(.*) - (.*)\n(.*)\n", text)
    assert len(set(tracks)) == 20
    files = {str(path) for path in (tmp_path / "Music").rglob("*.wav")}
    for artist, title, path in tracks:
        assert path in files and path.endswith(f"/{artist}/{title}.wav")
    assert "Left out" not in said
    assert said.count("Playing: ") == (0 if player == ":" else 20)
