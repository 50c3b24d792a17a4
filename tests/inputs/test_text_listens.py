import csv
import io
import logging
import random

import duckdb
import pytest

from songrec_sql.errors import InputError, OptionError
from songrec_sql.inputs import ReadOptions, delimited, stage_listens
from songrec_sql.options.kinds import checked

ROWS = [("u1", "S1", 3), ("u2", "S2", 1)]
LOG = [("u1", "S1", 1), ("u2", "S2", 1)]

AS_SAVED = {
    "tab": "u1\tS1\t3\nu2\tS2\t1\n",
    "no last newline": "u1,S1,3\nu2,S2,1",
    "semicolon and decimal comma": "u1;S1;3,0\nu2;S2;1,00\n",
    "space": "u1 S1 3\nu2 S2 1\n",
    "aligned": "user  song  plays\n  u1    S1      3\n  u2    S2      1\n",
    "comma and space": "user, song, plays\nu1, S1, 3\nu2, S2, 1\n",
    "SEP": "u1<SEP>S1<SEP>3\nu2<SEP>S2<SEP>1\n",
    "pipe": "u1|S1|3\nu2|S2|1\n",
    "BOM and CRLF": "\ufeffuser_id,song_id,listen_count\r\nu1,S1,3\r\nu2,S2,1\r\n",
    "BOM and no header": "\ufeffu1\tS1\t3\nu2\tS2\t1\n",
    "CR": "u1\tS1\t3\ru2\tS2\t1\r",
    "mixed endings": "user,song,plays\nu1,S1,3\r\r\nu2,S2,1\r",
    "blank rows": "\n\nu1,S1,3\n,,\n  \n\nu2,S2,1\n,,\n\x1a",
    "title": 'Plays by user and song\nExported, "today\n\nuser,song,plays\nu1,S1,3\nu2,S2,1\n',
    "quote left open in the header": 'user,song,plays,"note\nu1,S1,3,\nu2,S2,1,\n',
    "blank line of another ending": "\nuser,song,plays\r\nu1,S1,3\r\nu2,S2,1\r\n",
    "comments": "# made by a script\n" * 300 + "u1\tS1\t3\nu2\tS2\t1\n",
    "pandas index": ",user_id,song_id,plays\n0,u1,S1,3.0\n1,u2,S2,1.0\n",
    "pandas index and no header": "0,u1,S1,3\n1,u2,S2,1\n",
    "pandas default names": "0,1,2\nu1,S1,3\nu2,S2,1\n",
    "any order and case": "Weight\tartistID\tuserID\n3\tS1\tu1\n1\tS2\tu2\n",
    "ids win": "user,song,song_id,User ID,plays\na,x,S1,u1,3\nb,y,S2,u2,1\n",
    "quoted tabs": '"user"\t"song"\t"plays"\n"u1"\t"S1"\t3\n"u2"\t"S2"\t1\n',
    "trailing separators": "user,song,plays,,\nu1,S1,3,,\nu2,S2,1,,\n",
    "joined files": "user,song,plays\nu1,S1,3\n\ufeffuser,song,plays\nu2,S2,1\n",
    "zero count": "u1,S1,3\nu3,S3,0\nu2,S2,1\n",
    "line break in another column": 'user,song,plays,note\nu1,S1,3,"a\nb"\nu2,S2,1,\n',
}
LOGS = {
    "pairs": "u1\tS1\nu2\tS2\n",
    "Unix times": "u1<SEP>S1<SEP>1203083335\nu2<SEP>S2<SEP>984663773\n",
    "dates": "u1,S1,2020-01-31 10:00\nu2,S2,2020-02-01 11:00\n",
    "other columns": "user,item_id,rating\nu1,S1,5\nu2,S2,4\n",
    "spaces round the names": " user\t song\xa0\nu1\tS1\nu2\tS2\n",
    "joined files": "user,song\nu1,S1\nuser,song\nu2,S2\n",
}


@pytest.fixture
def large(monkeypatch):
    """Makes a file of some thousand lines count as large, so only its two ends are tried."""
    monkeypatch.setattr(delimited, "TRIAL_BYTES", 8192)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 4096)


def buried(line, at=9000):
    lines = [f"u{n},S{n},1\n" for n in range(12_000)]
    return "".join([*lines[: at - 1], line, *lines[at - 1 :]])


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_saved_reads_like_a_clean_one(listens, write, form):
    assert listens(write(AS_SAVED[form])) == ROWS


@pytest.mark.parametrize("form", LOGS)
def test_a_log_is_one_play_to_a_row(listens, write, form):
    assert listens(write(LOGS[form])) == LOG


