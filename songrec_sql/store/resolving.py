"""What a question's options mean in a store: the values that its template is rendered with.

The options are a caller's values or a saved macro's parameters. The same code serves both.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from songrec_sql.db.expressions import (
    Sql,
    Truth,
    both,
    either,
    equal,
    given,
    greater,
    joined,
    literal,
    negated,
    or_else,
    when,
)
from songrec_sql.db.templates import MANY_ASKERS
from songrec_sql.options.asking import Filters
from songrec_sql.options.kinds import declared
from songrec_sql.options.measures import MEASURES
from songrec_sql.options.model import MEASURES_TAKING, USUAL, MeasureOptions, Model, ModelOptions
from songrec_sql.options.questions import QUESTIONS
from songrec_sql.options.sequence import FollowerOptions, NextModel
from songrec_sql.store.state import State

Options = Mapping[str, Any]

JACCARD = Model().values()
# In a radio, all seeds count about equally.
RADIO_LOOKBACK = 100.0


def resolved(state: State, question: str, options: Options) -> dict[str, Any]:
    """Names among the options must have been looked up. An option that is left out is unset."""
    takes = QUESTIONS[question].optional
    context: dict[str, Any] = {
        **dict.fromkeys(
            ["user", "seeds", "contenders", "why", "fallback", "half_life", "since", *takes]
        ),
        "is_for_user": "seed_songs" not in options,
        "has_artists": False,
        "shows_artists": False,
        **options,
        "filters": filters_in(options),
        "is_recent": given(options.get("half_life"), options.get("since")),
        "may_be_unknown": given(options.get("fallback")),
        "lists_new_songs": False,
        "model": JACCARD,
    }
    if question == "popular":
        context["may_be_unknown"] = negated(given(options.get("user")))
    elif question in ("next_songs", "radio"):
        context |= _sequence(state, question, context)
    elif "measure" in takes:
        context |= _scoring(state, question, context)
    return context | (MANY_ASKERS if question == "recommend_all" else {})


def filters_in(options: Options) -> dict[str, Any]:
    return {name: options.get(name) for name in declared(Filters)}


def model_in(state: State, question: str, options: Options) -> dict[str, Any]:
    """Each setting of the model that scores. A saved one was chosen for songs, not for artists."""
    saved = None if question == "similar_artists" else state.default_model
    if not isinstance(options.get("measure"), Sql):
        return (state.model_in(options) or saved or Model()).values()
    model = {name: or_else(options.get(name), default) for name, default in USUAL.items()}
    for name, measures in MEASURES_TAKING.items():
        cases = " ".join(f"WHEN '{m}' THEN {MEASURES[m][name].default}" for m in measures)
        model[name] = or_else(options.get(name), Sql(f"CASE {model['measure']} {cases} END"))
    if saved:
        is_named = names_a_model(options)
        model = {name: when(is_named, model[name], getattr(saved, name)) for name in model}
    return model


def names_a_model(options: Options) -> Truth:
    return given(*map(options.get, declared(ModelOptions)))


def is_model(model: Options, other: Model) -> Truth:
    """Whether the two would build the same index or weights."""
    values = other.options()
    return both(*(equal(model[n], values[n]) for n in declared(MeasureOptions) if n in values))


def next_model_in(state: State, options: Options) -> dict[str, Any]:
    usual = state.next_model or NextModel()
    return {name: or_else(options.get(name), value) for name, value in usual._asdict().items()}


def has_followers(state: State, model: Options) -> Truth:
    """Whether the index holds the followers by these settings, however old."""
    if not state.followers:
        return False
    built = state.followers.model._asdict()
    return both(*(equal(model[name], built[name]) for name in declared(FollowerOptions)))


def _scoring(state: State, question: str, options: Options) -> dict[str, Any]:
    model = model_in(state, question, options)
    is_learned, is_boosted = equal(model["measure"], "ease"), greater(model["artist_boost"], 0)
    indexed = both(options.get("indexed"), negated(is_learned))
    is_weighted = either(negated(equal(model["weighting"], "none")), given(options.get("weights")))
    is_plain = both(
        is_model(model, Model()),
        negated(is_boosted),
        question == "similar_songs" or negated(either(is_weighted, options["is_recent"])),
    )
    # Short of a large store, many users gain more by sharing their counts.
    is_worth_bounds = state.is_large if question == "recommend_all" else not state.sizes.is_small
    uses_saved = both(state.default_model, negated(names_a_model(options)))
    is_labelled = either(is_learned, indexed, uses_saved)
    return {
        "model": model,
        "counted": {name: when(is_learned, JACCARD[name], value) for name, value in model.items()},
        "is_learned": is_learned,
        "indexed": indexed,
        "is_stored": either(is_learned, indexed),
        "is_boosted": is_boosted,
        "lists_new_songs": is_boosted,
        "is_plain": is_plain,
        "is_narrowed": both(is_worth_bounds, is_plain, negated(indexed)),
        "is_labelled": is_labelled,
        "label": is_labelled and _label(state, model, is_learned, indexed),
    }


def _label(state: State, model: Options, is_learned: Truth, indexed: Truth) -> str:
    """The column `model`, for an answer that is not by the definition or by what was asked."""
    weights, index, saved = state.weights, state.index, state.default_model
    measure = when(
        is_learned,
        str(weights and weights.model),
        when(indexed, str(index and index.model), str(saved and saved.built_part())),
    )
    others = (_setting(name, model[name], USUAL[name]) for name in ("artist_boost", "weighting"))
    remarks = when(is_learned, state.remarks(weights), when(indexed, state.remarks(index), ""))
    return joined(measure, *others, remarks)


def _setting(name: str, value: Any, usual: float | str) -> str:
    form = f" {name}={'%s' if isinstance(usual, str) else '%g'}"
    text = Sql(f"printf({literal(form)}, {value})") if isinstance(value, Sql) else form % value
    shown: str = when(equal(value, usual), "", text)
    return shown


def _sequence(state: State, question: str, options: Options) -> dict[str, Any]:
    model, indexed = next_model_in(state, options), options.get("indexed")
    is_current = state.followers and state.followers.revision == state.revision
    is_labelled = either(indexed, state.next_model)
    settings = (_setting(name, model[name], usual) for name, usual in NextModel()._asdict().items())
    context = {
        "next_model": model,
        "is_stored": either(indexed, both(is_current, has_followers(state, model))),
        "is_labelled": is_labelled,
        "label": is_labelled and joined("next", *settings, when(indexed, state.next_remarks(), "")),
    }
    if question == "radio":
        # A user's radio plays what they know, as well as what they do not.
        plays_heard = either(options["include_heard"], options["is_for_user"])
        context |= {
            "next_model": model | {"lookback": RADIO_LOOKBACK},
            "filters": options["filters"] | {"include_heard": plays_heard},
            "lists_new_songs": True,
        }
    return context
