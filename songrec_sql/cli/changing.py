"""The commands that make and change a store."""

from __future__ import annotations

from typing import Any

import click
from click import option

from songrec_sql.cli import options as shared
from songrec_sql.cli.options import COUNT, FILE, examples, take
from songrec_sql.recommender import Recommender
from songrec_sql.settings import MAX_NEIGHBOURS, ResourceOptions


@click.command(
    epilog=examples("load train_triplets.txt --metadata track_metadata.db --db music.duckdb")
)
@click.argument("files", nargs=-1, required=True, type=FILE)
@shared.db(required=True)
@option("--replace", is_flag=True, help="Replace the store if it exists.")
@option("--min-listeners", type=COUNT, help="Only songs with this many listeners.")
@option("--top-songs", type=COUNT, help="Only this many of the most-listened songs.")
@option("--min-songs", type=COUNT, help="Then only users with this many of those songs.")
@shared.reading
@shared.resources
def load(files: tuple[str, ...], **options: Any) -> None:
    """Make a store from files of listens. - is standard input."""
    Recommender.from_files(files, **options).close()


@click.command(epilog=examples("add today.csv --db music.duckdb"))
@click.argument("files", nargs=-1, type=FILE)
@shared.db(required=True)
@option("--force", is_flag=True, help="Add a file even if it was added before.")
@shared.reading
@shared.resources
def add(files: tuple[str, ...], db: str, **options: Any) -> None:
    """Add listens or metadata to a store."""
    with Recommender.open(db, **take(options, ResourceOptions)) as recommender:
        recommender.add(files, **options)


@click.command(epilog=examples("forget --db music.duckdb --user USER"))
@option("--user", "users", multiple=True, required=True, help="Whom to forget. Repeatable.")
@shared.db(required=True)
@shared.resources
def forget(users: tuple[str, ...], **options: Any) -> None:
    """Remove a user from the answers and from the store's file."""
    with Recommender.open(**options) as recommender:
        recommender.forget(users)


@click.command(epilog=examples("index --db music.duckdb -k 100"))
@option("-k", type=click.IntRange(1, MAX_NEIGHBOURS),
        help="Neighbours per song.  [default: 100; weights for ease: 500]")  # fmt: skip
@option("--save", is_flag=True, help="Make this model the store's default.")
@shared.measure
@shared.weighting
@shared.scheduler
@shared.db(required=True)
@shared.resources
def index(db: str, **options: Any) -> None:
    """Store each song's nearest neighbours, or EASE's weights.

    Speeds up exact answers, and allows --indexed. With no options, brings what the store has up to
    date. An interrupted run resumes.
    """
    with Recommender.open(db, **take(options, ResourceOptions)) as recommender:
        recommender.index(**options)


COMMANDS = (load, add, forget, index)
