import random
from collections import Counter
from unicodedata import east_asian_width

import pytest

from songrec_sql.db.expressions import literal
from songrec_sql.output import table

USER = "0123456789" * 4
SONG = "SOABCDEFGH12345678"


def query(names, *rows):
    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    return f"FROM (VALUES {values}) AS result({names})"


def width(line):
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in line)


def test_recommendations_by_hand(printed):
    assert printed(
        query(
            "user_id, rank, song_id, title, artist, score, why, model",
            ("007", 1, "S1", "月亮", "[b]:cd:", 0.25, "Undo (0.2); Alejandro (0.05)", "cosine"),
            ("007", 2, "S2", "a\x1bb", None, 1.5e-12, None, "cosine"),
        )
    ).splitlines() == [
        "user_id: 007",
        "model: cosine",
        "rank  song_id  title   artist     score",
        "────  ───────  ──────  ───────  ───────",
        "   1  S1       月亮    [b]:cd:   0.2500",
        "      ↳ Undo (0.2); Alejandro (0.05)",
        r"   2  S2       a\x1bb           1.5e-12",
    ]


def test_each_reason_is_a_line(printed):
    result = """
        SELECT rank, why, reasons::STRUCT(
            song_id VARCHAR, title VARCHAR, artist VARCHAR, share DOUBLE, percent INTEGER
        )[] AS reasons
        FROM (VALUES
            (1, 'unused', [('s', 'Me; [b]You' || chr(155), 'A', 0.2, 20),
                           ('t', NULL, NULL, 0.1, 9)]),
            (2, 'popular', []),
            (3, NULL, NULL)
        ) AS rows(rank, why, reasons)
    """
    assert printed(result).splitlines() == [
        "rank",
        "────",
        "   1",
        r"      ↳ Me; [b]You\x9b (20%)",
        "      ↳ t (9%)",
        "   2",
        "      ↳ popular",
        "   3",
    ]
    assert printed(result + " LIMIT 0") == "rank\n────\n"


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ([0.123456, 0.0123456, 0.0], ["0.12346", "0.01235", "0.00000"]),
        ([123456.7, -2000.2], ["123457", "-2000"]),
        ([1e-12, 1.23456e300, 0.0], ["1e-12", "1.235e+300", "0"]),
        ([float("nan"), float("-inf"), 1.0], ["nan", "-inf", "1.000"]),
    ],
)
def test_floats_keep_four_significant_digits(printed, numbers, expected):
    assert printed(query("x", *zip(numbers))).split()[2:] == expected


def test_each_user_gets_a_list(printed):
    text = printed(query("user_id, rank", ("a", 1), ("a", 2), ("b", 1)))
    assert text == "user_id: a\nrank\n────\n   1\n   2\n\nuser_id: b\nrank\n────\n   1\n"


@pytest.mark.parametrize(
    ("result", "header"),
    [
        (query("song_id, title, artist", ("s", None, None)), ["song_id"]),
        (query("song_id, title", ("s", None), ("t", "Undo")), ["song_id", "title"]),
        (query("user_id, n", ("a", 1), ("b", 1)), ["user_id", "n"]),
        (query("user_id", ("a",)), ["user_id"]),
        (query("why", ("a; b",)), ["why"]),
        ("SELECT 1 AS n, [{'a': 1}] AS reasons", ["n", "reasons"]),
        (query("user_id, rank, title", ("a", 1, "t")) + " LIMIT 0", ["user_id", "rank", "title"]),
    ],
)
def test_only_columns_that_say_nothing_are_left_out(printed, result, header):
    assert printed(result).splitlines()[0].split() == header


@pytest.mark.parametrize(
    "names",
    [
        "user_id, rank, song_id, title, artist, score, why, fallback",
        "rank, song_id, title, artist, shared_listeners, similarity",
        "rank, song_id, title, artist, release, year, listeners",
        "heard_song_id, title, artist, heard_listeners, song_listeners, shared_listeners, "
        "similarity, share",
        "user_id, song_id, other_song_id, title, play_count",
        "name, value",
    ],
)
def test_any_text_fits_80_columns_and_nothing_is_cut(printed, names):
    generator = random.Random(names)

    def value(name):
        if name.endswith("_id"):
            return (USER if name == "user_id" else SONG)[:-1] + generator.choice("01")
        if name in ("title", "artist", "release", "why", "name", "value"):
            return "".join(generator.choices("QQQZZ月亮[] ", k=generator.randrange(150)))
        return generator.random() if name in ("score", "similarity", "share") else 110479

    rows = [[value(name) for name in names.split(", ")] for _ in range(20)]
    text = printed(query(names, *rows))
    assert max(map(width, text.splitlines())) <= 80
    cells = [cell for row in rows for cell in row if isinstance(cell, str)]
    assert all(cell in text for cell in cells if cell.startswith((USER[:9], SONG[:9])))
    shown, given = Counter(text), Counter("".join(cells))
    assert all(shown[character] >= given[character] for character in "QZ月亮[]")


def test_explanations_need_one_panel(printed):
    names = "heard_song_id, title, artist, heard_listeners, song_listeners, shared_listeners, "
    row = (SONG, "Sehr kosmisch", "Harmonia Ensemble", 110479, 90476, 31000, 0.18, 0.5)
    lines = printed(query(names + "similarity, share", row)).splitlines()
    assert lines[0] == "song_listeners: 90476"
    assert lines[4].split() == f"{SONG} Sehr kosmisch 110479 31000 0.1800 0.5000".split()
    assert lines[5].split()[:2] == ["by", "Harmonia"]


def test_many_metrics_go_in_panels_that_repeat_the_model(printed):
    names = ", ".join(["model", *(f"metric{k}" for k in range(20))])
    rows = [(model, *(k + 10.25 for k in range(20))) for model in ("asymmetric_cosine", "popular")]
    lines = printed(query(names, *rows)).splitlines()
    assert max(map(width, lines)) <= 80
    shown = [
        cell for line in lines if line.startswith("asymmetric_cosine ") for cell in line.split()[1:]
    ]
    assert shown == [f"{k + 10}.25" for k in range(20)]


def test_an_id_wider_than_the_table_stays_whole(printed):
    text = printed(query("song_id, n", ("x" * 200, 12345), ("a\nb", 2)))
    assert {"x" * 200, r"a\nb", "12345"} <= set(text.split())


def test_a_long_result_comes_in_pages_with_every_row(printed, monkeypatch):
    monkeypatch.setattr(table, "PAGE_ROWS", 2)
    assert printed("FROM range(4) t(i)") == "i\n─\n0\n1\n\ni\n─\n2\n3\n"
