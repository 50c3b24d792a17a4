"""Draws a leaderboard's accuracy against its coverage."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from songrec_sql.errors import OptionError
from songrec_sql.output import Destination

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES = (".png", ".svg", ".pdf")


def check(path: Path, protected: Iterable[Path]) -> Destination:
    """Where the plot goes, refused before the long work if it cannot be drawn or written."""
    if path.suffix.lower() not in SUFFIXES:
        raise OptionError(f"The name of the plot must end in one of {', '.join(SUFFIXES)}.")
    if find_spec("matplotlib") is None:
        raise OptionError("--plot needs Matplotlib: pip install 'songrec-sql[plot]'")
    try:
        return Destination.choose(path, "table", protected)._replace(format=path.suffix[1:].lower())
    except OptionError as error:
        raise OptionError(str(error).replace("--output", "--plot", 1)) from None


def draw(board: pd.DataFrame, metric: str, destination: Destination) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    kinds = board["model"].str.split().str[0]
    kinds = kinds.mask(board["model"].str.contains("artist_boost"), kinds + " + artist")
    for kind, trials in board.groupby(kinds):
        axes.scatter(trials["coverage"], trials[metric], label=str(kind))
    best = board.iloc[0]
    axes.errorbar(
        best["coverage"], best[metric], best[f"{metric}_margin"], color="black", capsize=4
    )
    axes.set_title(f"Best on {best['users']:,} validation users:\n{best['model']}", wrap=True)
    axes.set(xlabel="Catalogue coverage", ylabel=f"{metric} at {best['at']}")
    axes.legend()
    with destination.opened() as stream:
        figure.savefig(stream, format=destination.format, dpi=150)
