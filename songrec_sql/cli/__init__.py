"""The `songrec` command: a thin skin on `Recommender`."""

import atexit
import gc

from songrec_sql.cli import asking, changing, comparing, evaluating, exploring
from songrec_sql.cli.group import main

__all__ = ["main"]

# Python's last search for garbage would be a twentieth of a quick command.
atexit.register(gc.freeze)

for module in (changing, asking, comparing, evaluating, exploring):
    for command in module.COMMANDS:
        main.add_command(command)
