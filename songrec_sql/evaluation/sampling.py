"""How much of the data a search has time for: a share of the songs, then some of the users."""

from __future__ import annotations

import logging
import math
from dataclasses import dataclass

from songrec_sql.db.engine import Engine
from songrec_sql.evaluation.judge import BYTES_PER_PAIR, Judge

log = logging.getLogger("songrec_sql")

# Past this budget, more time is shared between more data and more trials.
SHORT_BUDGET = 40
# For each second of budget: the terms of one trial, and the steps of the one count of pairs.
TERMS_PER_SECOND, CO_LISTENS_PER_SECOND = 3_000_000, 1_500_000
# Up to here all songs are kept. Most pairs of songs in larger data are counted twice or more.
MOST_CO_LISTENS_UNSAMPLED, CO_LISTENS_PER_PAIR = 200_000_000, 2
FEWEST_USERS, FEWEST_SONGS = 100, 5_000


@dataclass(frozen=True)
class Effort:
    """A search's budget in seconds, and the share of the songs if the caller chose one."""

    budget: float
    song_share: float | None = None

    def sample_songs(self, engine: Engine, listens: str, seed: int) -> str:
        """The name of the listens to tune on.

        A song that is kept keeps all its listeners, so its similarities are the true ones.
        """
        [(songs, co_listens)] = engine.run("evaluation/song_draws", listens=listens, seed=seed)
        share = self.song_share or self.share_of_songs(songs, co_listens, engine.memory_bytes())
        if share == 1 or not songs:
            return listens
        log.info(
            f"Tuning on a sample of the {songs:,} songs: --song-share {share}. "
            "Its scores only compare the models: evaluate gives the real ones."
        )
        if self.song_share and share * songs < FEWEST_SONGS:
            log.warning(f"With under {FEWEST_SONGS:,} songs, a poor model may win.")
        engine.run("evaluation/song_sample", listens=listens, share=float(share))
        return "sampled_listens"

    def share_of_songs(self, songs: int, co_listens: int, memory_bytes: int) -> float:
        if co_listens <= MOST_CO_LISTENS_UNSAMPLED:
            return 1
        room = CO_LISTENS_PER_PAIR * memory_bytes / BYTES_PER_PAIR
        allowed = min(CO_LISTENS_PER_SECOND * self._seconds(), room)
        share = min(1, max(math.sqrt(allowed / co_listens), FEWEST_SONGS / songs))
        return float(f"{share:.2g}")

    def drop_users(self, judge: Judge) -> None:
        """Until a trial is quick, and their pair counts can be kept between trials."""
        while judge.users > FEWEST_USERS:
            pairs, terms = judge.work()
            if pairs <= judge.room_for_pairs() and terms <= TERMS_PER_SECOND * self._seconds():
                return
            judge.users = max(FEWEST_USERS, math.floor(judge.users * 0.9))

    def _seconds(self) -> float:
        return min(self.budget, math.sqrt(self.budget * SHORT_BUDGET))
