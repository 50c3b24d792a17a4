"""The commands that compare artists, and that draw how a user's songs compare with others."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from songrec_sql.cli import flags
from songrec_sql.cli.asking import _answer, show_sql
from songrec_sql.cli.flags import FILE, examples
from songrec_sql.cli.opening import files_read, open_data, read_lists
from songrec_sql.options.artists import ArtistLength, ArtistOptions
from songrec_sql.options.heatmap import HeatmapOptions, HeatmapSize
from songrec_sql.output.pictures import picture_destination, save


@click.command(epilog=examples('similar-artists --db music.duckdb "Artist"'))
@click.argument("name", nargs=-1, required=True)
@show_sql
@flags.of(ArtistLength, ArtistOptions)
@flags.output
@flags.data
def similar_artists(name: tuple[str, ...], **options: Any) -> None:
    """List the artists most similar to one."""
    _answer("similar_artists", {"name": " ".join(name), **options})


@click.command(epilog=examples("heatmap --db music.duckdb --user USER --output heatmap.png"))
@click.option("--user", required=True, help="For this user of the data.")
@click.option("-o", "--output", type=FILE, required=True, help="A PNG, SVG or PDF file.")
@flags.of(HeatmapSize, HeatmapOptions)
@flags.data
def heatmap(output: str, **options: Any) -> None:
    """Draw how similar a user's top songs are to those they heard."""
    destination = picture_destination(Path(output), files_read(options))
    read_lists(options)
    with open_data(options) as recommender:
        given = {name: value for name, value in options.items() if value != ()}
        save(recommender.heatmap(**given), destination)


COMMANDS = (similar_artists, heatmap)
