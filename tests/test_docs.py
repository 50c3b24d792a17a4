"""The manual's examples run and print what it shows, and it names everything public."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

from songrec_sql import Recommender
from songrec_sql.cli import main
from tests.interfaces import assert_rows, records, songrec

pytestmark = pytest.mark.xdist_group("demo")

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def blocks(language, text=MANUAL):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def in_bash(script, folder):
    prelude = 'set -e; songrec() { "$PYTHON" -m songrec_sql "$@"; }\n'
    done = subprocess.run(
        ["bash", "-c", prelude + script],
        cwd=folder, env={**os.environ, "PYTHON": sys.executable, "PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
    )  # fmt: skip
    assert done.returncode == 0, done.stdout
    return done.stdout


def run(script, folder):
    """What a script prints, with `folder` as its home. Plain songrec lines run in this process."""
    env, printed = {}, ""
    for line in script.replace("\\\n", "").splitlines():
        program, *words = (re.sub("^~", str(folder), word) for word in shlex.split(line))
        if program == "export":
            env.update(word.split("=", 1) for word in words)
        elif program == "songrec":
            with chdir(folder):
                result = songrec(*words, env=env)
            printed += result.stderr + result.stdout
        else:
            printed += in_bash(line, folder)
    return printed


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    run("songrec demo", folder)
    return folder


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_console_examples_print_what_is_shown(page, demo_folder):
    lines = "".join(blocks("console", (ROOT / page).read_text())).splitlines()
    script = "\n".join(line[2:] for line in lines if line.startswith("$ "))
    shown = [line for line in lines if not line.startswith("$ ")]
    assert shown
    assert [line.rstrip() for line in run(script, demo_folder).splitlines()] == shown


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples_run(page, demo_folder, monkeypatch, capsys):
    monkeypatch.chdir(demo_folder)
    for example in blocks("python", (ROOT / page).read_text()):
        exec(example, {})
    assert "user_id" in capsys.readouterr().out


@pytest.mark.parametrize("page", ["README.md", "docs/sql.md"])
def test_sql_examples_give_rows(page, demo_folder):
    with Recommender.open(demo_folder / "songrec-demo/music.duckdb") as music:
        for example in blocks("sql", (ROOT / page).read_text()):
            assert len(music.sql(example)) or example.startswith("SET")


def test_the_readmes_query_is_the_method(demo_folder):
    method, macro = blocks("sql", (ROOT / "README.md").read_text())
    with Recommender.open(demo_folder / "songrec-demo/music.duckdb") as music:
        assert_rows(music.sql(macro.replace("n := 1", "n := 10")), records(music.sql(method)))


def test_the_walk_through_the_method_runs_in_the_shell(demo_folder):
    page = (ROOT / "docs/walkthrough.md").read_text()
    [commands] = blocks("sh", page)
    steps = "".join(f".print @@@\n{step}" for step in blocks("sql", page))
    printed = in_bash(f"{commands.rstrip()} <<'END'\n.mode json\n{steps}END", demo_folder)
    heard, *views, by_hand, by_macro, joined = map(json.loads, printed.split("@@@\n")[1:])
    assert len(heard) == 8 and all(views)
    assert_rows(by_macro, by_hand)
    assert [row["score"] for row in joined] == [row["score"] for row in by_macro]
    assert all(row["price"] for row in joined)


def test_notebook_examples_run(demo_folder, monkeypatch, capsys):
    monkeypatch.chdir(demo_folder)
    examples = blocks("python", (ROOT / "docs/notebooks.md").read_text())
    exec("".join([*examples, "music.close()"]), {})
    assert "Leeds" in capsys.readouterr().out
    assert (demo_folder / "heatmap.png").stat().st_size


def test_every_command_option_method_and_macro_is_documented(by_hand):
    options = {o for c in main.commands.values() for p in c.params for o in p.opts if o[0] == "-"}
    methods = {name for name in dir(Recommender) if not name.startswith("_")}
    macros = by_hand.sql("FROM duckdb_functions() WHERE schema_name = 'main' AND NOT internal")
    assert "recommend" in set(macros["function_name"])
    names = {*main.commands, *options, *methods, *macros["function_name"]}
    assert {name for name in names if not re.search(rf"[`. ]{name}\b(?!-)", MANUAL)} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w/.-]+\.md)(?:#([\w-]+))?\)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
        anchors = {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}
        assert not anchor or anchor in anchors
