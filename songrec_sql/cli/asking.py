"""The commands that ask about songs and users."""

from __future__ import annotations

from typing import Any

import click
from click import option

from songrec_sql.cli import options as shared
from songrec_sql.cli.options import FILE, answering, examples, once
from songrec_sql.output import terminal_text
from songrec_sql.query.answerer import Answerer

SONG_HELP = 'An id, a title or "artist - title".'


@click.command(
    epilog=examples(
        "recommend --db music.duckdb --user USER --why",
        'recommend --db music.duckdb --song "Artist - Title" --new-artists',
        "recommend --db music.duckdb --all --indexed --output nightly.parquet",
    )
)
@once("--user", help="For this user of the data.")
@option("--song", "songs", multiple=True, help=f"For someone who heard this. {SONG_HELP}")
@option("--history", type=FILE, multiple=True, help="For the owner of this export. Repeatable.")
@option("--users", type=FILE, multiple=True, help="For each user in this file, one to a line.")
@option("--all", "everyone", is_flag=True, help="For every user.")
@shared.how_many
@option("--why", is_flag=True, help="Add the strongest reasons for each song.")
@option("--fallback", type=click.Choice(["popular"]), help="What an unknown --user gets.")
@option("--stats", is_flag=True, help="Report the size of the --user's similarity matrix.")
@option("--show-sql", is_flag=True, help="Print the SQL instead of running it.")
@shared.filters
@shared.measure
@shared.weighting
@shared.indexed
@shared.scheduler
@shared.output
@shared.data
def recommend(stats: bool, show_sql: bool, **options: Any) -> None:
    """Recommend songs for a user, for some songs, or for everyone."""
    askers = [name for name in ("user", "songs", "history", "users", "everyone") if options[name]]
    if len(askers) != 1:
        raise click.UsageError("Give one of --user, --song, --history, --users and --all.")
    in_bulk = askers[0] in ("users", "everyone")
    if (stats or options["fallback"]) and askers != ["user"]:
        raise click.UsageError("--stats and --fallback go with --user.")
    if options["scheduler"] and (options["triplets"] or not in_bulk):
        raise click.UsageError("--scheduler goes with --db, and with --users or --all.")
    if show_sql and (in_bulk or options["output"]):
        raise click.UsageError("--show-sql prints the SQL for --user, --song or --history.")
    encoding = options["encoding"]
    with answering(options) as (recommender, writer):
        questions: Answerer[Any] = recommender.showing_sql() if show_sql else writer
        if in_bulk:
            options.pop("everyone", None)
            answer = questions.recommend_all(**options)
        elif "history" in options:
            file = options.pop("history")
            answer = questions.recommend_from_history(file, encoding=encoding, **options)
        else:
            ask = questions.recommend if "user" in options else questions.recommend_from
            answer = ask(**options)
        if show_sql:
            click.echo(terminal_text(answer))
        if stats:
            [(heard, songs, cells)] = recommender.stats(options["user"]).to_numpy()
            click.echo(
                f"Songs the user has heard: {heard:,}\nSongs in the data: {songs:,}\n"
                f"Non-zero cells in the similarity matrix: {cells:,}",
                err=True,
            )


@click.command(epilog=examples('similar --db music.duckdb --song "Artist - Title"'))
@once("--song", required=True, help=SONG_HELP)
@shared.how_many
@shared.filters
@shared.measure
@shared.indexed
@shared.output
@shared.data
def similar(**options: Any) -> None:
    """List the songs most similar to one."""
    with answering(options) as (_, writer):
        writer.similar(**options)


@click.command(epilog=examples('explain --db music.duckdb --user USER --song "Title"'))
@once("--user", required=True, help="The user.")
@once("--song", required=True, help=SONG_HELP)
@shared.measure
@shared.weighting
@shared.indexed
@shared.output
@shared.data
def explain(**options: Any) -> None:
    """Split a song's score among the songs a user has heard."""
    with answering(options) as (_, writer):
        writer.explain(**options)


@click.command(epilog=examples("search --db music.duckdb harbour waltz"))
@click.argument("text", nargs=-1, required=True)
@shared.how_many
@shared.output
@shared.data
def search(text: tuple[str, ...], **options: Any) -> None:
    """Find songs by words of their artist and title."""
    with answering(options) as (_, writer):
        writer.search(" ".join(text), **options)


@click.command(
    epilog=examples(
        "history --db music.duckdb --user USER", "history --db music.duckdb --file scrobbles.csv"
    )
)
@once("--user", help="A user of the data.")
@option(
    "--file", type=FILE, multiple=True, help="An exported history: shows what each song matches."
)
@option("-n", type=shared.COUNT, help="How many of the user's songs.  [default: all]")
@shared.output
@shared.data
def history(**options: Any) -> None:
    """List what someone has heard, most played first."""
    if (options["user"] is None) == (not options["file"]) or (options["file"] and options["n"]):
        raise click.UsageError("Give either --user, with or without -n, or --file.")
    encoding = options["encoding"]
    with answering(options) as (_, writer):
        if "file" in options:
            writer.match_history(options["file"], encoding=encoding)
        else:
            writer.history(**options)


@click.command(epilog=examples("popular --db music.duckdb --min-year 2000 --max-per-artist 1"))
@once("--user", help="Leave out what this user has heard.")
@shared.how_many
@shared.filters
@shared.output
@shared.data
def popular(**options: Any) -> None:
    """List the songs with the most listeners."""
    with answering(options) as (_, writer):
        writer.popular(**options)


@click.command(epilog=examples("info --db music.duckdb"))
@shared.output
@shared.data
def info(**options: Any) -> None:
    """Say what the store holds."""
    with answering(options) as (_, writer):
        writer.info()


COMMANDS = (recommend, similar, explain, search, history, popular, info)
