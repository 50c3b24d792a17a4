"""What all commands share: notices, progress, signals, error messages and exit codes."""

from __future__ import annotations

import logging
import os
import re
import signal
import sys
from collections import Counter
from typing import Any

import click

from songrec_sql.cli.display import Display
from songrec_sql.db import progress
from songrec_sql.errors import OptionError, SongrecError
from songrec_sql.output import terminal_text
from songrec_sql.store import files

log = logging.getLogger("songrec_sql")


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        # Looked up each time: while a progress bar shows, sys.stderr prints above it.
        print(prefix + terminal_text(record.getMessage()), file=sys.stderr)


class Songrec(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        log.handlers = [Notices()]
        log.setLevel(logging.INFO)
        if sys.stderr.isatty():
            progress.display.set(Display().show)
        # Ending as on Ctrl-C removes the temporary files.
        for name in ("SIGTERM", "SIGHUP"):
            if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
                signal.signal(getattr(signal, name), signal.default_int_handler)
        files.published.set(None)
        try:
            return super().invoke(ctx)
        except SongrecError as error:
            message = self._with_flags(ctx, error) if isinstance(error, OptionError) else str(error)
            click.echo(f"Error: {terminal_text(message)}", err=True)
            ctx.exit(2 if isinstance(error, OptionError) else 1)
        except KeyboardInterrupt:
            saved = files.published.get()
            if saved and ctx.invoked_subcommand not in ("demo", "shell"):
                # Not a failure: a script that ran the write again could count it twice.
                click.echo(f"Interrupted too late to stop: {saved} has the change.", err=True)
                ctx.exit(0)
            click.echo("Interrupted.", err=True)
            ctx.exit(130)
        except BrokenPipeError:
            # Python flushes stdout once more on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, words = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(click.Context(command, ctx, name), words)
        return name, command, words

    def _with_flags(self, ctx: click.Context, error: OptionError) -> str:
        """The message, with Python's names such as min_year spelled as the command's flags."""
        command = self.commands[ctx.invoked_subcommand or ""]
        flags = {parameter.name: parameter.opts[-1] for parameter in command.params}
        return re.sub(
            r"(?<!\S)[a-z]+(_[a-z]+)+\b(?!=)", lambda m: flags.get(m[0], m[0]), str(error)
        )


def _refuse_repeats(context: click.Context, words: list[str]) -> None:
    """Click would keep the last value of an option that takes one, and drop the others."""
    _, _, given = context.command.make_parser(context).parse_args(list(words))
    for option, times in Counter(given).items():
        is_switch = (
            isinstance(option, click.Option) and option.is_flag and not option.secondary_opts
        )
        if times > 1 and not (option.multiple or is_switch):
            raise click.BadParameter("give it only once.", context, option)


@click.group(
    cls=Songrec,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: songrec demo",
)
@click.version_option(package_name="songrec-sql")
def main() -> None:
    """Exact, explained song recommendations from who listened to what."""
