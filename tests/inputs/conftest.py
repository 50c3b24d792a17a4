import itertools
from contextlib import closing

import pytest

from songrec_sql.db.engine import Engine
from songrec_sql.inputs import (
    ReadOptions,
    open_metadata,
    stage_history,
    stage_listens,
    stage_titles,
)
from songrec_sql.options.kinds import checked


@pytest.fixture(scope="session")
def shared_engine():
    with closing(Engine({})) as engine:
        yield engine


@pytest.fixture
def connection(shared_engine):
    """Set up as for a load, so a scan gives its rows in the order of the file.

    Readers make only temporary objects, which end with the cursor.
    """
    with closing(shared_engine.cursor()) as cursor:
        yield cursor.connection
    shared_engine.rows("RESET GLOBAL TimeZone")
    assert shared_engine.rows("SHOW DATABASES") == [("memory",)]


@pytest.fixture
def scratch(tmp_path):
    def folder():
        (tmp_path / "scratch").mkdir(exist_ok=True)
        return tmp_path / "scratch"

    return folder


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes exactly as given."""
    numbers = itertools.count(1)

    def write(content, name=None):
        path = tmp_path / (name or f"file{next(numbers)}.txt")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def listens(connection, scratch):
    def listens(*sources, select="user_id, song_id, play_count", **options):
        with stage_listens(connection, sources, checked(ReadOptions, options), scratch) as staged:
            # Into a table, as the product reads: a streamed error may come as an interrupt.
            query = f"CREATE OR REPLACE TEMP TABLE read AS SELECT {select} FROM staged_listens"
            staged.scan(lambda: connection.execute(query))
        rows = connection.execute("FROM read").fetchall()
        connection.execute("DROP TABLE read")
        return sorted(rows)

    return listens


@pytest.fixture
def tracks(connection, scratch):
    def tracks(*metadata, listens=(), **options):
        options = checked(ReadOptions, options)
        with stage_listens(connection, listens, options, scratch) as staged:
            stage_metadata = open_metadata(connection, metadata, staged, options, scratch)
            staged.scan(lambda: stage_titles(connection, staged))
            stage_metadata()
        names = "song_id, track_id, title, artist, release, year, source_number, from_listens"
        return connection.execute(f"SELECT {names} FROM staged_tracks ORDER BY ALL").fetchall()

    return tracks


@pytest.fixture
def history(connection, scratch):
    def history(*sources, **options):
        stage_history(connection, sources, checked(ReadOptions, options), scratch)
        return connection.execute(
            "SELECT * EXCLUDE last_played FROM staged_history ORDER BY ALL"
        ).fetchall()

    return history
