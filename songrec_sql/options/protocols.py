"""Which listens are hidden from a model, and how its lists are judged."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from songrec_sql.errors import OptionError
from songrec_sql.options.data import Subset
from songrec_sql.options.kinds import take

ACCURACY_METRICS = ("precision", "recall", "ndcg", "map", "hit_rate", "mrr", "hit_mrr")
METRICS = (*ACCURACY_METRICS, "novelty", "coverage")


class Protocol(NamedTuple):
    at: int
    hidden_share: float
    # That share is of each user's songs at random, or of the latest plays or sessions.
    hides: Literal["songs", "plays", "sessions"] = "songs"
    # The test users are this share of all, up to `most_users`. `max_users` of them are scored.
    user_share: float = 1
    most_users: int | None = None
    max_users: int | None = None
    min_listeners: int | None = None
    min_songs: int | None = None
    # No listen of the test users, nor of as many validation users, is learned from. Songs not
    # learned of are left out of the test.
    withholds_users: bool = False
    caps_recall: bool = False
    # What `tune` makes highest.
    metric: str = "ndcg"

    def changed_by(self, options: Mapping[str, Any]) -> "Protocol":
        return self._replace(**{name: options[name] for name in self._fields if options.get(name)})

    @property
    def subset(self) -> Subset:
        return take(Subset, self._asdict())


PROTOCOLS = {
    "holdout": Protocol(at=10, hidden_share=0.2),
    "msd": Protocol(at=500, hidden_share=0.5, user_share=0.1),
    "liang": Protocol(
        at=20,
        hidden_share=0.2,
        user_share=0.1,
        most_users=50_000,
        min_listeners=200,
        min_songs=20,
        withholds_users=True,
        caps_recall=True,
    ),
    "time": Protocol(at=10, hidden_share=0.1, hides="plays"),
    "next": Protocol(at=20, hidden_share=0.1, hides="sessions", metric="hit_mrr"),
}


def protocol_for(options: Mapping[str, Any]) -> Protocol:
    name = options.get("protocol") or ("time" if options.get("split_at") else "holdout")
    if options.get("split_at") and name != "time":
        raise OptionError("--split-at goes with --protocol time.")
    return PROTOCOLS[name].changed_by(options)
