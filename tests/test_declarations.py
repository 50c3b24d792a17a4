"""A copy of the project, changed as a contributor would change it."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.interfaces import run

ROOT = Path(__file__).parent.parent
NEW_FILTER = [
    (
        "songrec_sql/options/asking.py",
        "    min_year:",
        '    max_listeners: Annotated[int | None, Count("At most.")]\n    min_year:',
    ),
    (
        "sql/method/filters.sql",
        '"min_year":',
        '"max_listeners": "listeners <= {value}", "min_year":',
    ),
]
NEW_MEASURE = [
    (
        "songrec_sql/options/measures.py",
        '"cosine":',
        '"least": {"shrink": _shrink(0), "power": _POWER}, "cosine":',
    ),
    ("sql/method/3_similarity.sql", '"cosine":', '"least": "least({heard}, {song})", "cosine":'),
]


@pytest.fixture
def changed(tmp_path, hand_store):
    def ask(edits, *options):
        for folder in ("songrec_sql", "sql"):
            shutil.copytree(ROOT / folder, tmp_path / folder, ignore=lambda *_: ["__pycache__"])
        for name, old, new in edits:
            text = (tmp_path / name).read_text()
            assert text.count(old) == 1
            (tmp_path / name).write_text(text.replace(old, new))
        question = ["recommend", "--user", "ann", "-n", 1, "--format", "csv", "--db", hand_store]
        return run(sys.executable, "-m", "songrec_sql", *question, *options, cwd=tmp_path)

    return ask


def test_a_filter_takes_two_files(changed):
    assert changed(NEW_FILTER, "--max-listeners", 1).stdout.endswith("d,Delta,Cats,0.0\n")


def test_a_measure_takes_two_files(changed):
    score = changed(NEW_MEASURE, "--measure", "least").stdout.rpartition(",")[2]
    assert float(score) == pytest.approx((2 / 3 + 1 / 2) / 2)


@pytest.mark.parametrize("edit", NEW_FILTER + NEW_MEASURE, ids=lambda edit: edit[0])
def test_forgetting_one_of_them_is_an_error(changed, edit):
    assert "must be both in songrec_sql/options/ and in sql/method/" in changed([edit]).stderr


def test_a_changed_comment_changes_nothing_that_a_question_does(changed):
    edit = ("songrec_sql/errors.py", "raises on purpose", "raises by design")
    script = changed([edit], "--show-sql").stdout
    assert script.startswith("-- The best songs")
    assert "MACRO" not in script


def test_a_changed_default_reaches_a_store_that_saved_the_old_one(changed):
    edit = ("songrec_sql/options/measures.py", "Setting(0.15,", "Setting(1,")
    score = changed([edit], "--measure", "asymmetric").stdout.rpartition(",")[2]
    assert float(score) == pytest.approx((2 / 3 + 1 / 3) / 2)
