"""Draws recommended songs against heard songs, coloured by similarity."""

from __future__ import annotations

from io import BytesIO
from itertools import chain
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from songrec_sql.output.lettering import Lettering

INK, FAINT, BAR = "#1f2933", "#66727f", "#e8a13c"
TITLE_LETTERS, ARTIST_LETTERS, HEADING_LETTERS = 28, 20, 80
# In inches.
CELL_WIDTH, CELL_HEIGHT, BARS_WIDTH, NAMES_WIDTH, MARGINS_HEIGHT = 0.46, 0.33, 1.4, 3.4, 2.6
MOST_CELLS_WITH_NUMBERS = 600


class Grid(NamedTuple):
    """A song's name is its title, and perhaps its artist. `similarities` has a row a candidate."""

    user: str
    model: str
    candidates: list[list[str]]
    scores: list[float]
    heard: list[list[str]]
    heard_in_all: int
    similarities: NDArray[np.float64]


class NotebookFigure(Figure):
    """A notebook shows a plain Figure only once pyplot is in use."""

    def _repr_png_(self) -> bytes:
        self.savefig(picture := BytesIO(), format="png")
        return picture.getvalue()


def draw(grid: Grid) -> Figure:
    lettering = Lettering([grid.user, *chain(*grid.candidates, *grid.heard)])
    rows, columns = grid.similarities.shape
    cells_width = CELL_WIDTH * max(columns, 6)
    size = (NAMES_WIDTH + cells_width + BARS_WIDTH, MARGINS_HEIGHT + CELL_HEIGHT * max(rows, 2))
    figure = NotebookFigure(figsize=size)
    figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.08)
    cells, bars = figure.subplots(1, 2, width_ratios=[cells_width, BARS_WIDTH])
    _draw_cells(cells, grid.similarities)
    _name_songs(cells, grid, lettering)
    _draw_scores(bars, grid.scores)
    bars.set_ylim(cells.get_ylim())
    for axes in (cells, bars):
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, labelsize=9, labelcolor=INK)
        axes.grid(visible=False)
    heading = lettering.fitted(f"Recommended for {grid.user}", HEADING_LETTERS)
    figure.suptitle(heading, x=0.01, ha="left", size=11, color=INK, **lettering.style)
    figure.supxlabel(f"Model: {grid.model}", x=0.01, ha="left", size=8, color=FAINT, wrap=True)
    return figure


def _draw_cells(axes: Axes, similarities: NDArray[np.float64]) -> None:
    # Learned weights can speak against a song.
    most, is_signed = float(abs(similarities).max()) or 1, bool(similarities.min() < 0)
    mesh = axes.pcolormesh(
        similarities,
        cmap="RdBu" if is_signed else "Blues",
        vmin=-most if is_signed else 0,
        vmax=most,
        edgecolors="white",
        linewidth=1,
    )
    axes.invert_yaxis()
    axes.set_title("Similarity to each heard song", loc="left", size=9, color=FAINT)
    if similarities.size > MOST_CELLS_WITH_NUMBERS or most < 0.01:
        axes.figure.colorbar(mesh, ax=axes, aspect=40, pad=0.01)
        return
    for (row, column), value in np.ndenumerate(similarities):
        if value:
            axes.text(
                column + 0.5,
                row + 0.53,
                f"{value:.{3 if most < 0.1 else 2 if most < 10 else 0}f}",
                color="white" if abs(value) > 0.62 * most else INK,
                size=7.5,
                ha="center",
                va="center",
            )


def _name_songs(axes: Axes, grid: Grid, lettering: Lettering) -> None:
    def labels(songs: list[list[str]]) -> list[str]:
        widths = (TITLE_LETTERS, ARTIST_LETTERS)
        return [" · ".join(map(lettering.fitted, name, widths)) for name in songs]

    rows, columns = grid.similarities.shape
    axes.set_yticks(np.arange(rows) + 0.5, labels(grid.candidates), **lettering.style)
    axes.set_xticks(
        np.arange(columns) + 0.5,
        labels(grid.heard),
        rotation=40,
        rotation_mode="anchor",
        ha="right",
        **lettering.style,
    )
    if columns < grid.heard_in_all:
        note = f"The {columns} of {grid.heard_in_all:,} heard songs that add most to these scores"
        axes.set_xlabel(note, size=9, color=FAINT)


def _draw_scores(axes: Axes, scores: list[float]) -> None:
    bars = axes.barh(np.arange(len(scores)) + 0.5, scores, height=0.6, color=BAR)
    axes.bar_label(bars, [f"{score:#.4g}" for score in scores], padding=3, size=8, color=INK)
    axes.set_title("Score", loc="left", size=9, color=FAINT)
    axes.set(xticks=[], yticks=[], xlim=(min(0, *scores), 1.6 * max(map(abs, scores)) or 1))
