import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import xxhash
import zstandard

from songrec_sql.db.expressions import literal
from songrec_sql.errors import InputError, OptionError
from songrec_sql.inputs import ReadOptions, stage_listens
from songrec_sql.options.kinds import checked

TEXT = b"u1\tS1\t3\nu2\tS2\t1\n"
ROWS = [("u1", "S1", 3), ("u2", "S2", 1)]


def zipped(content, names=("train_triplets.txt", "__MACOSX/._train_triplets.txt")):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as members:
        for name in names:
            members.writestr(name, content)
    return archive.getvalue()


def two_zstd_frames(content):
    return zstandard.compress(content[:5]) + zstandard.compress(content[5:])


@pytest.fixture
def parquet(connection, tmp_path):
    def parquet(query, options=""):
        path = tmp_path / "listens.parquet"
        connection.execute(f"COPY ({query}) TO {literal(path)} (FORMAT parquet {options})")
        return path

    return parquet


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, two_zstd_frames, zipped]
)
def test_a_packed_file_is_read_whole_or_not_at_all(listens, write, pack):
    assert listens(write(pack(TEXT))) == ROWS
    with pytest.raises(InputError, match="cannot be unpacked"):
        listens(write(pack(TEXT)[:-4]), skip_bad_rows=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped(TEXT, ["META-INF/manifest.xml", "b.xml"]), "Save it as .xlsx or CSV"),
        (TEXT.decode().encode("utf-16-le"), "NUL bytes.*--encoding"),
        (b"PAR1\x15\x04 cut short", "cannot be read"),
        (b'{"user": \n', "not valid JSON Lines"),
    ],
)
def test_other_files_are_refused_by_cause(listens, write, content, message):
    with pytest.raises(InputError, match=message):
        listens(write(content))


def test_a_missing_file_and_a_folder_with_no_parquet(listens, tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: no such file"):
        listens(tmp_path / "absent.txt")
    with pytest.raises(InputError, match="holds no text, JSON or"):
        listens(tmp_path)


@pytest.mark.parametrize(
    "name", ["a*.txt", "a[1].txt", 'it\'s {a} "b".txt', "a\\*.txt", "a.gz", "a\udce9.txt"]
)
def test_a_path_is_just_text(listens, write, name):
    write("other\tS9\t1\n", "a1.txt")
    assert listens(write(TEXT, name)) == ROWS


def test_several_sources_of_different_kinds(listens, write, caplog):
    sources = [write(TEXT), write(""), write("song,user\nS1,u1\n"), write("user,song\n")]
    assert listens(*sources) == [("u1", "S1", 1), *ROWS]
    assert caplog.messages == [f"{sources[1]}: is empty"]


def test_standard_input_and_pipes(connection, scratch, write, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT))))
    reader, writer = os.pipe()
    os.write(writer, TEXT)
    os.close(writer)
    sources = ["-", f"/dev/fd/{reader}", write(TEXT)]
    with stage_listens(connection, sources, checked(ReadOptions, {}), scratch) as staged:
        for _ in range(2):
            rows = staged.scan(lambda: connection.execute("FROM staged_listens").fetchall())
            assert sorted(row[:3] for row in rows) == sorted(ROWS * 3)
        assert staged.names[0] == "standard input"
        assert [table.digest() for table in staged.tables] == [xxhash.xxh3_128_hexdigest(TEXT)] * 3
    os.close(reader)


def test_standard_input_is_read_once(listens):
    with pytest.raises(OptionError, match="only once"):
        listens("-", "-")


def test_parquet_ids_of_any_type_become_text(listens, parquet):
    path = parquet("SELECT 7::DOUBLE AS userID, 12 AS item_id, 2.0 AS weight, [1] AS other")
    assert listens(path) == [("7", "12", 2)]
    with pytest.raises(InputError, match="'other' holds lists"):
        listens(path, song_column="other")


def test_a_partitioned_parquet_folder(listens, parquet):
    query = "FROM (VALUES ('007', 'S1', 3), ('8', 'S2', 1)) AS rows (user_id, song_id, plays)"
    assert listens(parquet(query, ", PARTITION_BY user_id")) == [("007", "S1", 3), ("8", "S2", 1)]


