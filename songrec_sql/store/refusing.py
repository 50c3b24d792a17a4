"""The questions that a store cannot answer as put, though each option alone is right.

Like resolving.py, this takes a caller's values or a saved macro's parameters.
"""

from __future__ import annotations

from collections.abc import Iterator

from songrec_sql.db.expressions import (
    Sql,
    Truth,
    both,
    either,
    equal,
    given,
    greater,
    joined,
    length_of,
    literal,
    negated,
    when,
)
from songrec_sql.options.asking import HistoryFilters
from songrec_sql.options.kinds import declared
from songrec_sql.options.measures import MEASURES
from songrec_sql.options.questions import QUESTIONS
from songrec_sql.store import resolving
from songrec_sql.store.resolving import Options
from songrec_sql.store.state import State

Refusals = Iterator[tuple[Truth, str]]
"""Conditions with their messages, whose first words say which kind of error they are."""

BAD = "Bad option: "


def refusals(state: State, question: str, options: Options) -> Refusals:
    takes, is_recent = QUESTIONS[question], given(options.get("half_life"), options.get("since"))
    yield (
        greater(options.get("min_year"), options.get("max_year")),
        f"{BAD}min_year is after max_year.",
    )
    for name in ("tags", "exclude_tags"):
        if options.get(name):
            yield from _of_tags(state, options[name])
    if "seed_songs" in takes.required:
        yield from _of_seeds(options, is_recent)
    elif not state.sizes.has_times:
        yield (
            is_recent,
            (
                f"{BAD}no play in the data has a time, so nothing is recent. "
                "Load listens with their times."
            ),
        )
    if question in ("next_songs", "radio"):
        yield from _of_order(state, question, options)
    elif "indexed" in takes.optional:
        yield from _of_model(state, question, options)


def refusals_of_askers(question: str, options: Options) -> Refusals:
    """These stand apart because in SQL a user can be a column, which is known only row by row."""
    has_user = given(options.get("user"))
    if question == "popular":
        is_by_history = given(*map(options.get, declared(HistoryFilters)))
        yield (
            both(is_by_history, negated(has_user)),
            f"{BAD}a filter on what was heard needs a user.",
        )
    elif question in ("next_songs", "radio"):
        seeds = options.get("seed_songs")
        is_wrong = when(given(seeds), either(has_user, _is_empty(seeds)), negated(has_user))
        yield is_wrong, f"{BAD}give either a user, or at least one song."


def _is_empty(items: object) -> Truth:
    return either(negated(given(items)), negated(greater(length_of(items), 0)))


def _of_tags(state: State, tags: Sql | dict[str, list[str]]) -> Refusals:
    columns = state.metadata_columns
    known = [column.lower() for column in columns]
    unknown: str | None
    if isinstance(tags, Sql):
        asked = (
            f"list_transform(json_keys(to_json({tags})), lambda songrec_tag: lower(songrec_tag))"
        )
        unknown = Sql(
            f"list_filter({asked}, lambda songrec_tag: songrec_tag NOT IN {literal(known)})[1]"
        )
    else:
        unknown = next((column.lower() for column in tags if column.lower() not in known), None)
    message = f"{BAD}the metadata has no column '", unknown or "", "'. Its columns are "
    yield given(unknown), joined(*message, f"{', '.join(columns)}.")


def _of_seeds(options: Options, is_recent: Truth) -> Refusals:
    seeds = options["seed_songs"]

    def is_unmatched(name: str) -> Truth:
        return negated(equal(length_of(options.get(name)), length_of(seeds)))

    yield _is_empty(seeds), f"{BAD}give at least one song."
    yield (
        both(given(options.get("weights")), given(*map(options.get, ("play_counts", "weighting")))),
        f"{BAD}weights cannot be given together with play_counts or weighting.",
    )
    for name in ("play_counts", "weights"):
        message = f"{BAD}{name} must be a list with one number for each song."
        yield both(given(options.get(name)), is_unmatched(name)), message
    message = f"{BAD}half_life and since need last_played, a list with one time for each song."
    yield both(is_recent, is_unmatched("last_played")), message


def _of_model(state: State, question: str, options: Options) -> Refusals:
    model, index, weights = resolving.model_in(state, question, options), state.index, state.weights
    is_learned = equal(model["measure"], "ease")
    # For data in memory, Python learns whatever weights a question needs.
    if is_learned and (state.lasting or isinstance(is_learned, Sql)):
        if weights:
            has_settings = given(*map(options.get, MEASURES["ease"]))
            yield (
                both(is_learned, has_settings, negated(resolving.is_model(model, weights.model))),
                (
                    f"Not built: the store has the weights of {weights.model.flags()}. "
                    "Leave out the settings to use them, or run songrec index with yours."
                ),
            )
        else:
            advice = "Run: songrec index --measure ease"
            yield is_learned, f"Not built: the store has no EASE weights. {advice}"
    indexed = both(options.get("indexed"), negated(is_learned))
    if not index:
        yield indexed, "Not built: the store has no index. Run songrec index first."
    elif is_other := both(indexed, indexed and negated(resolving.is_model(model, index.model))):
        yours = "the measure and settings that you gave here"
        yield (
            is_other,
            joined(
                f"Not built: the index holds another model. To use it, ask with "
                f"{index.model.flags()}. To replace it, run songrec index with ",
                when(
                    resolving.names_a_model(options), f"{yours}.", f"{state.model_for({}).flags()}."
                ),
            ),
        )


def _of_order(state: State, question: str, options: Options) -> Refusals:
    indexed = given(options.get("indexed"))
    if question == "next_songs" and not state.sizes.has_order:
        yield (
            given(options["n"]),
            (
                "No order: no play in the data has an exact time or a session, so nothing says "
                "what follows what. Load with --time-column or --session-column, or use recommend."
            ),
        )
    if not state.followers:
        yield indexed, "Not built: the store has no index of followers. Run songrec index first."
    elif question == "next_songs" and indexed:
        is_built = resolving.has_followers(state, resolving.next_model_in(state, options))
        yield (
            both(indexed, negated(is_built)),
            (
                f'Not built: the index holds the followers by "{state.followers.model}". '
                "Ask with those settings, or run songrec index with yours."
            ),
        )
