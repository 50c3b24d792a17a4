"""The commands that make and change a store."""

from __future__ import annotations

from typing import Any

import click
from click import option

from songrec_sql.cli import flags
from songrec_sql.cli.flags import FILE, examples
from songrec_sql.options.building import Depth, IndexOptions
from songrec_sql.options.data import AddOptions, LoadOptions, Resources
from songrec_sql.options.kinds import take
from songrec_sql.recommender import Recommender


@click.command(
    epilog=examples("load train_triplets.txt --metadata track_metadata.db --db music.duckdb")
)
@click.argument("files", nargs=-1, required=True, type=FILE)
@flags.db(required=True)
@flags.metadata
@flags.of(LoadOptions)
@flags.verbosity
def load(files: tuple[str, ...], **options: Any) -> None:
    """Make a store from files of listens. - is standard input."""
    Recommender.from_files(files, **options).close()


@click.command(epilog=examples("add today.csv --db music.duckdb"))
@click.argument("files", nargs=-1, type=FILE)
@flags.db(required=True)
@flags.metadata
@flags.of(AddOptions)
@flags.resources
def add(files: tuple[str, ...], db: str, **options: Any) -> None:
    """Add listens or metadata to a store."""
    with Recommender.open(db, **take(Resources, options)) as recommender:
        recommender.add(files, **options)


@click.command(epilog=examples("forget --db music.duckdb --user USER"))
@option("--user", "users", multiple=True, help="Whom to forget. Repeatable.")
@option("--song", "songs", multiple=True, help="A song to remove. Repeatable.")
@option("--as-of", metavar="TIME", help="Plays after this may be added again.  [default: now]")
@flags.db(required=True)
@flags.resources
def forget(users: tuple[str, ...], songs: tuple[str, ...], as_of: str, **options: Any) -> None:
    """Remove users or songs from the answers and from the store's file."""
    with Recommender.open(**options) as recommender:
        recommender.forget(users, song=songs, as_of=as_of)


@click.command(epilog=examples("index --db music.duckdb -k 100"))
@flags.of(Depth, IndexOptions)
@flags.db(required=True)
@flags.resources
def index(db: str, **options: Any) -> None:
    """Store each song's nearest neighbours, or EASE's weights.

    Speeds up exact answers, and allows --indexed. If the plays have an order, also stores what
    follows each song, for next. With no options, brings what the store has up to date. An
    interrupted run resumes.
    """
    with Recommender.open(db, **take(Resources, options)) as recommender:
        recommender.index(**options)


COMMANDS = (load, add, forget, index)
