"""The commands for looking around: SQL, the DuckDB shell, the demo and completion."""

from __future__ import annotations

import signal
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click
from click import option

from songrec_sql.cli import flags
from songrec_sql.cli.flags import examples
from songrec_sql.cli.opening import answering, open_data
from songrec_sql.db.engine import Engine
from songrec_sql.db.expressions import literal
from songrec_sql.errors import QueryError
from songrec_sql.options.data import Resources
from songrec_sql.options.kinds import take
from songrec_sql.store.files import lending, rewriting, shell_program

write = option("--write", is_flag=True, help="Open the store for writing, to keep your own tables.")


@click.command(
    epilog=examples("""sql --db music.duckdb "FROM recommend('USER', n := 5)" """.strip())
)
@click.argument("statement", metavar="QUERY")
@write
@flags.output
@flags.data
def sql(statement: str, write: bool, **options: Any) -> None:
    """Run SQL on the views and macros. With QUERY -, read it from standard input."""
    _refuse_writing_nowhere(write, options)
    with answering(options) as (_, writer):
        try:
            writer.sql(sys.stdin.read() if statement == "-" else statement, write=write)
        except QueryError as error:
            if "attached in read-only mode" not in str(error):
                raise
            raise QueryError(f"{error} To change the store, add --write.") from error


@click.command(epilog=examples("shell --db music.duckdb"))
@write
@flags.data
@click.pass_context
def shell(context: click.Context, /, write: bool, **options: Any) -> None:
    """Open DuckDB's own shell on the data."""
    _refuse_writing_nowhere(write, options)
    program = shell_program()
    resources = take(Resources, dict(options))
    with closing(Engine(resources)) as engine, engine.translating_errors(), ExitStack() as stack:
        store = engine.scratch() / "music.duckdb" if options["triplets"] else options["db"]
        if not (write and store):
            open_data(options, temporary_store=engine.scratch() / "music.duckdb").close()
        path = Path(store).resolve()
        if write:
            copy = stack.enter_context(rewriting(path, resources))
            path, engine = stack.enter_context(lending(copy)), copy.engine
        settings = "".join(f"SET {k} = {literal(v)};" for k, v in engine.settings().items())
        command = [program, "-cmd", settings, *([] if write else ["-readonly"])]
        with subprocess.Popen([*command, str(path)]) as process:
            # Ctrl-C is for the shell's query.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                code = process.wait()
            finally:
                process.terminate()
    context.exit(code)


def _refuse_writing_nowhere(write: bool, options: dict[str, Any]) -> None:
    if write and options["triplets"]:
        raise click.UsageError("--write needs --db: with --triplets nothing is kept.")


@click.command(epilog=examples("demo", "demo --scale 1 --dir big"))
@option("--dir", "folder", type=click.Path(file_okay=False, path_type=Path), default="songrec-demo",
        show_default=True, help="Where the files go.")  # fmt: skip
@option("--scale", type=click.FloatRange(0.0001, 100), help="Size, as a share of 48 million rows.")
@option("--seed", type=click.IntRange(0, 2**32 - 1), default=1, help="For the generator.")
@flags.resources
def demo(folder: Path, scale: float | None, seed: int, **resources: Any) -> None:
    """Make a store of invented songs and listeners, and show what it can do."""
    from songrec_sql.demo import tour

    store, user = tour.make_store(folder, scale, seed, resources)
    tour.show(store, user, resources)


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
