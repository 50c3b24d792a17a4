"""The commands that ask about songs and users."""

from __future__ import annotations

from typing import Any

import click
from click import option

from songrec_sql.cli import flags
from songrec_sql.cli.flags import FILE, examples
from songrec_sql.cli.opening import Options, answering, history_reading
from songrec_sql.options.asking import (
    SEED_AMOUNT,
    ExplainOptions,
    HistoryLength,
    Length,
    NextOptions,
    PopularOptions,
    RecommendOptions,
    SimilarOptions,
    Users,
)
from songrec_sql.options.building import Scheduler
from songrec_sql.options.radio import RadioLength, RadioOptions
from songrec_sql.options.recency import refuse_recency
from songrec_sql.output import terminal_text

SONG_HELP = 'An id, a title or "artist - title".'
SEED_HELP = 'An id, a title, "artist - title" or "artist:Name".'
# The ways to say whose taste is meant, and how the name of each one's method ends.
ASKERS = {"user": "", "songs": "_from", "file": "_from_history"}

history_file = option(
    "--history", "file", type=FILE, multiple=True, help="For the owner of this export. Repeatable."
)
# The shell turns `--history *.json` into one value and some arguments.
MORE_FILES = {"allow_extra_args": True}
weights = flags.flag("weights", SEED_AMOUNT, multiple=True, type=float, metavar="X")
show_sql = option(
    "--show-sql",
    type=click.Choice(["method", "full"]),
    is_flag=False,
    flag_value="method",
    metavar="[=full]",
    help="Print the SQL instead of running it. With =full, any shortcut too.",
)


@click.command(
    context_settings=MORE_FILES,
    epilog=examples(
        "recommend --db music.duckdb --user USER --why",
        'recommend --db music.duckdb --song "Artist - Title" --new-artists',
        "recommend --db music.duckdb --all --indexed --output nightly.parquet",
    ),
)
@option("--user", help="For this user of the data.")
@option("--song", "songs", multiple=True, help=f"For someone who heard this. {SEED_HELP}")
@weights
@history_file
@flags.of(Users)
@option("--all", "everyone", is_flag=True, help="For every user.")
@option("--stats", is_flag=True, help="Report the size of the --user's similarity matrix.")
@show_sql
@flags.of(Length, RecommendOptions, Scheduler)
@flags.output
@flags.data
def recommend(everyone: bool, stats: bool, **options: Any) -> None:
    """Recommend songs for a user, for some songs, or for everyone."""
    _take_more_files(options)
    if sum(map(bool, [everyone, *(options[name] for name in ("users", *ASKERS))])) != 1:
        raise click.UsageError("Give one of --user, --song, --history, --users and --all.")
    in_bulk = everyone or options["users"]
    if (stats or options["fallback"]) and not options["user"]:
        raise click.UsageError("--stats and --fallback go with --user.")
    if options["weights"] and not options["songs"]:
        raise click.UsageError("--weight goes with --song, one for each.")
    if options["scheduler"] and (options["triplets"] or not in_bulk):
        raise click.UsageError("--scheduler goes with --db, and with --users or --all.")
    if options["show_sql"] and in_bulk:
        raise click.UsageError("--show-sql prints the SQL for --user, --song or --history.")
    ending = next((ASKERS[name] for name in ASKERS if options[name]), "_all")
    _answer(f"recommend{ending}", options, stats=stats)


@click.command(
    "next",
    epilog=examples(
        'next --db music.duckdb --song "Earlier title" --song "Latest title" --why',
        "next --db music.duckdb --user USER",
    ),
)
@option("--song", "songs", multiple=True, help=f"Just played; the latest goes last. {SEED_HELP}")
@option("--user", help="After this user's latest session.")
@show_sql
@flags.of(Length, NextOptions)
@flags.output
@flags.data
def next_songs(**options: Any) -> None:
    """List the best songs to play next."""
    if bool(options["songs"]) == (options["user"] is not None):
        raise click.UsageError("Give either --song or --user.")
    _answer("next", options)


@click.command(
    context_settings=MORE_FILES,
    epilog=examples(
        'radio --db music.duckdb --song "Artist - Title" -n 50 --output radio.xspf',
        "radio --db music.duckdb --user USER --adventure 0.8 --seed 7",
    ),
)
@option("--song", "songs", multiple=True, help=f"Stay near this. {SEED_HELP} Repeatable.")
@option("--user", help="Stay near what this user played last.")
@history_file
@show_sql
@flags.of(RadioLength, RadioOptions)
@flags.output
@flags.data
def radio(**options: Any) -> None:
    """Make a playlist that flows from song to song."""
    _take_more_files(options)
    if bool(options["songs"]) + (options["user"] is not None) + bool(options["file"]) != 1:
        raise click.UsageError("Give one of --song, --user and --history.")
    _answer("radio_from_history" if options["file"] else "radio", options)


