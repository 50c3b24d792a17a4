import subprocess
import sys

import duckdb
import pytest

from songrec_sql.output import Destination, write

PROGRAM = """
import sys, duckdb
from pathlib import Path
from songrec_sql.output import Destination, write
query, format, *path = sys.argv[1:]
destination = Destination.choose(Path(path[0]) if path else None, format, [])
write(duckdb.connect(), query, destination, Path.cwd)
print(*sys.modules, file=sys.stderr)
"""


@pytest.fixture(scope="session")
def instance():
    with duckdb.connect() as instance:
        yield instance


@pytest.fixture
def connection(instance):
    """An empty database, which is far quicker to attach than DuckDB is to start."""
    with instance.cursor() as connection:
        yield connection.execute("ATTACH ':memory:' AS empty_db; USE empty_db")
    instance.execute("DETACH empty_db; RESET threads; RESET preserve_insertion_order")


@pytest.fixture
def printed(connection, capsysbinary, tmp_path):
    """The text that a query puts on standard output."""

    def run(query, format="table"):
        write(connection, query, Destination(None, format), lambda: tmp_path)
        return capsysbinary.readouterr().out.decode()

    return run


@pytest.fixture
def saved(connection, tmp_path):
    """The file that a query is written to."""

    def run(query, format, name=None):
        path = tmp_path / (name or f"result.{format}")
        write(connection, query, Destination.choose(path, format, []), lambda: tmp_path)
        return path

    return run


@pytest.fixture
def started(tmp_path):
    """A process that writes a query and then lists its modules on standard error."""

    def start(*arguments, stdout=subprocess.PIPE):
        command = [sys.executable, "-c", PROGRAM, *arguments]
        return subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, cwd=tmp_path)

    return start
