"""The notice that a default list rests on one or two shared listeners."""

import os
import pty
import subprocess

import pytest

from songrec_sql import Recommender
from songrec_sql.cli import opening
from tests.interfaces import PATIENCE, SONGREC, songrec
from tests.worlds import World

NOTICE = "songrec tune --save"


@pytest.fixture
def on_a_terminal(monkeypatch):
    monkeypatch.setattr(opening, "_has_reader", lambda: True)


@pytest.mark.parametrize(("flags", "lines"), [([], 1), (["--quiet"], 0)])
def test_a_terminal_gets_one_line(hand_store, flags, lines):
    ours, theirs = pty.openpty()
    command = [*SONGREC, "recommend", "--user", "dee", "--db", hand_store, *flags]
    done = subprocess.run(command, stdout=theirs, stderr=subprocess.PIPE, timeout=PATIENCE)
    os.close(ours)
    os.close(theirs)
    assert (done.returncode, done.stderr.count(NOTICE.encode())) == (0, lines)


def test_the_rows_are_those_that_a_pipe_gets_in_silence(hand_store, request):
    question = ["recommend", "--song", "c", "--why", "--db", hand_store]
    piped = songrec(*question)
    request.getfixturevalue("on_a_terminal")
    read = songrec(*question)
    assert (piped.stderr, piped.stdout) == ("", read.stdout)
    assert "back 3 of the top 5" in read.stderr


@pytest.mark.parametrize("thin", [2, 3])
def test_three_songs_in_ten_are_enough(tmp_path, on_a_terminal, thin):
    rows = [(user, "seed", 1) for user in ("me", "x", "y", "z")]
    rows += [(user, f"s{song}", 1) for song in range(10) for user in "xyz"[song < thin :]]
    store = World(rows).load(tmp_path)
    assert (NOTICE in songrec("recommend", "--user", "me", "--db", store).stderr) == (thin == 3)


def test_a_file_or_a_chosen_model_gets_none(hand_store, copy_of, tmp_path, on_a_terminal):
    store = copy_of(hand_store)
    question = ["recommend", "--user", "dee", "--db", store]
    for flags in (["-o", tmp_path / "list.csv"], ["--measure", "jaccard"]):
        assert NOTICE not in songrec(*question, *flags).stderr
    with Recommender.open(store) as music:
        music.index(shrink=5, save=True)
    assert NOTICE not in songrec(*question).stderr
