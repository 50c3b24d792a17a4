"""The `songrec` command: a thin skin on `Recommender`."""

from songrec_sql.cli import asking, changing, comparing, evaluating, exploring
from songrec_sql.cli.group import main

__all__ = ["main"]

for module in (changing, asking, comparing, evaluating, exploring):
    for command in module.COMMANDS:
        main.add_command(command)
