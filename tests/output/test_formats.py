import csv
import io
import json
import random
from decimal import Decimal

import pytest

from songrec_sql.db.expressions import literal


def texts_query(texts):
    return f"SELECT unnest({literal(texts)}) AS text, 1 AS one"


def csv_rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def random_texts(pieces):
    generator = random.Random(7)
    return ["".join(generator.choices(pieces, k=generator.randrange(6))) for _ in range(400)]


def test_csv_by_hand(printed):
    query = (
        """SELECT '007' id, 'a,"b"' "x,y", '' AS empty, NULL AS none, -1.5e-12 AS "=n", true t"""
    )
    assert printed(query, "csv") == (
        'id,"x,y",empty,none,\'=n,t\n007,"a,""b""","",,-1.5e-12,true\n'
    )


def test_csv_round_trips_any_text_that_is_no_formula(saved):
    texts = random_texts([*"a,\"'\n\r\t #\\\0\x1b月;", "{{ text }}"])
    rows = csv_rows(saved(texts_query(texts), "csv").read_bytes().decode())
    assert [text for text, _ in rows[1:]] == texts


@pytest.mark.parametrize(
    "text",
    [
        "=1+1",
        "+A1",
        "-2+3",
        "@SUM(A1)",
        "\t=1",
        "\r=1",
        " =1",
        "\uff1d1",
        "'=1",
        "'' @a",
        '=T("a,b")',
        "-5\n=1",
    ],
)
def test_csv_formulas_stay_text(printed, text):
    assert csv_rows(printed(texts_query([text]), "csv"))[1] == ["'" + text, "1"]


@pytest.mark.parametrize("text", ["-5", "+44", "-0.50", "-1e5", "-", "+", "a=b", "007", "'x"])
def test_csv_plain_ids_are_unchanged(printed, text):
    assert printed(texts_query([text]), "csv") == f"text,one\n{text},1\n"


def test_csv_guards_text_of_other_types(printed):
    assert csv_rows(printed("SELECT '=1'::ENUM('=1') a, '=2'::BLOB b", "csv"))[1] == ["'=1", "'=2"]


def test_csv_has_reasons_as_json_and_other_nested_values_as_text(printed, saved, connection):
    reasons = [{"song_id": "s", "title": 'a "b"; c', "artist": None, "share": 0.5, "percent": 50}]
    query = """
        SELECT {'a': 'b'} AS other, '-inf'::DOUBLE AS low, [
            {'song_id': 's', 'title': 'a "b"; c', 'artist': NULL::VARCHAR, 'share': 0.5::DOUBLE,
             'percent': 50}] AS reasons
    """
    other, low, text = csv_rows(printed(query, "csv"))[1]
    assert (other, low, json.loads(text)) == ("{'a': b}", "-inf", reasons)
    assert json.loads(printed(query, "json"))[0]["reasons"] == reasons
    assert connection.read_parquet(str(saved(query, "parquet"))).fetchall()[0][2] == reasons


def test_json_round_trips_any_text(printed):
    texts = random_texts([*'"\\\n\0\x1b\x9b月=,', "NaN", "-Infinity"])
    expected = [{"text": text, "one": 1} for text in texts]
    assert json.loads(printed(texts_query(texts), "json")) == expected
    assert list(map(json.loads, printed(texts_query(texts), "jsonl").split("\n")[:-1])) == expected


def test_json_numbers_are_exact_and_valid(printed):
    query = f"""
        SELECT {2**100 + 1}::HUGEINT huge, '{10**45 + 1}'::BIGNUM big, 0.1::DOUBLE + 0.2 AS sum,
            12345678901234567890.123456789 AS fixed, 'nan'::DOUBLE nan,
            {{'NaN': ['-inf'::DOUBLE, 1]}} nested, NULL AS none
    """
    assert json.loads(printed(query, "json"), parse_float=Decimal) == [
        {
            "huge": 2**100 + 1,
            "big": 10**45 + 1,
            "sum": Decimal("0.30000000000000004"),
            "fixed": Decimal("12345678901234567890.123456789"),
            "nan": "NaN",
            "nested": {"NaN": ["-Infinity", 1]},
            "none": None,
        }
    ]


def test_parquet_is_exact(saved, connection):
    huge = 2**100 + 1
    query = f"SELECT '=007' || chr(27), 1e-12, {huge}, {{'a HUGEINT': [{huge}]}}, NULL"
    rows = connection.read_parquet(str(saved(query, "parquet"))).fetchall()
    assert rows == [("=007\x1b", 1e-12, huge, {"a HUGEINT": [huge]}, None)]
