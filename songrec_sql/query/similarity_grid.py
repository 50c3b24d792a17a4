"""What a heatmap shows: the answer of `recommend`, and that of `explain` for each of its songs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from songrec_sql.errors import QueryError
from songrec_sql.options.asking import ExplainOptions
from songrec_sql.options.kinds import take
from songrec_sql.output.heatmap import Grid
from songrec_sql.query.question import Asked
from songrec_sql.store.store import Store


def similarity_grid(
    store: Store, listed: pd.DataFrame, max_heard: int, options: Mapping[str, Any]
) -> Grid:
    """`listed` is what `recommend` gave one user with these options."""
    if listed.empty:
        raise QueryError("No song is left to recommend to this user, so there is nothing to draw.")
    user = listed["user_id"][0]
    scoring = {**take(ExplainOptions, dict(options)), "user": user}
    queries = {
        song: Asked("explain", scoring | {"song_id": song}).sql(store) for song in listed["song_id"]
    }
    cells = pd.concat(
        store.engine.connection.execute(query).df().assign(song_id=song)
        for song, query in queries.items()
    )
    shares = cells.groupby("heard_song_id")["share"].sum().round(12)
    strongest = shares.sort_values(ascending=False, kind="stable").index[:max_heard]
    heard = cells.drop_duplicates("heard_song_id").set_index("heard_song_id").loc[strongest]
    similarities = cells.pivot(index="song_id", columns="heard_song_id", values="similarity")
    return Grid(
        user=user,
        model=listed["model"][0] if "model" in listed else str(store.state.model_for(scoring)),
        candidates=_names(listed.set_index("song_id"), ["title", "artist"]),
        scores=listed["score"].tolist(),
        heard=_names(heard, ["title"]),
        heard_in_all=len(shares),
        similarities=similarities.reindex(index=list(queries), columns=strongest).to_numpy(),
    )


def _names(songs: pd.DataFrame, columns: list[str]) -> list[list[str]]:
    """A song with no title goes by its id, which is the frame's index."""
    return [
        [title if pd.notna(title) else song, *filter(pd.notna, others)]
        for song, title, *others in songs[columns].itertuples()
    ]
