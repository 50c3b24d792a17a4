"""From a question's options to its SQL."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain
from typing import Any, NamedTuple

from songrec_sql.db.engine import JOINS_AS_WRITTEN, error_of
from songrec_sql.options.kinds import declared
from songrec_sql.options.model import MeasureOptions
from songrec_sql.options.questions import QUESTIONS
from songrec_sql.query.naming import filters_looked_up, looked_up
from songrec_sql.store.refusing import refusals, refusals_of_askers
from songrec_sql.store.resolving import resolved
from songrec_sql.store.state import State
from songrec_sql.store.store import Store

OF_THE_ASKER = {
    "user", "song", "seed_songs", "weights", "play_counts", "last_played", "seeds", "seed_rows",
    "has_artists", "shows_artists",
}  # fmt: skip


class Asked(NamedTuple):
    """A question with the options that are set, each of them checked."""

    name: str
    options: Mapping[str, Any]

    @property
    def takes_a_model(self) -> bool:
        """Whether the store's saved model, its index and its weights can apply."""
        return "artist_boost" in QUESTIONS[self.name].optional

    def check(self, state: State) -> None:
        """Raises the first reason that the store cannot answer."""
        name, options = self
        for holds, message in chain(
            refusals_of_askers(name, options), refusals(state, name, options)
        ):
            if holds:
                raise error_of(message)

    @property
    def settings(self) -> dict[str, Any]:
        """The options, with only a mark for those that say who asks."""
        return {name: name in OF_THE_ASKER or value for name, value in self.options.items()}

    def checked(self, store: Store) -> Asked:
        """The question, if the store can answer it, with the names in its filters looked up."""
        self.check(store.state)
        return Asked(self.name, {**self.options, **filters_looked_up(store, self.options)})

    def looked_up(self, store: Store) -> Asked:
        """The question with its other names looked up, as its SQL needs them."""
        if "seeds" in self.options:
            return self
        return Asked(self.name, {**self.options, **looked_up(store, *self)})

    def context(self, store: Store) -> dict[str, Any]:
        return resolved(store.state, *self)

    def sql(self, store: Store, **changes: object) -> str:
        """Its names must have been looked up."""
        template = f"questions/{QUESTIONS[self.name].template}"
        return store.render(template, **self.context(store) | changes).strip()


def needs_learning(state: State, asked: Asked) -> bool:
    """Data in memory has no earlier step in which EASE could have been learned."""
    if state.lasting or not asked.takes_a_model:
        return False
    model = state.model_for(asked.options)
    return model.measure == "ease" and not state.built_for(model)


def learn_if_needed(store: Store, asked: Asked) -> None:
    if not needs_learning(store.state, asked):
        return
    from songrec_sql.models.ease.learning import learn  # Only this needs SciPy.

    # Put to Jaccard, the question shows an unknown user at a small part of the cost.
    left_out = {*declared(MeasureOptions), "indexed"}
    options = {name: value for name, value in asked.options.items() if name not in left_out}
    with store.engine.tuned(JOINS_AS_WRITTEN):
        store.engine.rows(
            Asked(asked.name, options | {"measure": "jaccard"}).looked_up(store).sql(store)
        )
    learn(store, store.state.model_for(asked.options).built_part(), None)
