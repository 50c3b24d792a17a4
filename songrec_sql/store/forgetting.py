"""Removes users from a store."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence

from songrec_sql.errors import StoreError, UnknownUserError, some
from songrec_sql.store.state import Built
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")


def check_forgettable(store: Store, users: Sequence[str]) -> None:
    if unknown := store.unknown("users", users):
        raise UnknownUserError(f'Unknown user: "{unknown[0]}" has no listens in the data.')
    if len(set(users)) == store.state.sizes.users:
        raise StoreError("That would leave the store empty. Delete its file instead.")


def forget_users(store: Store, users: Sequence[str], rebuild: Callable[[Built], None]) -> None:
    """Removes the users, and has the index and weights that their listens went into rebuilt."""
    check_forgettable(store, users)
    earlier = [built for built in (store.state.index, store.state.weights) if built]
    with store.transaction():
        store.run("store/forget", user_ids=list(users))
        store.save(index=None, weights=None)
    for built in earlier:
        rebuild(built)
    log.info(f"Forgot {some(users)}. {store.state.sizes}")
    if own_tables := [name for (name,) in store.run("store/own_tables")]:
        log.warning(
            "Your own tables were copied unchanged, and may still hold the user: "
            + ", ".join(own_tables)
        )
