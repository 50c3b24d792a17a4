"""Runs a command in a child process that is killed, or runs out of disk, at a chosen point."""

import multiprocessing
import os
import resource
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from songrec_sql import store
from songrec_sql.cli import main
from tests.interfaces import PATIENCE
from tests.sizes import small_blocks

# Children fork from a process that has done the slow imports, and has no DuckDB threads.
CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["tests.preloaded", __name__, "songrec_sql.store.adding"])


def start(arguments, scratch, *mishap):
    """Starts songrec, after calling `mishap`: a function of this module and its arguments."""
    process = CONTEXT.Process(target=_run, args=(list(map(str, arguments)), scratch, mishap))
    process.start()
    return process


def finish(process, scratch):
    """The exit code, and what went to stderr."""
    process.join(PATIENCE)
    process.kill()
    return process.exitcode, (scratch / f"stderr-{process.pid}").read_text()


def suffer(arguments, scratch, *mishap):
    return finish(start(arguments, scratch, *mishap), scratch)


def _run(arguments, scratch, mishap):
    tempfile.tempdir = str(scratch)
    with (scratch / f"stderr-{os.getpid()}").open("w", buffering=1) as sys.stderr:
        if mishap:
            _kept = mishap[0](*mishap[1:])
        main(arguments)


def _between_steps(check):
    """Calls `check` before each line of the code that handles the store."""
    folder = str(Path(store.__file__).parent)

    def on_line(*_):
        check()
        return on_line

    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename.startswith(folder) else None)


def _look_at(folder):
    """This runs before each line, and pathlib would take most of a test's time."""
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        return {
            entry.name: (entry.stat().st_mtime_ns, entry.is_dir() and _look_at(entry.path))
            for entry in entries
        }


def copied_at_each_change(folder, copies):
    """Keeps in `copies` each state of the folder that a kill between two steps would leave."""
    seen = [_look_at(folder)]

    def check():
        if (now := _look_at(folder)) != seen[-1]:
            seen.append(now)
            shutil.copytree(folder, copies / str(len(seen)))

    _between_steps(check)


def killed_before_replacing(path):
    """Dies by SIGKILL just before another file gets this name."""

    def on_event(event, arguments):
        if event == "os.rename" and Path(arguments[1]) == path:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(on_event)


def signalled_midway(folder, parts, number):
    """Works in small blocks, and gets a signal once this many parts are in the folder."""
    blocks = small_blocks()
    blocks.__enter__()

    def written():
        return [path for path in folder.rglob("*") if path.suffix == ".arrow"]

    def on_call(frame, *_):
        if frame.f_code.co_name == "advance" and len(written()) >= parts:
            sys.settrace(None)
            os.kill(os.getpid(), number)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.settrace(on_call)
    return blocks


def interrupted_once_replaced(path):
    """Gets Ctrl-C as soon as another file has this name."""
    before = path.stat().st_ino

    def check():
        if path.stat().st_ino != before:
            raise KeyboardInterrupt

    _between_steps(check)


def killed_with_a_file_in(folder, pattern):
    def on_call(frame, *_):
        if "songrec_sql" in frame.f_code.co_filename and any(map(is_full, folder.glob(pattern))):
            os.kill(os.getpid(), signal.SIGKILL)

    def is_full(path):
        return path.is_file() and path.stat().st_size

    sys.settrace(on_call)


def disk_full_at(size, fatal):
    """No file grows past `size`. If `fatal`, the process dies in the middle of that write."""
    sys.dont_write_bytecode = True  # Python would keep a cut file, and fail on it later.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fatal else signal.SIG_IGN)
