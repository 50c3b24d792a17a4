"""What only a real process shows: pipes, terminals, signals and what it leaves behind."""

import os
import pty
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.interfaces import PATIENCE, SONGREC, run, songrec_rows
from tests.worlds import BY_HAND

PIPE = subprocess.PIPE
ENDLESS = "SELECT max(hash(range)) FROM range(1e15::BIGINT)"


@contextmanager
def started(*arguments, **streams):
    def hear_ctrl_c():  # A job in the background inherits a deaf ear.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [*SONGREC, *map(str, arguments)]
    with subprocess.Popen(command, preexec_fn=hear_ctrl_c, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def test_direct_mode_leaves_nothing_behind(tmp_path):
    triplets, metadata = BY_HAND.write(tmp_path)
    env = os.environ | {"TMPDIR": str(tmp_path), "HOME": str(tmp_path)}
    result = run(
        *SONGREC, "recommend", "--user", "ann", "--triplets", triplets.name, "--metadata",
        metadata.name, cwd=tmp_path, env=env,
    )  # fmt: skip
    assert "Gamma" in result.stdout
    assert "plays.csv: read as comma-separated" in result.stderr
    assert set(tmp_path.iterdir()) == {triplets, metadata}


@pytest.mark.parametrize(("format", "rows"), [("csv", 1_000_000), ("table", 1)])
def test_a_closed_pipe_ends_quietly(hand_store, format, rows):
    arguments = ["sql", f"FROM range({rows})", "--format", format, "--db", hand_store]
    with started(*arguments, stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait(PATIENCE)) == (b"", 0)


def test_ctrl_c_stops_a_query(hand_store, tmp_path):
    sign, scratch = tmp_path / "started.csv", tmp_path / "scratch"
    scratch.mkdir()
    arguments = ["sql", f"COPY (SELECT 1) TO '{sign}'; {ENDLESS}", "--temp-dir", scratch]
    with started(*arguments, "--db", hand_store, stdout=PIPE, stderr=PIPE) as process:
        while not (sign.exists() and sign.stat().st_size) and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=PATIENCE) == (b"", b"Interrupted.\n")
    # Interrupted inside an import, `python -m` ends by the signal itself: 130 to a shell as well.
    assert process.returncode in (130, -signal.SIGINT)
    assert list(scratch.iterdir()) == []


def test_ctrl_c_stops_a_query_in_python_and_the_recommender_goes_on(hand_store):
    program = f"""if True:
        import os, signal, sys, threading, pandas
        from songrec_sql import Recommender
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with Recommender.open(sys.argv[1]) as recommender:
            threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                recommender.sql({ENDLESS!r})
            except KeyboardInterrupt:
                print(recommender.recommend("ann").title[0])
    """
    assert run(sys.executable, "-c", program, hand_store).stdout == "Gamma\n"


def test_a_terminal_sees_the_progress_of_long_work(hand_store, tmp_path):
    screen, terminal = pty.openpty()
    streams = {"stdout": PIPE, "stderr": terminal, "env": os.environ | {"TERM": "xterm"}}
    with started(
        "sql", ENDLESS, "-o", tmp_path / "out.csv", "--db", hand_store, **streams
    ) as process:
        os.close(terminal)
        shown = b""
        while b"Running the query" not in shown and select.select([screen], [], [], 30)[0]:
            shown += os.read(screen, 4096)
        assert b"Running the query" in shown
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=PATIENCE)[0] == b""
        # Interrupted within an import, Python ends by the signal itself, which a shell calls 130.
        assert process.returncode in (130, -signal.SIGINT)
    os.close(screen)


def test_the_shell_writes_only_when_asked(hand_store, copy_of):
    store, script = copy_of(hand_store), "CREATE TABLE mine AS FROM recommend('ann', n := 1);"
    refused = run(*SONGREC, "shell", "--db", store, input=script)
    assert (refused.returncode, "read-only" in refused.stderr) == (1, True)
    for statement, is_published in (("SELECT 1;", False), (script, True)):
        before = store.stat().st_ino
        assert run(*SONGREC, "shell", "--write", "--db", store, input=statement).returncode == 0
        assert (store.stat().st_ino != before) == is_published
    assert songrec_rows("sql", "SELECT title FROM mine", "--db", store) == [{"title": "Gamma"}]