@pytest.mark.parametrize("content", ["\ufeff", ",,\n", "|\n", "<SEP>\n", "# no rows\n"])
def test_a_file_with_no_values_is_empty(listens, write, caplog, content):
    assert listens(write(content)) == []
    assert "is empty" in caplog.text


def test_a_clean_file_is_read_in_place_and_described(listens, write, tmp_path, caplog):
    caplog.set_level(logging.INFO, "songrec_sql")
    path = write("song;user\r\nS1;u1\r\n")
    listens(path)
    assert not (tmp_path / "scratch").exists()
    assert caplog.messages == [
        f"{path}: read as semicolon-separated text with a header; "
        "user id from 'user', song id from 'song'; each row is one play"
    ]


def test_ids_stay_as_written(listens, write):
    odd = ["007", "1e5", "NA", "null", "12345678901234567890", "7.0", '"a', "b c ", "{x}", "#", "é"]
    rows = [(str(n), str(n), 1) for n in range(30_000)] + [(text, text, 2) for text in odd]
    assert listens(write("".join(f"{u}\t{s}\t{n}\n" for u, s, n in rows))) == sorted(rows)


def test_a_first_row_with_ids_like_column_names_is_data(listens, write):
    assert listens(write("user\tsong\t3\nu2\tS2\t1\n")) == [("u2", "S2", 1), ("user", "song", 3)]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("who,n,what\nu1,3,S1\nu2,1,S2\n", ("WHO", "what", "n"), ROWS),
        ("S1,x,u1,3\nS2,x,u2,1\n", ("3", "1", "4"), ROWS),
        ("S1,u1,3\nS2,u2,1\n", ("2", "1", None), ROWS),
        ("u1,S1,Intro\nu2,S2,Outro\n", ("1", "2", None), LOG),
        ("user,song_id,track_id\nu1,x,S1\nu2,y,S2\n", (None, "track_id", None), LOG),
    ],
)
def test_columns_are_chosen_by_name_or_number(listens, write, content, options, expected):
    user, song, plays = options
    read = listens(write(content), user_column=user, song_column=song, plays_column=plays)
    assert read == expected


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("user,song,track_id\nu,a,b\n", {}, "could be 'song' or 'track_id'.*--song-column"),
        ("user,song,plays,weight\nu,a,1,2\n", {}, "could be 'plays' or 'weight'.*--plays-column"),
        ("who,what,n\nu1,S1,3\n", {}, "1 'who', 2 'what', 3 'n'.*--user-column"),
        ("who,what\nu1,S1\nu2,S2\n", {}, "1 'who', 2 'what'.*--user-column"),
        ("1,2,5,978300760\n", {}, "4 columns and no header"),
        ("user," + ",".join(f"band {c}" for c in "ab" * 20) + "\n", {}, "matrix"),
        ("user,song\nu,s\n", {"plays_column": "n"}, "no column is called 'n'"),
        ("user,song\nu,s\n", {"user_column": "2", "song_column": "song"}, "named twice"),
        ("u1\nu2\n", {}, "expected a user and a song on each line"),
        ("u1,,3\nu2,,1\n", {}, "line 1: the song id is empty"),
        (",S1,3\n,S2,1\n", {}, "line 1: the user id is empty"),
    ],
)
def test_unclear_columns_are_not_guessed(listens, write, content, options, message):
    with pytest.raises(InputError, match=message):
        listens(write(content), **options)


BAD_LINES = {
    "u,S\n": "expected 3 columns but found 2",
    "u,S,1,x\n": "expected 3 columns but found 4",
    ",S,1\n": "the user id is empty",
    "u, ,1\n": "the song id is empty",
    "u,S,\n": "the play count is empty",
    "u,S,-1\n": "the play count '-1' is negative",
    "u,S,1.5\n": "the play count '1.5' is not a whole number",
    'u,S,"1,000"\n': "the play count '1,000' is not a whole number",
    "u,S,nan\n": "the play count 'nan' is not a whole number",
    "u,S,1e30\n": "the play count '1e30' is over the limit",
    'u,"S,1\n': "a quote is out of place",
}


@pytest.mark.parametrize("line", BAD_LINES)
def test_a_bad_row_is_refused_or_skipped_with_its_line(listens, write, caplog, line):
    path = write(f'Title\nuser,song,plays\n\n"u1",S1,3\n{line}u2,S2,1\n')
    with pytest.raises(InputError, match=f"file1.txt, line 5: {BAD_LINES[line]}.*--skip-bad-rows"):
        listens(path)
    assert listens(path, skip_bad_rows=True) == ROWS
    [warning] = caplog.messages
    assert f"skipped 1 bad row: line 5: {BAD_LINES[line]}" in warning


