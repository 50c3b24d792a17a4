"""One way to put a question to the module, the command line and DuckDB's own shell."""

import json
import logging
import signal
import subprocess
import sys
from contextlib import contextmanager
from importlib.resources import files
from typing import NamedTuple

import pytest
from click.testing import CliRunner

from songrec_sql.cli import main

SHELL = str(files("duckdb_cli") / "duckdb")
SONGREC = [sys.executable, "-m", "songrec_sql"]
PATIENCE = 60
FLAGS = {"artists": "--artist", "exclude_artists": "--exclude-artist", "songs": "--song", "n": "-n"}
POSITIONAL = {"recommend": ["user"], "recommend_from": ["songs"], "similar": ["song"],
              "explain": ["user", "song"], "history": ["user"], "popular": []}  # fmt: skip


class Question(NamedTuple):
    name: str
    values: tuple
    options: dict

    def put_to(self, answerer):
        """Asks a Recommender or a Reference."""
        return getattr(answerer, self.name)(*self.values, **self.options)

    def sql(self):
        named = [f"{name} := {as_sql(value)}" for name, value in self.options.items()]
        macro = "similar_songs" if self.name == "similar" else self.name
        return f"FROM {macro}({', '.join([*map(as_sql, self.values), *named])})"

    def arguments(self, folder):
        """The command line. Lists that it takes from files are written to `folder`."""
        words = [self.name.removesuffix("_from")]
        positional = dict(zip(POSITIONAL[self.name], self.values, strict=True))
        for name, value in (positional | self.options).items():
            flag = FLAGS.get(name, "--" + name.replace("_", "-"))
            if name.endswith("_songs"):
                (folder / name).write_text("".join(f"{song}\n" for song in value))
                value = folder / name
            for each in value if isinstance(value, list) else [value]:
                words += [flag] if each is True else [flag, each]
        return words


def ask(name, *values, **options):
    return Question(name, values, options)


def as_sql(value):
    if isinstance(value, list):
        return f"[{', '.join(map(as_sql, value))}]"
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value)


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def tuples(frame):
    return [tuple(row.values()) for row in records(frame)]


def assert_rows(actual, expected, context=""):
    """The same rows in the same order, in the expected columns, with numbers to 1e-9."""
    __tracebackhide__ = True
    actual = actual if isinstance(actual, list) else records(actual)
    assert len(actual) == len(expected), context
    for got, wanted in zip(actual, expected, strict=True):
        if isinstance(wanted, dict):
            got, wanted = tuple(got[name] for name in wanted), wanted.values()
        assert got == tuple(map(_roughly, wanted)), context


def _roughly(value):
    return pytest.approx(value, rel=1e-9, abs=1e-12) if isinstance(value, float) else value


def assert_answers(recommender, reference, questions):
    for question in questions:
        assert_rows(question.put_to(recommender), question.put_to(reference), question)


def assert_holds(recommender, world):
    """The store has just the world's listens and names, and scores them by the definition."""
    reference = world.reference
    assert tuples(recommender.sql("FROM plays ORDER BY ALL")) == reference.triplets()
    songs = recommender.sql("FROM songs JOIN song_listeners USING (song_id) ORDER BY song_id")
    assert_rows(songs, [reference.described(song) for song in reference.songs])
    assert_rows(recommender.sql("FROM recommend_all(n := 3)"), reference.recommend_all(3))
    assert_answers(recommender, reference, [ask("recommend", reference.users[-1])])


def facts(recommender):
    return dict(tuples(recommender.info()))


@contextmanager
def _process_restored():
    log = logging.getLogger("songrec_sql")
    handlers, level = log.handlers, log.level
    signals = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    try:
        yield
    finally:
        log.handlers = handlers
        log.setLevel(level)
        for number, handler in signals.items():
            signal.signal(number, handler)


def songrec(*arguments, code=0, input=None, env=None):
    """Runs the command line in this process, and checks its exit code."""
    with _process_restored():
        result = CliRunner(catch_exceptions=False).invoke(
            main, list(map(str, arguments)), input, {"SONGREC_DB": None, **(env or {})},
            prog_name="songrec",
        )  # fmt: skip
    assert result.exit_code == code, result.output
    return result


def songrec_rows(*arguments, **how):
    return json.loads(songrec(*arguments, "--format", "json", **how).stdout)


def run(*command, input="", **how):
    return subprocess.run(
        list(map(str, command)), input=input, capture_output=True, encoding="utf-8",
        timeout=PATIENCE, check=False, **how,
    )  # fmt: skip


def plain_shell(store):
    return [SHELL, "-no-init", "-readonly", store]


def shell_rows(command, queries, setup=""):
    """The rows of each query, from one run of a shell."""
    script = "".join(f".print @@@\n{query};\n" for query in queries)
    result = run(*command, input=f"{setup}\n.mode json\n{script}")
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return [json.loads(part.strip() or "[]") for part in result.stdout.split("@@@\n")[1:]]


def assert_shell_answers(command, reference, questions, setup=""):
    answers = shell_rows(command, [question.sql() for question in questions], setup)
    for question, rows in zip(questions, answers, strict=True):
        assert_rows(rows, question.put_to(reference), question)


@contextmanager
def open_shell(store):
    """A shell that holds the store. Gives a function that runs a query of one value in it."""
    command = [SHELL, "-no-init", "-readonly", "-bail", "-csv", "-noheader", str(store)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:

        def value(query):
            print(f"{query};", file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        assert value("SELECT 1") == "1"
        yield value
