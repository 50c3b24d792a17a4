"""What a search is run on: a share of the songs, then some of the users.

Only counts of the data decide, never a clock or the memory limit, so every machine takes the same.
"""

from __future__ import annotations

import logging
import math
from typing import NamedTuple

from songrec_sql.db.engine import Engine
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# The work of one trial: the steps to count its pairs of songs, and the terms of its users' sums.
MOST_CO_LISTENS, MOST_TERMS = 200_000_000, 1_000_000_000
# A sample is smaller than that, since one solve of EASE on it must be quick too.
SAMPLED_CO_LISTENS = 25_000_000
FEWEST_USERS, FEWEST_SONGS = 100, 5_000


class Sample(NamedTuple):
    """`song_share` is the caller's, if they chose one."""

    song_share: float | None = None

    def of_songs(self, engine: Engine, listens: str, seed: int) -> str:
        """The name of the listens to tune on.

        A song that is kept keeps all its listeners, so its similarities are the true ones.
        """
        [(songs, co_listens)] = engine.run("evaluation/song_draws", listens=listens, seed=seed)
        share = self.song_share or share_of_songs(songs, co_listens)
        if share == 1 or not songs:
            return listens
        log.info(
            f"Tuning on a sample of the {songs:,} songs: --song-share {share}. "
            "Its scores only compare the models: evaluate gives the real ones."
        )
        if self.song_share and share * songs < FEWEST_SONGS:
            log.warning(f"With under {FEWEST_SONGS:,} songs, a poor model may win.")
        engine.run("evaluation/song_sample", listens=listens, share=float(share), seed=seed)
        return "sampled_listens"


def share_of_songs(songs: int, co_listens: int) -> float:
    if co_listens <= MOST_CO_LISTENS:
        return 1
    share = min(1, max(math.sqrt(SAMPLED_CO_LISTENS / co_listens), FEWEST_SONGS / songs))
    return float(f"{share:.2g}")


def drop_users(store: Store) -> None:
    """Keeps the first askers, as many as make a quick trial."""
    store.run("evaluation/user_sample", most_terms=MOST_TERMS, fewest=FEWEST_USERS)
