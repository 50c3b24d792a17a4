"""Adds a batch to a store, so that each play counts once."""

from __future__ import annotations

import logging
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

from songrec_sql import inputs
from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.errors import InputError, StoreError, some
from songrec_sql.options.kinds import as_flags
from songrec_sql.options.own_columns import OwnColumn
from songrec_sql.store import ledger
from songrec_sql.store.batch import Batch
from songrec_sql.store.gathering import Gathered, gather
from songrec_sql.store.loading import take_in
from songrec_sql.store.saving import save
from songrec_sql.store.state import Added
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

MOST_SONGS_OF_A_PERSON = 30_000


class _Read(NamedTuple):
    sifted: ledger.Sifted
    gathered: Gathered
    forgotten: list[tuple[int, int, int]]
    """For each source, the rows that are left out, and those of them with no exact time."""


def add_batch(store: Store, batch: Batch) -> Added:
    """Takes the batch in, in one transaction."""
    if store.state.subset:
        raise StoreError(
            f"This store is a subset ({store.state.subset}). It lacks the listens that were left "
            "out, so adding could not give what a fresh load would. Load all the files again."
        )
    engine, subset = store.engine, as_flags(batch.subset)
    with batch.staged(store) as staged:
        stage_metadata = inputs.open_metadata(
            engine.connection, batch.metadata, staged, staged.options, engine.scratch
        )
        inputs.stage_mismatches(engine.connection, batch.options["mismatches"])
        sifted, gathered, forgotten = staged.scan(lambda: _read(store, batch, staged))
        with engine.step("Reading metadata"):
            own_columns = stage_metadata(store.state.own_columns)
            _drop_forgotten_metadata(store, batch)
            [(songs_described, songs_heard)] = store.run("load/described_songs")
        untimed = Counter(gathered.untimed_rows) + Counter({row[0]: row[2] for row in forgotten})
        with store.transaction():
            described = _take_details(store, own_columns)
            taken = take_in(store, gathered)
            if not taken.rows and not store.state.sizes.listens:
                left = f" left after {subset}" if subset else ""
                raise InputError(f"{', '.join(staged.names) or 'The input'} has no listens{left}.")
            [(readmitted,)] = store.run("store/readmit", ids=batch.options["readmit"] or [])
            if sifted.record(untimed) | bool(taken.rows or taken.names or described or readmitted):
                revision = store.state.revision + bool(taken.rows)
                save(store, subset=subset, revision=revision, **_habits(store, batch, staged))
    if taken.rows > MOST_SONGS_OF_A_PERSON:
        for user, songs in store.run("load/longest_history", songs=MOST_SONGS_OF_A_PERSON):
            log.warning(
                f"The user {some([user])} has {songs:,} songs, and makes each similar to all the "
                "others. If that is no person, forget them: the index gets faster and better."
            )
    if taken.rows and store.state.sizes.has_times:
        [(future, latest)] = store.run("notices/future_plays", after=taken.last_arrival)
        if future:
            log.warning(
                f"Plays dated in the future: {future:,}, up to {latest}. They count as plays, "
                "but not as recent ones. Check the clock of what logged them."
            )
    barred = sum(rows for _, rows, _ in forgotten)
    if barred:
        log.warning(f"Left out {barred:,} plays of forgotten users or songs (see --readmit).")
    if songs_described or batch.metadata:
        log.info(f"Songs in the metadata: {songs_described:,}; with a listener: {songs_heard:,}.")
    known = sifted.known_rows + gathered.rows - taken.rows
    added = Added(taken.rows, known, barred + sum(part.left_out for part in staged.parts))
    log.info(f"{added} {store.state.sizes}")
    return added


def carry_over(store: Store) -> None:
    """Gives a new store what the one that it replaces has forgotten, and its next model."""
    if store.replaced and store.replaced.format >= 3:
        store.state = replace(
            store.state, salt=store.replaced.salt, next_model=store.replaced.next_model
        )
        if saved := store.state.next_model:
            log.info(f"Kept {saved} as the store's model of what plays next.")
        forgotten = f"{store.state.schema}.forgotten"
        store.engine.rows(f"INSERT INTO {forgotten} FROM old.{store.replaced.schema}.forgotten")


def _read(store: Store, batch: Batch, staged: inputs.StagedListens) -> _Read:
    """Fills temporary tables only, so it can run again if an input proves to have changed."""
    engine, listens, forgotten = store.engine, "unseen_listens", []
    force, only_new, totals = (bool(batch.options.get(k)) for k in ("force", "only_new", "totals"))
    sifted = ledger.sift(store, staged, force=force, only_new=only_new, totals=totals)
    if _has_forgotten(store):
        readmitted = batch.options["readmit"] or []
        if readmitted:
            sifted.known_rows -= store.run("load/readmitted", ids=readmitted)[0][0]
            listens = "regained_listens"
        forgotten = store.run(
            "load/admitted", listens=listens, readmitted=readmitted, totals=totals
        )
        listens = "admitted_listens"
    if as_flags(batch.subset):
        with engine.step("Choosing the subset"), engine.tuned(JOINS_AS_WRITTEN):
            store.run("load/subset", listens=listens, subset=batch.subset)
        listens = "subset_listens"
    gathered = gather(
        engine,
        listens,
        has_events=any(part.has_times or part.has_sessions for part in staged.parts),
        totals=totals,
        totalling=[part.number for part in staged.parts if part.table.holds_totals],
    )
    with engine.step("Reading titles"):
        inputs.stage_titles(engine.connection, staged)
    return _Read(sifted, gathered, forgotten)


def _has_forgotten(store: Store) -> bool:
    return bool(store.engine.rows(f"FROM {store.state.schema}.forgotten LIMIT 1"))


def _drop_forgotten_metadata(store: Store, batch: Batch) -> None:
    if _has_forgotten(store):
        [(songs,)] = store.run("load/admitted_metadata", readmitted=batch.options["readmit"] or [])
        if songs:
            log.warning(f"Left out the metadata of {songs:,} forgotten song(s) (see --readmit).")


def _take_details(store: Store, own_columns: tuple[OwnColumn, ...]) -> bool:
    """Stores what the staged tracks say besides names, and tells whether any of it was new."""
    earlier, store.state = store.state.own_columns, replace(store.state, own_columns=own_columns)
    if own_columns == earlier and not store.run("load/has_details"):
        return False
    with store.engine.step("Storing metadata"):
        [(rows,)] = store.run("load/details", stored_fields=[own.field for own in earlier])
    store.run("load/finish_details")
    return bool(rows) or own_columns != earlier


def _habits(store: Store, batch: Batch, staged: inputs.StagedListens) -> dict[str, Any]:
    """How these files were read, for the next ones."""
    if not (staged.parts and batch.chosen_reading()):
        return {}
    reading = {name: value for name, value in staged.options.items() if name in store.state.reading}
    reading = {name: value for name, value in reading.items() if value is not None}
    return {
        "reading": reading | batch.chosen_reading(),
        "had_header": bool(staged.parts[0].table.header),
    }
