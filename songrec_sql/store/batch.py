"""The inputs of one load or add, and how they are to be read."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

from songrec_sql import inputs
from songrec_sql.errors import InputError
from songrec_sql.options.data import ReadOptions, Subset
from songrec_sql.options.kinds import declared, flag_of, take
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# These describe one file's accidents, and not how a service writes its logs.
NOT_REMEMBERED = ("encoding", "skip_bad_rows")


class Batch:
    """Listens and metadata that go into a store together, and the checked options for them."""

    def __init__(self, listens: Any, metadata: Any, options: Mapping[str, Any]) -> None:
        self.listens, self.metadata = _several(listens), _several(metadata)
        self.options = options
        self.reading, self.subset = take(ReadOptions, dict(options)), take(Subset, dict(options))

    def paths(self) -> list[Path]:
        sources = [*self.listens, *self.metadata, self.options["mismatches"]]
        return [Path(s).absolute() for s in sources if isinstance(s, str | os.PathLike)]

    def chosen_reading(self) -> dict[str, Any]:
        """The options for reading that the caller set, and that later files should get too."""
        return {
            name: self.options[name]
            for name, option in declared(ReadOptions).items()
            if name not in NOT_REMEMBERED and self.options[name] not in (None, option.default)
        }

    @contextmanager
    def staged(self, store: Store) -> Iterator[inputs.StagedListens]:
        """The listens, read as the store's earlier ones were unless that does not fit them."""
        engine, chosen = store.engine, self.chosen_reading()
        remembered = {k: v for k, v in store.state.reading.items() if k not in chosen}
        can_read_again = all(Path(path).is_file() or Path(path).is_dir() for path in self.paths())

        def stage(stack: ExitStack, extra: Mapping[str, Any]) -> inputs.StagedListens:
            reading = cast(ReadOptions, {**self.reading, **extra})
            return stack.enter_context(
                inputs.stage_listens(engine.connection, self.listens, reading, engine.scratch)
            )

        with ExitStack() as stack:
            try:
                with ExitStack() as attempt:
                    staged = stage(attempt, remembered)
                    _refuse_positions_under_a_header(staged, remembered, store.state.had_header)
                    stack.push(attempt.pop_all())
                if remembered and self.listens:
                    flags = " ".join(f"{flag_of(k)} {v}" for k, v in remembered.items())
                    log.info(f"Read as the store's earlier files were: {flags}")
            except InputError as error:
                if not (remembered and can_read_again):
                    raise
                try:
                    staged = stage(
                        stack,
                        {k: v for k, v in remembered.items() if k in ("min_seconds", "time_zone")},
                    )
                except InputError:
                    raise error from None
            yield staged


def _refuse_positions_under_a_header(
    staged: inputs.StagedListens, remembered: Mapping[str, Any], had_header: bool
) -> None:
    is_by_position = any(k.endswith("_column") and v.isdigit() for k, v in remembered.items())
    for part in staged.parts:
        if is_by_position and bool(part.table.header) != had_header:
            raise InputError(
                f"{part.table.name}: is not laid out as the store's earlier files were. "
                "Name its columns with --user-column and --song-column."
            )


def _several(sources: Any) -> list[inputs.Source]:
    if sources is None:
        return []
    is_one = isinstance(sources, str | os.PathLike) or inputs.is_frame(sources)
    return [sources] if is_one else list(sources)
