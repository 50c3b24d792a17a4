"""The commands for looking around: SQL, the DuckDB shell, the demo and completion."""

from __future__ import annotations

import shlex
import signal
import subprocess
import sys
from contextlib import closing
from importlib.resources import files
from pathlib import Path
from typing import Any

import click
from click import option

from songrec_sql.cli import options as shared
from songrec_sql.cli.options import answering, examples
from songrec_sql.db.engine import Engine
from songrec_sql.db.templates import literal
from songrec_sql.errors import InputError, QueryError, StoreError
from songrec_sql.output import terminal_text
from songrec_sql.recommender import Recommender
from songrec_sql.settings import Resources

write = option("--write", is_flag=True, help="Open the store for writing, to keep your own tables.")


@click.command(
    epilog=examples("""sql --db music.duckdb "FROM recommend('USER', n := 5)" """.strip())
)
@click.argument("query")
@write
@shared.output
@shared.data
def sql(query: str, write: bool, **options: Any) -> None:
    """Run SQL on the views and macros. With QUERY -, read it from standard input."""
    _refuse_writing_nowhere(write, options)
    with answering(options) as (_, writer):
        try:
            writer.sql(sys.stdin.read() if query == "-" else query, write=write)
        except QueryError as error:
            if "attached in read-only mode" not in str(error):
                raise
            raise QueryError(f"{error} To change the store, add --write.") from error


@click.command(epilog=examples("shell --db music.duckdb"))
@write
@shared.data
@click.pass_context
def shell(context: click.Context, /, write: bool, **options: Any) -> None:
    """Open DuckDB's own shell on the data."""
    _refuse_writing_nowhere(write, options)
    program = files("duckdb_cli") / ("duckdb.exe" if sys.platform == "win32" else "duckdb")
    if not program.is_file():
        raise StoreError("The package duckdb-cli has no shell for this platform.")
    resources = {name: options[name] for name in ("memory_limit", "threads", "temp_dir")}
    with closing(Engine(Resources(**resources))) as engine:
        store = engine.scratch() / "music.duckdb" if options["triplets"] else options["db"]
        shared.open_data(options, temporary_store=engine.scratch() / "music.duckdb").close()
        settings = "".join(f"SET {k} = {literal(v)};" for k, v in engine.settings().items())
        command = [str(program), "-cmd", settings, *([] if write else ["-readonly"])]
        with subprocess.Popen([*command, str(Path(store).resolve())]) as process:
            # Ctrl-C is for the shell's query.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                context.exit(process.wait())
            finally:
                process.terminate()


def _refuse_writing_nowhere(write: bool, options: dict[str, Any]) -> None:
    if write and options["triplets"]:
        raise click.UsageError("--write needs --db: with --triplets nothing is kept.")


@click.command(epilog=examples("demo", "demo --scale 1 --dir big"))
@option("--dir", "folder", type=click.Path(file_okay=False, path_type=Path), default="songrec-demo",
        show_default=True, help="Where the files go.")  # fmt: skip
@option("--scale", type=click.FloatRange(0.0001, 100), help="Size, as a share of 48 million rows.")
@option("--seed", type=click.IntRange(0, 2**32 - 1), default=1, help="For the generator.")
@shared.resources
def demo(folder: Path, scale: float | None, seed: int, **resources: Any) -> None:
    """Make a store of invented songs and listeners, and show what it can do."""
    from songrec_sql.demo import generator

    marker = folder / "SYNTHETIC.txt"
    names = ("triplets.txt", "track_metadata.db", "music.duckdb")
    triplets, metadata, store = (folder / name for name in names)
    recipe = f"Invented by songrec demo, with scale {scale or 'small'} and seed {seed}.\n"
    is_ours = marker.is_file() and marker.read_text() == recipe
    if not is_ours and any(path.exists() for path in (triplets, metadata, store, marker)):
        raise InputError(f"{folder} holds files that this demo did not make. Choose another --dir.")
    size = generator.Size.scaled(scale) if scale else generator.DEMO_SIZE
    catalogue = generator.Catalogue(size, seed)
    if not store.exists():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            marker.write_text(recipe)
        except OSError as error:
            raise InputError(f"Cannot write in {folder}: {error.strerror}. Use --dir.") from error
        generator.write_triplets(catalogue, triplets)
        generator.write_metadata(catalogue, metadata)
        Recommender.from_files(triplets, metadata, store, **resources).close()
    user = catalogue.user_id(generator.DEMO_USER)
    with Recommender.open(store, **resources) as recommender:
        printer = recommender.writing_to(None)
        click.echo(
            "Every artist, song and listener here is invented.\n\nOne user plays these most:"
        )
        printer.history(user, 5)
        click.echo("\nSo we recommend:")
        printer.recommend(user, 5)
        best = recommender.recommend(user, 1).iloc[0]
    song = shlex.quote(f"{best['artist']} - {best['title']}")
    click.echo(
        terminal_text(
            f"\nTry next:\n  export SONGREC_DB={shlex.quote(str(store))}\n"
            f"  songrec recommend --user {user} --why\n"
            f"  songrec similar --song {song}\n"
            f"  songrec search {best['artist'].lower()}\n  songrec shell"
        )
    )


@click.command(
    epilog=examples("completion bash > ~/.local/share/bash-completion/completions/songrec")
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes a shell complete commands and options."""
    from click.shell_completion import shell_complete

    shell_complete(
        context.find_root().command, {}, "songrec", "_SONGREC_COMPLETE", f"{shell}_source"
    )


COMMANDS = (sql, shell, demo, completion)
