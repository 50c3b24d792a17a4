"""Draws a leaderboard's accuracy against its coverage."""

from __future__ import annotations

from typing import TYPE_CHECKING

from songrec_sql.output import Destination
from songrec_sql.output.pictures import save

if TYPE_CHECKING:
    import pandas as pd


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
    save(figure, destination)
