"""The heatmap shows what `recommend` and `explain` answer."""

import sys

import pytest

from songrec_sql import OptionError, QueryError, Recommender, UnknownUserError
from tests.interfaces import songrec
from tests.reference import Track
from tests.worlds import BY_HAND, TIMED, World


def drawn(figure):
    """The candidates, the heard songs, the rows of cells, and the scores."""
    cells, bars, *_ = figure.axes
    return (
        [label.get_text() for label in cells.get_yticklabels()],
        [label.get_text() for label in cells.get_xticklabels()],
        cells.collections[0].get_array().tolist(),
        [bar.get_width() for bar in bars.patches],
    )


def test_by_hand(by_hand):
    figure = by_hand.heatmap("ann", 3)
    assert drawn(figure) == (
        ["Gamma · Bees", "Epsilon · Bees", "Delta · Cats"],
        ["Alpha", "Beta"],
        [[0.5, 0.25], [0, 0], [0, 0]],
        [0.375, 0, 0],
    )
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert drawn(by_hand.heatmap("ann", 1, max_heard=1))[1:] == (["Alpha"], [[0.5]], [0.375])


@pytest.mark.parametrize(
    "options", [{"measure": "cosine", "artist_boost": 0.5, "min_year": 1995}, {"measure": "ease"}]
)
def test_a_row_has_its_score_as_its_mean(tmp_path, options):
    with Recommender.from_files(*TIMED.write(tmp_path)) as music:
        *_, cells, scores = drawn(music.heatmap("u17", 2, max_heard=100, **options))
        assert scores == list(music.recommend("u17", 2, **options)["score"])
        assert [sum(row) / len(row) for row in cells] == pytest.approx(scores)
        recent = drawn(music.heatmap("u17", 1, half_life="30d"))
        assert recent[-1] == list(music.recommend("u17", 1, half_life="30d")["score"])


@pytest.mark.filterwarnings("error")
def test_titles_are_text(tmp_path, caplog):
    tracks = {"a": Track("$\\oops{$ 東京\x13\n"), "c": Track("Long " * 50, "Ke$ha$ \U00013000")}
    with Recommender.from_files(*World(BY_HAND.rows, tracks).write(tmp_path)) as music:
        figure = music.heatmap("ann", 1)
    figure.savefig(tmp_path / "heatmap.pdf")
    [candidate], [odd, untitled], *_ = drawn(figure)
    assert candidate.startswith("Long " * 5 + "Lo… · Ke$ha$")
    assert (odd[:8], untitled) == ("$\\oops{$", "b")
    assert len([record for record in caplog.records if record.levelname == "WARNING"]) <= 1


def test_the_command(hand_store, tmp_path):
    command = ["heatmap", "--db", hand_store, "--user", "ann", "-n", 1, "--output"]
    songrec(*command, tmp_path / "map.SVG", "--exclude-artist", "Bees")
    assert "Delta · Cats" in (tmp_path / "map.SVG").read_text()
    assert ".png, .svg, .pdf" in songrec(*command, tmp_path / "map.csv", code=2).stderr


def test_refusals(by_hand, monkeypatch):
    with pytest.raises(UnknownUserError):
        by_hand.heatmap("nobody")
    with pytest.raises(QueryError, match="nothing to draw"):
        by_hand.heatmap("ann", min_year=2050)
    for options in ({"n": 101}, {"max_heard": 0}, {"why": True}):
        with pytest.raises(OptionError):
            by_hand.heatmap("ann", **options)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(OptionError, match=r"songrec-sql\[plot\]"):
        by_hand.heatmap("ann")