@pytest.mark.parametrize("line", ["u,S\n", "u,S,-1\n", 'u,"S,1\n'])
def test_a_bad_row_deep_in_a_large_file(listens, write, large, line):
    path = write(buried(line))
    with pytest.raises(InputError, match=f"file1.txt, line 9000: {BAD_LINES[line]}"):
        listens(write("u1,S1,1\n"), path)
    assert len(listens(path, skip_bad_rows=True)) == 12_000


def test_untidy_lines_deep_in_a_large_file_are_read(listens, write, large):
    assert len(listens(write(buried("u,S,1\r\n")))) == 12_001


def test_stray_quotes_join_no_rows_silently(listens, write):
    with pytest.raises(InputError, match="line 2: an id runs over the end of the line"):
        listens(write('u0,S0,1\nu1,"S1,3\nu2,S2",1\n'))


@pytest.mark.parametrize("query", ["count(*)", "max(song_id)"])
def test_every_scan_checks_even_in_a_transaction(connection, scratch, write, query):
    connection.begin()
    staging = stage_listens(
        connection, [write("u1,S1,1\n,S2,1\n")], checked(ReadOptions, {}), scratch
    )
    with pytest.raises(InputError, match="line 2"), staging as staged:
        staged.scan(lambda: connection.execute(f"SELECT {query} FROM staged_listens").fetchall())


def test_other_errors_pass_through(connection, scratch, write):
    staging = stage_listens(connection, [write("u1,S1,1\n")], checked(ReadOptions, {}), scratch)
    with pytest.raises(duckdb.InvalidInputException, match="not ours"), staging as staged:
        staged.scan(
            lambda: connection.sql("SELECT error('not ours') FROM staged_listens").fetchall()
        )


def test_a_long_line_is_refused_even_when_skipping(listens, write, large):
    for at in (1, 9000):
        with pytest.raises(InputError, match=f"line {at}: longer than the limit of 128,000"):
            listens(write(buried("u," + "x" * 200_000 + ",1\n", at)), skip_bad_rows=True)


@pytest.mark.parametrize(("encoding", "song"), [("gbk", "晴天"), ("cp1252", "é"), ("utf-16", "é")])
def test_another_encoding_must_be_named(listens, write, encoding, song):
    path = write(f"u1\tS1\t1\nu2\t{song}\t2\n".encode(encoding))
    assert listens(path, encoding=encoding) == [("u1", "S1", 1), ("u2", song, 2)]
    with pytest.raises(InputError, match=r"line [12]: not utf-8 text.*--encoding"):
        listens(path)


def test_a_bad_byte_deep_in_a_large_file(listens, write, large):
    with pytest.raises(InputError, match=r"line 9000: not utf-8 text.*--encoding"):
        listens(write(buried("u,é,1\n").encode("cp1252")))


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(listens, write, encoding):
    with pytest.raises(OptionError, match="--encoding"):
        listens(write("u,s,1\n"), encoding=encoding)


@pytest.mark.parametrize("seed", range(12))
def test_random_files_give_their_good_rows_and_count_the_bad(listens, write, caplog, seed):
    rng = random.Random(seed)
    separator = rng.choice(",;")
    endings = rng.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
    text, good, bad_lines = f"user{separator}song{separator}plays{separator}note\n", [], []
    line = 2
    for _ in range(rng.choice([20, 8000])):
        user, song = ("x" + "".join(rng.choices("ab0é ,;\"'\\", k=3)) for _ in range(2))
        cells = [user, song, rng.randint(1, 500), rng.choice(["", "two\nlines", '"'])]
        if rng.random() < 0.05:
            cells = rng.choice([cells[:2], [*cells[:3], "", "x"], ["", *cells[1:]]])
            bad_lines.append(line)
        else:
            good.append(tuple(cells[:3]))
        row = io.StringIO()
        csv.writer(row, delimiter=separator, lineterminator="\n").writerow(cells)
        written = row.getvalue()[:-1] + rng.choice(endings) * rng.choice([1, 1, 2])
        text, line = text + written, line + written.count("\n")
    assert listens(write(text), skip_bad_rows=True) == sorted(good)
    assert len(caplog.messages) == bool(bad_lines)
    if bad_lines:
        assert f"skipped {len(bad_lines):,} bad row" in caplog.text
        assert all(f"line {number}:" in caplog.text for number in bad_lines[:5])
