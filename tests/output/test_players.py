"""Real players open the playlists, and play every file once and in order."""

import os
import re
import shutil
import tempfile
import wave
from pathlib import Path

import pytest

from songrec_sql.db.expressions import literal
from songrec_sql.output import Destination, write
from tests.interfaces import run

NAMES = ["plain", "a b/é 晴天", "-dash", " space", "R&B, 'x' [y] +z", "Live:1", "&amp;"]
# In a relative path in M3U8, one player decodes what the other takes as written.
NAMES_FOR_A_PREFIX = ["#1", "100% %41?", "new\nline", "#EXT-X-VERSION:3", "end "]
TITLE = '#EXT-X-VERSION:3, tvg-id="x"\r\n#EXTVLCOPT:start-time=9\nunlisted.wav'
RATE = 8000


@pytest.fixture
def folder():
    """VLC refuses to run as root, so this is a folder that another user can read."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


def mpv(playlist):
    options = ["--no-config", "--ao=null", "--ao-null-untimed", "--load-scripts=no"]
    done = run("mpv", *options, playlist)
    assert done.returncode == 0, done.stdout
    return re.findall(r"Audio.*pcm_s16le 1ch (\d+) ?Hz", done.stdout)


def vlc(playlist):
    options = ["--ignore-config", "-Idummy", "-Adummy", "-vv", "--play-and-exit"]
    user = {"user": "nobody"} if os.geteuid() == 0 else {}
    offline = ["--no-auto-preparse", "--no-metadata-network-access"]
    done = run("vlc", *options, *offline, playlist, errors="replace", **user)
    return re.findall(r"wav demux.* freq: (\d+) Hz", done.stderr)


@pytest.mark.parametrize("has_prefix", [False, True])
@pytest.mark.parametrize(("player", "format"), [(mpv, "m3u8"), (vlc, "m3u8"), (vlc, "xspf")])
def test_a_player_plays_awkward_names(connection, folder, player, format, has_prefix):
    if not shutil.which(player.__name__):
        pytest.skip(f"{player.__name__} is not installed")
    names = NAMES + NAMES_FOR_A_PREFIX * (has_prefix or format == "xspf")
    paths = [name if name.endswith(" ") else f"{name}.wav" for name in names]
    music = folder / "my music" if has_prefix else folder
    for number, path in enumerate([*paths, "unlisted.wav"]):
        (music / path).parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(music / path), "wb") as audio:
            audio.setparams((1, 2, RATE + number, 0, "NONE", ""))  # The rate tells them apart.
            audio.writeframes(bytes(200))
    destination = Destination(folder / f"mix.{format}", format, str(music) if has_prefix else None)
    played = []
    for at in range(0, len(paths), 4):  # VLC waits ever longer between such short files.
        rows = f"SELECT unnest({literal(paths[at : at + 4])}) AS location, {literal(TITLE)} title"
        write(connection, rows, destination, lambda: folder)
        played += player(destination.path)
    assert played == [str(RATE + number) for number in range(len(paths))]
