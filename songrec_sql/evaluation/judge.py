"""Ranks songs for the test users by one model after another, and measures each model's lists."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Sequence
from typing import Any

from songrec_sql.db import progress
from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.models.building import build
from songrec_sql.models.ease.learning import solve
from songrec_sql.options.building import DEFAULT_NEIGHBOURS, DEFAULT_WEIGHTS
from songrec_sql.options.model import Model
from songrec_sql.options.protocols import Protocol
from songrec_sql.query import batch
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

Result = dict[str, Any]
Advance = Callable[[float], None]

BYTES_PER_PAIR = 24
# Past this many pairs, plain Jaccard is faster from an index, whose bounds keep it exact.
MOST_PAIRS_WITHOUT_INDEX = 150_000_000
MOST_SUMS_PER_BLOCK, BYTES_PER_SUM = 4_000_000, 300


class Judge:
    """Judges on the first `users` askers. What one model counted or learned serves the next."""

    def __init__(self, store: Store, protocol: Protocol, users: int) -> None:
        self.store, self.protocol, self.users = store, protocol, users
        self.may_index = not protocol.withholds_users
        self._alphas: Sequence[float] = ()
        self._counted: object = None
        self._loaded: object = None

    def work(self) -> tuple[int, int]:
        """At most how many pairs of songs a counted model needs, and how many terms it adds."""
        [(pairs, terms)] = self.store.run("evaluation/work", users=self.users)
        return pairs, terms

    def artist_terms(self) -> int:
        """How many terms an artist boost adds."""
        [(terms,)] = self.store.run("evaluation/artist_work", users=self.users)
        return int(terms)

    def typical_similarity(self) -> float | None:
        """The scale of the similarities of the model judged last, if it has any."""
        [(similarity,)] = self.store.run("evaluation/typical_similarity", users=self.users)
        return similarity and float(similarity)

    def room_for_pairs(self) -> int:
        return self.store.engine.memory_bytes() // BYTES_PER_PAIR

    def expect(self, alphas: Sequence[float]) -> None:
        """Has one count of the pairs serve rp3beta with any of these."""
        self._alphas = tuple(alphas)

    def popularity(self) -> Result:
        self.store.run("evaluation/clear_lists")
        self._load(None, source=None)
        self._rank(Model(), range(self.users), 2 * self.protocol.at, lambda _: None)
        return self._measure("popularity")

    def judge(self, model: Model, *, indexed: bool = False, k: int | None = None) -> Result:
        """`k` is how many neighbours or weights each song keeps, if `indexed` or for EASE."""
        self.store.run("evaluation/clear_lists")
        name = str(model)
        if model.measure == "ease":
            self._rank_listed(model, "weights", k or DEFAULT_WEIGHTS)
            name += f", from {k} weights" if k else ""
        elif indexed:
            k = k or DEFAULT_NEIGHBOURS
            self._rank_listed(model, "neighbours", k)
            name += f", from {k} neighbours"
        else:
            self._rank_counted(model)
        return self._measure(name)

    def _rank_listed(self, model: Model, source: str, k: int) -> None:
        everyone = range(self.users)
        if self._loaded != (key := (model.built_part(), everyone, k)):
            if source == "weights":
                [(heard,)] = self.store.run("evaluation/heard_songs", users=self.users)
                solve(self.store, model, k, heard)
            else:
                self._index(model, k)
            self._load(key, source=source, k=k)
        sizes = self.store.state.sizes
        with progress.count("Recommending", self.users) as advance:
            self._rank(model, everyone, k * sizes.listens / sizes.users, advance)

    def _rank_counted(self, model: Model) -> None:
        pairs, terms = self.work()
        room = self.room_for_pairs()
        if self.may_index and model == Model() and pairs > min(room, MOST_PAIRS_WITHOUT_INDEX):
            self._rank_from_index()
            return
        if model.measure == "rp3beta" and model.alpha not in self._alphas:
            self.expect([*self._alphas, model.alpha])
        size = self.users if pairs <= room else math.ceil(self.users * room / terms)
        with progress.count("Recommending", self.users) as advance:
            for group in _runs(range(self.users), size):
                if self._counted != (group, self._alphas):
                    self.store.run(
                        "evaluation/pair_counts",
                        first=group[0],
                        last=group[-1],
                        alphas=self._alphas,
                    )
                    self._counted = (group, self._alphas)
                if self._loaded != (key := (model.built_part(), group)):
                    self._load(key, source="counts", model=model, alphas=self._alphas)
                self._rank(model, group, terms / self.users, advance)

    def _rank_from_index(self) -> None:
        store = self.store
        self._index(Model(), 1)
        users = [user for (user,) in store.run("evaluation/user_ids", users=self.users)]
        with batch.recommending(store, None, users, {"n": self.protocol.at}, None) as query:
            store.run("evaluation/served_lists", recommendations=query)

    def _index(self, model: Model, k: int) -> None:
        log.info("Indexing a temporary copy of the training listens.")
        build(self.store, None, model, k)

    def _load(self, key: object, **context: object) -> None:
        self.store.run("evaluation/similarities", **context)
        self._loaded = key

    def _rank(self, model: Model, askers: range, terms_each: float, advance: Advance) -> None:
        engine, song_keys = self.store.engine, self.store.state.sizes.song_keys
        if model.artist_boost:
            terms_each += self.artist_terms() / self.users
        is_dense = terms_each > song_keys / 2
        sums = min(MOST_SUMS_PER_BLOCK, engine.memory_bytes() // BYTES_PER_SUM)
        sums_each = (song_keys if is_dense else terms_each) + self.protocol.at
        # An asker and a song share one 32-bit number.
        for block in _runs(askers, int(min(sums / sums_each, 2**31 / song_keys))):
            with engine.tuned(JOINS_AS_WRITTEN):
                self.store.run(
                    "evaluation/lists",
                    first=block[0], last=block[-1], n=self.protocol.at, model=model,
                    is_plain=model == Model(), is_dense=is_dense and song_keys <= sums,
                )  # fmt: skip
            advance(len(block))

    def _measure(self, name: str) -> Result:
        query = self.store.render(
            "evaluation/metrics", protocol=self.protocol, n=self.protocol.at, users=self.users
        )
        cursor = self.store.engine.connection.execute(query)
        names = [column[0] for column in cursor.description]
        return {"model": name, **dict(zip(names, cursor.fetchall()[0], strict=True))}


def _runs(askers: range, size: int) -> list[range]:
    size = max(1, size)
    return [askers[start : start + size] for start in range(0, len(askers), size)]