def test_a_bad_parquet_row_is_numbered(listens, parquet):
    query = "SELECT n AS user_id, 's' AS song, if(n = 200000, -1, 1) AS plays"
    with pytest.raises(InputError, match="row 200001: the play count '-1' is negative"):
        listens(parquet(query + " FROM range(250000) AS numbers (n) ORDER BY n"))


@pytest.mark.parametrize(
    "form", ["%s\n\n%s\n", "\ufeff%s\r\n%s", "%s\r%s\r", "[\n %s,\n %s\n]"], ids=repr
)
def test_json_keeps_long_numbers_and_leading_zeros(listens, write, form):
    first = '{"user": 12345678901234567890123, "song": "007", "plays": 2.0}'
    second = '{"plays": "1", "song": "2020-01-01", "user": "null", "tags": []}'
    assert listens(write(form % (first, second))) == [
        ("12345678901234567890123", "007", 2),
        ("null", "2020-01-01", 1),
    ]


def test_a_broken_json_line_is_refused_or_skipped(listens, write):
    path = write('{"user":"a","song":"x"}\n\n{"user":"b","so\n{"user":"c","song":"y"}\n')
    with pytest.raises(InputError, match=r"line 3: .*cannot be parsed"):
        listens(path)
    assert listens(path, skip_bad_rows=True) == [("a", "x", 1), ("c", "y", 1)]


@pytest.mark.parametrize(
    "ids",
    [
        [7, 8],
        [7.0, 8.0],
        ["7", "8"],
        [7.0, "8"],
        [b"7", b"8"],
        np.array([7, 8], dtype="float32"),
        pd.array([7, 8], dtype="Int64"),
        pd.array([7, 8], dtype="Float64"),
        pd.arrays.SparseArray([7, 8]),
        pd.Categorical([7.0, 8.0]),
        pd.Categorical(["7", "8"], categories=["9", "8", "7"]),
    ],
    ids=lambda ids: str(pd.Series(ids).dtype),
)
def test_frame_ids_of_any_type_become_text(listens, ids):
    frame = pd.DataFrame({"user": ids, "song": ids, "plays": [2.0, 1.0]}, index=[5, 5])
    assert listens(frame) == [("7", "7", 2), ("8", "8", 1)]


def test_any_frame_column_can_be_the_song(listens, connection):
    frame = pd.DataFrame({"who": ["a", "b"], "title": ['It\'s "A"\nB', "晴天"], 3: [4, 5]})
    before = frame.copy()
    read = listens(frame.set_index("who"), user_column="who", song_column="title", plays_column=3)
    assert read == [("a", 'It\'s "A"\nB', 4), ("b", "晴天", 5)]
    assert frame.equals(before)
    assert connection.execute("SHOW TABLES").fetchall() == [("staged_listens",)]
    with pytest.raises(InputError, match="user="):
        listens(frame)


@pytest.mark.parametrize("missing", [[1.0, None], ["1", None], pd.array([1, None], dtype="Int64")])
def test_a_missing_frame_value_is_a_bad_row(listens, missing):
    frame = pd.DataFrame({"user": missing, "song": ["x", "y"]})
    with pytest.raises(InputError, match="DataFrame, row 2: the user id is empty"):
        listens(frame)
    assert listens(frame, skip_bad_rows=True) == [("1", "x", 1)]


def test_a_frame_whose_text_starts_late_and_an_empty_frame(listens):
    frame = pd.DataFrame({"user": [*range(5000), "007"], "song": "x"})
    assert ("007", "x", 1) in listens(frame)
    assert listens(frame[:0]) == []


def test_a_reversed_frame_is_read(listens):
    frame = pd.DataFrame({"user": [1, 2], "song": ["x", "y"], "plays": [3, 4]})
    assert listens(frame[::-1]) == [("1", "x", 3), ("2", "y", 4)]


def test_reading_a_file_does_not_import_pandas(write, tmp_path):
    script = """if True:
        import pathlib, sys, duckdb
        from songrec_sql.inputs import ReadOptions, stage_listens
        from songrec_sql.options.kinds import checked
        assert not {"pandas", "numpy"} & set(sys.modules)
        with stage_listens(duckdb.connect(), sys.argv[1:], checked(ReadOptions, {}), pathlib.Path):
            print("pandas" in sys.modules)
    """
    run = subprocess.run([sys.executable, "-c", script, write(TEXT)], capture_output=True)
    assert run.stdout == b"False\n", run.stderr
