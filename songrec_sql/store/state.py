"""What a store records about itself. The saved SQL is written for this state."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from songrec_sql.options.building import DEFAULT_WEIGHTS
from songrec_sql.options.measures import MEASURES
from songrec_sql.options.model import Model
from songrec_sql.options.own_columns import OwnColumn
from songrec_sql.options.sequence import NextModel

FORMAT_VERSION = 4
# Past this, so few users' pair counts fit in memory together that they have little to share.
MOST_LISTENS_TO_SHARE = 5_000_000
JACCARD = Model()


def roughly(size: int) -> int:
    """At most an eighth more. SQL that is written for this seldom needs writing again."""
    step = 1 << max(0, size.bit_length() - 4)
    return -(-size // step) * step


@dataclass(frozen=True)
class Sizes:
    users: int = 0
    songs: int = 0
    listens: int = 0
    most_listeners: int = 0
    song_keys: int = 0
    heard_keys: int = 0
    """Every song's key is below the first, and every heard song's below the second."""
    has_times: bool = False
    has_order: bool = False
    is_small: bool = True

    @property
    def key_limit(self) -> int:
        return roughly(self.heard_keys)

    @property
    def listener_limit(self) -> int:
        return roughly(self.most_listeners)

    def __str__(self) -> str:
        return f"Users: {self.users:,}; songs: {self.songs:,}; listens: {self.listens:,}."


class Added(NamedTuple):
    """What became of the rows of an `add`."""

    new: int
    known: int
    left_out: int

    def __str__(self) -> str:
        return f"New rows: {self.new:,}; known: {self.known:,}; left out: {self.left_out:,}."


@dataclass(frozen=True)
class Built:
    """An index or learned weights, and how many listens the store had when it was built."""

    model: Model
    k: int
    listens: int
    in_blocks: bool = False
    revision: int = 0


class Followers(NamedTuple):
    """The table of followers, and the store's revision when it was built."""

    model: NextModel
    revision: int


@dataclass(frozen=True)
class State:
    schema: str = field(default_factory=lambda: f"songrec_{os.urandom(4).hex()}")
    lasting: bool = True
    sizes: Sizes = Sizes()
    subset: str = ""
    source_digests: tuple[str, ...] = ()
    index: Built | None = None
    weights: Built | None = None
    default_model: Model | None = None
    followers: Followers | None = None
    next_model: NextModel | None = None
    format: int = FORMAT_VERSION
    salt: str = field(default_factory=lambda: os.urandom(16).hex())
    revision: int = 0
    """Goes up whenever a play count changes."""
    reading: Mapping[str, Any] = field(default_factory=dict)
    had_header: bool = False
    """The options with which listens were last read, and whether those had a header."""
    own_columns: tuple[OwnColumn, ...] = ()
    sql_digests: Mapping[str, int] = field(default_factory=dict)

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=Model.values)

    @classmethod
    def from_json(cls, text: str) -> State:
        saved = json.loads(text)
        saved.pop("sql_fingerprint", None)  # Formats 1 to 3 have it.
        for name in ("index", "weights"):
            if saved[name]:
                saved[name] = Built(**{**saved[name], "model": Model(**saved[name]["model"])})
        saved["default_model"] = saved["default_model"] and Model(**saved["default_model"])
        if saved.get("followers"):
            model, revision = saved["followers"]
            saved["followers"] = Followers(NextModel(*model), revision)
        saved["next_model"] = saved.get("next_model") and NextModel(*saved["next_model"])
        saved["own_columns"] = tuple(OwnColumn(*own) for own in saved.get("own_columns", ()))
        saved["sizes"] = Sizes(**saved["sizes"])
        saved["source_digests"] = tuple(saved["source_digests"])
        return cls(**{"format": 2, **saved})

    def model_in(self, options: Mapping[str, Any]) -> Model | None:
        """The model that these options name, if any. On file, plain "ease" means its weights."""
        model = Model.chosen(options)
        has_settings = any(options.get(name) is not None for name in MEASURES["ease"])
        if model and model.measure == "ease" and not has_settings and self.weights and self.lasting:
            learned = {name: getattr(self.weights.model, name) for name in MEASURES["ease"]}
            return model.replace(**learned)
        return model

    def model_for(self, options: Mapping[str, Any]) -> Model:
        """The model that scores a call with these options."""
        return self.model_in(options) or self.default_model or JACCARD

    def next_model_for(self, options: Mapping[str, Any]) -> NextModel:
        return (self.next_model or NextModel()).changed_by(options)

    def has_followers(self, model: NextModel) -> bool:
        """Whether the index has what this model would count from today's plays."""
        return self.followers == Followers(model.built_part(), self.revision)

    def next_remarks(self) -> str:
        """What follows a model's name in an answer from the table of followers."""
        is_stale = self.followers and self.followers.revision != self.revision
        return ", from the index" + (", stale: built before the last plays" if is_stale else "")

    def built_for(self, model: Model) -> Built | None:
        """The index or the weights of this model, if the store has them."""
        built = self.weights if model.measure == "ease" else self.index
        return built if built and built.model == model.built_part() else None

    def listens_since(self, built: Built) -> int:
        return self.sizes.listens - built.listens

    def is_stale(self, built: Built) -> bool:
        lacks_plays = built.model.confidence and built.revision != self.revision
        return bool(self.listens_since(built) or lacks_plays)

    @property
    def is_large(self) -> bool:
        return self.sizes.listens > MOST_LISTENS_TO_SHARE

    @property
    def metadata_columns(self) -> list[str]:
        """Those of the view song_metadata."""
        usual = "song_id title artist release year location duration musicbrainz_id"
        return [*usual.split(), *(own.name for own in self.own_columns)]

    def describe(self, built: Built | None) -> str:
        return f"{built.model}{self.remarks(built)}" if built else "none"

    def remarks(self, built: Built | None) -> str:
        """What follows a model's name in an answer from this index or these weights."""
        if built is None:
            return ""
        stale = self._staleness(built)
        if built.model.measure != "ease":
            return f", from {built.k} neighbours{stale}"
        size = f", from {built.k} weights" if built.k != DEFAULT_WEIGHTS else ""
        method = ", solved in blocks" if built.in_blocks else ""
        return f"{size}{method}{stale}{stale and '; Jaccard where no heard song is known'}"

    def _staleness(self, built: Built) -> str:
        missing = self.listens_since(built)
        share = missing / self.sizes.listens
        lacking = f"{missing:,} listens ({share:.2%})" if missing else "plays"
        return f", stale: built before the last {lacking}" if self.is_stale(built) else ""
