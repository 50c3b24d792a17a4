"""The examples of docs/service.md run, with the app serving throughout."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.interfaces import PATIENCE
from tests.test_docs import ROOT, blocks, run

PAGE = (ROOT / "docs/service.md").read_text()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="No fork")
def test_the_service_follows_each_job(hand_store, copy_of):
    folder = copy_of(hand_store).parent
    for name, code in zip(("app.py", "serve.py"), blocks("python", PAGE), strict=True):
        (folder / name).write_text(code)
    (folder / "plays.csv").write_text("user_id,song_id,played_at\ngus,a,2024-01-01 10:00:00\n")
    add, index, backup, forget, restore = blocks("sh", PAGE)

    def knows(user):
        with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
            connection.request("GET", f"/?user={user}")
            answer = json.load(connection.getresponse())
        assert answer["songs"]
        return answer["personal"]

    with subprocess.Popen(
        [sys.executable, "serve.py", "0"],
        cwd=folder, stdout=subprocess.PIPE, start_new_session=True,
    ) as server:  # fmt: skip
        try:
            port = int(server.stdout.readline())
            assert (knows("ann"), knows("gus")) == (True, False)
            run(add + index + backup, folder)
            assert (knows("ann"), knows("gus")) == (True, True)
            run(forget + "songrec forget --user gus --db music.duckdb", folder)
            assert (knows("ann"), knows("gus")) == (False, False)
            run(restore, folder)
            assert (knows("ann"), knows("gus")) == (False, True)
        finally:
            os.killpg(server.pid, signal.SIGKILL)
