"""What the commands add to the module: their options, messages and exit codes."""

import json
import shlex
from xml.etree import ElementTree

import click
import pytest

from songrec_sql.cli import main
from tests.interfaces import assert_rows, plain_shell, shell_rows, songrec, songrec_rows
from tests.worlds import BY_HAND


@pytest.mark.parametrize("name", main.commands)
def test_help_has_examples_that_parse(name):
    command = main.commands[name]
    examples = songrec(name, "--help").stdout.partition("Example:\n")[2].splitlines()
    assert examples
    for example in examples:
        program, called, *arguments = shlex.split(example.partition(" > ")[0])
        assert (program, called) == ("songrec", name)
        command.make_context(name, arguments)
    assert all(option.help for option in command.params if isinstance(option, click.Option))


@pytest.mark.parametrize(
    "line",
    [
        "recommend",
        "recommend --user ann --song a",
        "recommend --song a --stats",
        "recommend --all --fallback popular",
        "recommend --all --show-sql",
        "recommend --user ann --scheduler unused",
        "recommend --user ann --triplets plays.csv",
        "recommend --user ann --metadata songs.csv",
        "recommend --user ann --format parquet",
        "recommend --user ann --memory-limit lots",
        "recommend --user ann --weight 2",
        "recommend --song a --weight 0",
        "recommend --user ann --show-sql=all",
        "similar --song a --show-sql -o shown.csv",
        "explain --song c",
        "explain --song c --user ann --from a",
        "explain --song c --user ann --weight 2",
        "history",
        "sql ' '",
        "add",
    ],
)
def test_usage_errors_exit_with_2(hand_store, line):
    result = songrec(*shlex.split(line), "--db", hand_store, code=2)
    assert result.stdout == ""
    assert "Error: " in result.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("recommend --user ann --triplets absent.txt", "absent.txt"),
        ("recommend --history absent.txt", "absent.txt"),
        ("recommend --users absent.txt", "absent.txt"),
        ("popular --only-songs absent.txt", "absent.txt"),
        ("popular -o absent/out.csv", "absent"),
        ("sql 'FROM absent'", "absent"),
        ("sql 'SELEKT 1'", "SELEKT"),
        ("sql 'DROP VIEW plays'", "--write"),
    ],
)
def test_data_errors_exit_with_1_and_name_the_cause(hand_store, line, cause):
    assert cause in songrec(*shlex.split(line), env={"SONGREC_DB": str(hand_store)}, code=1).stderr


def test_the_environment_names_the_store_unless_triplets_are_given(hand_store):
    env = {"SONGREC_DB": str(hand_store)}
    assert_rows(songrec_rows("popular", env=env), BY_HAND.reference.popular())
    piped = songrec_rows("popular", "--triplets", "-", input="u\tonly\t1\n", env=env)
    assert_rows(piped, [{"song_id": "only"}])
    assert "SONGREC_DB" in songrec("popular", code=2).stderr


def test_stats_go_to_stderr(hand_store):
    result = songrec(
        "recommend", "--user", "dee", "--stats", "--format", "json", "--db", hand_store
    )
    assert_rows(json.loads(result.stdout), BY_HAND.reference.recommend("dee"))
    assert [line.rpartition(" ")[2] for line in result.stderr.splitlines()] == ["2", "6", "6"]


def test_the_sql_shown_runs(hand_store):
    arguments = ["--song", "Alpha", "--song", "d", "--measure", "cosine", "--db", hand_store]
    script = songrec("recommend", *arguments, "--show-sql").stdout
    expected = BY_HAND.reference.recommend_from(["a", "d"], measure="cosine")
    assert "GROUP BY" in script
    assert_rows(shell_rows(plain_shell(hand_store), [script])[0], expected)
    assert_rows(songrec_rows("sql", "-", "--db", hand_store, input=script), expected)


def test_reasons_fit_in_80_columns(store_in):
    table = songrec("recommend", "--user", "u17", "--why", "--db", store_in("loaded")).stdout
    assert "%)" in table
    assert max(map(len, table.splitlines())) <= 80


def test_a_playlist(hand_store, tmp_path):
    songrec("recommend", "--user", "ann", "-n", 2, "-o", tmp_path / "mix.xspf", "--db", hand_store)
    tracks = ElementTree.parse(tmp_path / "mix.xspf").findall("{*}trackList/{*}track")
    assert [track.findtext("{*}title") for track in tracks] == ["Gamma", "Epsilon"]


def test_a_failed_script_writes_nothing(hand_store, copy_of):
    store = copy_of(hand_store)
    songrec("sql", "--write", "CREATE TABLE mine (x INTEGER); FROM absent", "--db", store, code=1)
    assert "mine" in songrec("sql", "FROM mine", "--db", store, code=1).stderr


@pytest.mark.parametrize(
    "flag", ["--db", "--triplets", "--metadata", "--exclude-songs", "--history"]
)
def test_output_never_overwrites_an_input(hand_store, copy_of, tmp_path, flag):
    triplets, metadata = BY_HAND.write(tmp_path)
    for name in ("denied.txt", "heard.txt"):
        (tmp_path / name).write_text("Alpha\n")
    inputs = {"--triplets": triplets, "--metadata": metadata}
    inputs = {"--db": copy_of(hand_store)} if flag == "--db" else inputs
    inputs |= {"--exclude-songs": tmp_path / "denied.txt", "--history": tmp_path / "heard.txt"}
    (link := tmp_path / "link.csv").symlink_to(inputs[flag])
    before = link.read_bytes()
    arguments = [word for pair in inputs.items() for word in pair]
    assert "--output" in songrec("recommend", *arguments, "-o", link, code=2).stderr
    assert link.read_bytes() == before


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_scripts(shell):
    assert f"_SONGREC_COMPLETE={shell}_complete" in songrec("completion", shell).stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("rec", "recommend"), ("similar --meas", "--measure"), ("index --measure cos", "cosine")],
)
def test_completion(typed, offered):
    words = {"COMP_WORDS": f"songrec {typed}", "COMP_CWORD": str(len(typed.split()))}
    result = songrec(env={"_SONGREC_COMPLETE": "bash_complete", **words})
    assert result.stdout.split() == [f"plain,{offered}"]


@pytest.mark.parametrize("statement", ["CREATE TABLE mine (a INT)", "DROP TABLE IF EXISTS mine"])
def test_a_statement_with_no_rows_prints_nothing(hand_store, copy_of, statement):
    assert songrec("sql", "--write", statement, "--db", copy_of(hand_store)).stdout == ""


def test_a_change_runs_once_though_its_count_is_shown(hand_store, copy_of):
    db = ["--db", copy_of(hand_store)]
    songrec("sql", "--write", "CREATE TABLE mine AS SELECT 1 AS a", *db)
    songrec("sql", "--write", "INSERT INTO mine VALUES (2)", *db)
    assert songrec_rows("sql", "FROM mine ORDER BY a", *db) == [{"a": 1}, {"a": 2}]
