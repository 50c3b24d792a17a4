"""How bytes become tables, whatever their columns mean."""

import errno
import gzip
import io
import json
import random
import tarfile
import zipfile
from pathlib import Path

import pytest
import zstandard

from songrec_sql.db.expressions import literal
from songrec_sql.errors import InputError
from songrec_sql.inputs import files, json_files
from songrec_sql.inputs.formats import EmptyTable, open_tables

NAMES = {"user", "song", "plays", "artist", "title", "release", "trackname", "albumname", "songid"}


@pytest.fixture
def tables(connection, scratch):
    return lambda source, **options: open_tables(connection, source, NAMES, options, scratch)


@pytest.fixture
def rows(connection):
    def rows(table):
        table.prepare(connection, thorough=True)
        columns = {f"c{at}": at for at in range(len(table.header or table.sample[0]))}
        scan = table.scan(connection, columns)
        query = f"SELECT * EXCLUDE (is_filler) FROM ({scan}) WHERE NOT is_filler"
        return connection.execute(query).fetchall()

    return rows


@pytest.fixture
def large_json(monkeypatch):
    monkeypatch.setattr(json_files, "BLOCK_BYTES", 200)


def test_bare_quotes_inside_a_quoted_value(tables, rows, write):
    [table] = tables(write('title,artist\n"A, B","Ida "Fizz" Marlow"\n"C","Ida "Fizz""\nD,E\n'))
    assert rows(table) == [("A, B", 'Ida "Fizz" Marlow'), ("C", 'Ida "Fizz"'), ("D", "E")]


NUMBERED = {"user_column": "1", "song_column": "2"}


@pytest.mark.parametrize(
    ("content", "options", "header", "first"),
    [
        ("1::A, B::4\n1::C, D::2\n", {}, None, ("1", "A, B", "4")),
        ("a,fe80::1\nb,fe80::2\n", NUMBERED, None, ("a", "fe80::1")),
        ("ann,Yellow\nu2,S2\nu3,S3\n", NUMBERED, None, ("ann", "Yellow")),
        ("Pearl Jam,Ten,Release,\nA,B,C,1 May\n", {}, None, ("Pearl Jam", "Ten", "Release")),
        ("Artist,Ten,Release,1 May 10:00\n", {}, None, ("Artist", "Ten", "Release", "1 May 10:00")),
        ("member_id,tune\nann,Yellow\n", {}, ["member_id", "tune"], ("ann", "Yellow")),
        ("fan,tune\nann,S1\nbob,S2\n", {}, ["fan", "tune"], ("ann", "S1")),
        ("fan,tune\nann,Yellow\n", {"header": True}, ["fan", "tune"], ("ann", "Yellow")),
        ("user,song\nann,Yellow\n", {"header": False}, None, ("user", "song")),
        ("a,b~c\nd,e~f\n", {"delimiter": "~"}, None, ("a,b", "c")),
        ("a;b\tc\n", {"delimiter": "semicolon"}, None, ("a", "b\tc")),
        ("Moss Radio - Kettle\nTin - Ferry 2\n", {}, None, ("Moss Radio - Kettle",)),
        ('"A", B - C\n', {"delimiter": "none"}, None, ('"A", B - C',)),
        ("#AUDIOSCROBBLER/1.1\n#TZ/UTC\nA\tB\t1\n", {}, None, ("A", "B", "1")),
    ],
)
def test_separator_and_header(tables, rows, write, content, options, header, first):
    [table] = tables(write(content), **options)
    assert (table.header, rows(table)[0][: len(first)]) == (header, first)


@pytest.mark.parametrize("line", ["u{},S1\n", '{{"user":"u{}","song":"S1"}}\n'])
def test_a_growing_log_gives_a_prefix_of_whole_lines(tables, rows, write, large_json, line):
    path = write("".join(map(line.format, range(50))))
    [table] = tables(path)
    assert not table.has_changed()
    with path.open("a") as log:
        log.write(line.format(50)[:-2])
    [later] = tables(path) if "," in line[:4] else [table]
    with path.open("a") as log:
        log.write("1\n")
    for opened in (table, later):
        assert opened.has_changed() == opened.in_place
        opened.make_exact()
        assert rows(opened) == [(f"u{n}", "S1") for n in range(50)]
        assert not opened.has_changed()


RECORD = '{"a":{"b":1.10},"c":[{"d":7.0},{"d":8}]}'


@pytest.mark.parametrize(
    "form",
    [
        "@\n@\n",
        "[@]\n[]\n[@]",
        "[[@],[@]]",
        '{"total":2,"scrobbles":[@,@]}',
        '{\n"payload":{"count":2,"listens":[\n@,\n@\n]}}',
        '[{"recenttracks":{"track":[@]}},{"recenttracks":{"track":@}}]',
    ],
)
def test_nested_and_wrapped_json(tables, rows, write, form):
    [table] = tables(write(form.replace("@", RECORD)))
    assert (table.header, table.sample) == (["a.b", "c.0.d"], [["1.10", "7"]] * 2)
    assert rows(table) == [("1.10", "7")] * 2