@click.command(epilog=examples('similar --db music.duckdb --song "Artist - Title"'))
@option("--song", required=True, help=SEED_HELP)
@show_sql
@flags.of(Length, SimilarOptions)
@flags.output
@flags.data
def similar(**options: Any) -> None:
    """List the songs most similar to one."""
    _answer("similar", options)


@click.command(
    context_settings=MORE_FILES,
    epilog=examples(
        'explain --db music.duckdb --user USER --song "Title"',
        'explain --db music.duckdb --from "One title" --from "Another" --song "Title"',
    ),
)
@option("--song", required=True, help=SONG_HELP)
@option("--user", help="For this user of the data.")
@option("--from", "songs", multiple=True, help="For someone who heard this song. Repeatable.")
@weights
@history_file
@show_sql
@flags.of(ExplainOptions)
@flags.output
@flags.data
def explain(**options: Any) -> None:
    """Split a song's score among the songs that someone has heard."""
    _take_more_files(options)
    endings = [ending for name, ending in ASKERS.items() if options[name]]
    if len(endings) != 1:
        raise click.UsageError("Give one of --user, --from and --history.")
    if options["weights"] and not options["songs"]:
        raise click.UsageError("--weight goes with --from, one for each.")
    _answer(f"explain{endings[0]}", options)


@click.command(epilog=examples("search --db music.duckdb harbour waltz"))
@click.argument("text", nargs=-1, required=True)
@show_sql
@flags.of(Length)
@flags.output
@flags.data
def search(text: tuple[str, ...], **options: Any) -> None:
    """Find songs by words of their artist and title."""
    _answer("search", {"text": " ".join(text), **options})


@click.command(
    context_settings=MORE_FILES,
    epilog=examples(
        "history --db music.duckdb --user USER", "history --db music.duckdb --file scrobbles.csv"
    ),
)
@option("--user", help="A user of the data.")
@option(
    "--file", type=FILE, multiple=True, help="An exported history: shows what each song matches."
)
@show_sql
@flags.of(HistoryLength)
@flags.output
@flags.data
def history(**options: Any) -> None:
    """List what someone has heard, most played first."""
    _take_more_files(options)
    if (options["user"] is None) == (not options["file"]) or (options["file"] and options["n"]):
        raise click.UsageError("Give either --user, with or without -n, or --file.")
    if options["show_sql"] and options["file"]:
        raise click.UsageError("--show-sql prints the SQL for --user.")
    _answer("match_history" if options["file"] else "history", options)


@click.command(epilog=examples("popular --db music.duckdb --min-year 2000 --max-per-artist 1"))
@option("--user", help="Leave out what this user has heard.")
@show_sql
@flags.of(Length, PopularOptions)
@flags.output
@flags.data
def popular(**options: Any) -> None:
    """List the songs with the most listeners, or the most recent listeners."""
    _answer("popular", options)


@click.command(epilog=examples("info --db music.duckdb"))
@flags.output
@flags.data
def info(**options: Any) -> None:
    """Say what the store holds."""
    _answer("info", options)


def _take_more_files(options: Options) -> None:
    extra = click.get_current_context().args
    if extra and not options["file"]:
        raise click.UsageError(f"Got unexpected extra argument ({' '.join(extra)})")
    options["file"] += tuple(extra)


def _answer(method: str, options: Options, *, stats: bool = False) -> None:
    """Writes what this method of `Recommender` answers, or prints its SQL."""
    shown = options.pop("show_sql", None)
    if shown and options["output"]:
        raise click.UsageError("--show-sql prints the SQL, so it takes no --output.")
    if method.endswith("_from"):
        refuse_recency(options)
    of_history = history_reading(options) if options.get("file") else {}
    with answering(options) as (recommender, writer):
        answerer = recommender.showing_sql(full=shown == "full") if shown else writer
        answer = getattr(answerer, method)(**options, **of_history)
        if shown:
            click.echo(terminal_text(answer))
        if stats:
            [(heard, songs, cells)] = recommender.stats(options["user"]).to_numpy()
            click.echo(
                f"Songs the user has heard: {heard:,}\nSongs in the data: {songs:,}\n"
                f"Non-zero cells in the similarity matrix: {cells:,}",
                err=True,
            )


COMMANDS = (recommend, next_songs, radio, similar, explain, search, history, popular, info)
