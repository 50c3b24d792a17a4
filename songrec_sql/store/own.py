"""Keeps the user's own tables, views and macros from being overwritten by ours."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection

import duckdb

from songrec_sql.db.expressions import identifier
from songrec_sql.errors import StoreError
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# Ends the comment of each of our views and macros. CREATE OR REPLACE drops a comment.
MARK = " (songrec)"
# Formats 1 and 2 had no mark. There, ours are those with one of these names and any comment.
UNMARKED = {
    "plays", "songs", "song_listeners", "neighbours", "weights", "song_intersections",
    "song_jaccard", "user_song_jaccard", "recommend", "recommend_from", "recommend_all",
    "similar_songs", "explain", "explain_from", "search", "history", "popular", "match_history",
    "stats", "info",
}  # fmt: skip


def make_room(store: Store, views_sql: str, macros: Collection[str]) -> bool:
    """Moves aside what the user has under the names of these views and macros.

    Says whether all of ours must be saved again, because a name is now empty or marks are lost.
    """
    views = re.findall(r"(?m)^CREATE OR REPLACE VIEW (\w+)", views_sql)
    objects = store.run("store/public_objects")
    names = {name.lower() for _, name, _, _ in objects}
    has_marks = any((comment or "").endswith(MARK) for _, _, comment, _ in objects)
    # EXPORT DATABASE drops every comment.
    is_imported, has_moved = bool(store.state.sql_digests) and not has_marks, False
    for kind, name, comment, overloads in objects:
        is_ours = is_imported or (
            comment and (comment.endswith(MARK) if has_marks else name in UNMARKED)
        )
        if (is_ours and kind != "TABLE") or name.lower() not in (macros if overloads else views):
            continue
        aside = f"{name}_own"
        while aside.lower() in names:
            aside += "_own"
        noun = kind.split()[0].lower()
        try:
            if overloads:  # DuckDB cannot rename a macro, nor tell its defaults.
                forms = ", ".join(
                    f"({', '.join(map(identifier, parameters))}) AS TABLE ({body})"
                    for parameters, body in overloads
                )
                store.engine.rows(f"CREATE MACRO {identifier(aside)}{forms}")
            else:
                store.engine.rows(f"ALTER {kind} {identifier(name)} RENAME TO {identifier(aside)}")
        except (duckdb.DependencyException, duckdb.CatalogException, duckdb.BinderException) as e:
            raise StoreError(
                f"The store needs the name of your {noun} {name}. Give it another, with "
                f"songrec shell --write. {str(e).splitlines()[0]}"
            ) from e
        remark = ", without its default arguments" if overloads else ""
        log.warning(f"The store needs the name {name}. Your {noun} is now {aside}{remark}.")
        has_moved = True
    return has_moved or is_imported