@pytest.mark.parametrize("is_array", [False, True])
@pytest.mark.parametrize(
    ("last", "expected", "in_place"),
    [
        ('{"song":1.5,"a":[{"b/c":"y"}]}', ("1.5", "y"), True),
        ('{"song":1.10}', ("1.10", None), False),
        ('{"song":"x","plays":3}', ("x", None, "3"), False),
    ],
)
def test_large_json(tables, rows, write, large_json, is_array, last, expected, in_place):
    lines = ['{"song":"s","a":[{"b/c":"x"}]}'] * 20 + [last]
    [table] = tables(write(f"[{','.join(lines)}]" if is_array else "\n".join(lines)))
    assert (rows(table)[-1], table.in_place) == (expected, in_place)


def tarred():
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.addfile(tarfile.TarInfo("a.csv"))
    return archive.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"user":"a"},', "cut short"),
        ("[" + '{"user":"a"},\n' * 50, "cut short"),
        ('[{"user":"a"}]\0\0', "ends in NUL"),
        ("u,s\n" * 300 + "u,s\0\0", "ends in NUL"),
        (tarred(), "tar archive"),
    ],
    ids=range(5),
)
def test_damage_is_refused_by_cause(tables, write, large_json, content, message):
    with pytest.raises(InputError, match=message):
        tables(write(content))


def zipped(members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return archive.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress, lambda b: zipped({"a": b})])
def test_a_file_that_swells_is_refused(tables, write, monkeypatch, pack):
    monkeypatch.setattr(files, "ANY_RATIO_BYTES", 1 << 20)
    with pytest.raises(InputError, match="limit of 250 times"):
        tables(write(pack(b"\n" * (2 << 20))))


def test_a_full_disk_is_named(tables, write, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files, "new_path", full)
    with pytest.raises(InputError, match=r"no room.*--temp-dir"):
        tables(write(gzip.compress(b"u,s\n")))


@pytest.mark.parametrize("as_zip", [False, True])
def test_an_export_is_a_table_for_each_data_file(tables, write, tmp_path, as_zip):
    members = {
        "b/2.jsonl.gz": gzip.compress(b'{"song":"x"}\n'),
        "a.csv": b"user,song\nu,s\n",
        "Read me.pdf": b"%PDF-1.4\n",
        "me.png": b"\x89PNG\r\n\x1a\n\0\0",
        ".DS_Store": b"x",
    }
    if as_zip:
        write(zipped(members), "export")
    else:
        (tmp_path / "export/b").mkdir(parents=True)
        for name, content in members.items():
            write(content, f"export/{name}")
    found = [(Path(table.name), table.is_member) for table in tables(tmp_path / "export")]
    assert found == [(tmp_path / "export" / name, True) for name in ("a.csv", "b/2.jsonl.gz")]


def test_an_unreadable_data_file_in_an_export_is_not_left_out(tables, write):
    with pytest.raises(InputError, match=r"b\.csv, line 1: not utf-8"):
        tables(write(zipped({"a.csv": b"u,s\n", "b.csv": b"u,\xe9\n"})))


def test_parquet_folders(connection, tables, rows, tmp_path):
    folder = tmp_path / "user=x" / "count=5" / "lake"
    folder.parent.mkdir(parents=True)
    query = "SELECT 's' AS song, 'a/b c' AS user"
    connection.execute(f"COPY ({query}) TO {literal(folder)} (FORMAT parquet, PARTITION_BY user)")
    [table] = tables(folder)
    assert table.header == ["song", "user"]
    assert rows(table) == table.sample == [("s", "a/b c")]
    (folder / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta Lake"):
        tables(folder)


@pytest.mark.parametrize("seed", range(4))
def test_fuzz_every_line_is_read_or_reported(tables, rows, write, seed):
    rng = random.Random(seed)
    for _ in range(25):
        mark = rng.choice([",", ";", "\t", "::", "<SEP>", None])
        pairs = [(f"u{n}", f"s{n}") for n in range(12)]
        lines = [mark.join(p) if mark else json.dumps({"user": p[0], "song": p[1]}) for p in pairs]
        at = rng.randrange(1, 12)
        noise = rng.choices([*'",;\t\\{}[]: é\0\r', "::", "<SEP>"], k=rng.randint(1, 4))
        cut = rng.randrange(len(lines[at]))
        lines[at] = lines[at][:cut] + "".join(noise) + lines[at][cut:]
        text = (f"user{mark}song\n" if mark else "") + rng.choice(["\n", "\r\n"]).join(lines)
        try:
            [table] = tables(write(text))
            read = [row[:2] for row in rows(table)]
        except InputError:
            assert "\0" in text
            continue
        assert not isinstance(table, EmptyTable)
        assert set(read) >= set(pairs) - {pairs[at]}, text
        assert len(read) + table.malformed.count >= len(pairs), text
