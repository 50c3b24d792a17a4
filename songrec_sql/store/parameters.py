"""A saved macro's parameters as options: their values and checks, made from the declarations."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from songrec_sql.db.expressions import Sql, both, given, joined, literal, or_else, when
from songrec_sql.options import kinds
from songrec_sql.options.asking import ARTIST_PREFIX, SEED_AMOUNT, Filters
from songrec_sql.options.model import MEASURES_TAKING, USUAL, misapplied
from songrec_sql.options.questions import QUESTIONS, Amounts
from songrec_sql.store.refusing import BAD, Refusals
from songrec_sql.store.resolving import model_in
from songrec_sql.store.state import State

# These may be columns of the caller's. See sql/store/macro.sql.
OUTER = ("user", "song", "name", "text", "seed_songs")


def options_of(state: State, question: str) -> dict[str, Any]:
    """Each parameter, as a value of the type that a template expects."""
    required = {name: kinds.Text("") for name in QUESTIONS[question].required}
    if "seed_songs" in required:
        required["seed_songs"] = QUESTIONS["radio"].optional["seed_songs"]  # type: ignore[assignment]
    declarations = {**required, **QUESTIONS[question].optional}
    return {name: _value(state, name, option) for name, option in declarations.items()}


def _value(state: State, name: str, option: kinds.Option) -> Sql:
    is_list = f"typeof({name}) LIKE '%]'"
    # A list that a query left NULL is given, and is empty.
    is_given = f"({name} IS NOT NULL OR {is_list})"
    match option:
        case kinds.Flag():
            return Sql(f"({name} IS TRUE)", given=f"({name} IS TRUE)")
        case kinds.Names():
            items = f"CASE WHEN {is_list} THEN {name}::VARCHAR[] ELSE [{name}::VARCHAR] END"
            return Sql(items, is_given)
        case Amounts():
            return Sql(f"CASE WHEN {is_list} THEN {name}::DOUBLE[] END", is_given)
        case kinds.Tags():
            return Sql(name, f"(len(json_keys(to_json({name}))) > 0 IS TRUE)")
        case kinds.Duration():
            value = f"{state.schema}.duration({name})"
        case kinds.Moment():
            value = f"{state.schema}.moment({name}::VARCHAR)"
        case kinds.Count():
            value = f"{name}::BIGINT"
        case kinds.Number():
            value = f"{name}::DOUBLE"
        case kinds.Text():
            value = f"{name}::VARCHAR"
        case _:
            value = name
    if option.default is not None and name != "n":
        value = or_else(Sql(value), option.default)
    return Sql(value, f"{name} IS NOT NULL")


def checks(question: str, options: Mapping[str, Sql]) -> Refusals:
    """What Python's declarations refuse. NULL is an option that is not given."""
    for name, option in QUESTIONS[question].optional.items():
        if isinstance(option, Amounts):
            is_wrong = f"({_allows('songrec_amount', SEED_AMOUNT)}) IS NOT TRUE"
            wrong = f"list_filter({name}::VARCHAR[], lambda songrec_amount: {is_wrong})"
            is_list = Sql(f"typeof({name}) LIKE '%]'")
            has_wrong = when(is_list, Sql(f"len({wrong}) > 0"), False)
            yield has_wrong, _wanted(f"Each of {name}", SEED_AMOUNT, f"{wrong}[1]")
        elif isinstance(option, kinds.Tags):
            message = f"{BAD}tags must be a struct or a map, such as {{genre: 'jazz'}}."
            yield Sql(f"json_type(to_json({name})) <> 'OBJECT'"), message
        elif allows := _allows(name, option) or _is_read(option, options[name]):
            is_given = bool(name == "n" and option.default) or Sql(f"{name} IS NOT NULL")
            yield both(is_given, Sql(f"({allows}) IS NOT TRUE")), _wanted(name, option, name)
    for name, measures in MEASURES_TAKING.items():
        if name in options:
            lacks_it = Sql(f"{or_else(options['measure'], USUAL['measure'])} NOT IN {measures}")
            yield both(given(options[name]), lacks_it), BAD + misapplied(name)


def _allows(value: str, option: kinds.Option) -> str | None:
    number = f"try_cast({value}::VARCHAR AS DOUBLE)"
    match option:
        case kinds.Choice():
            return f"{value}::VARCHAR IN {literal(list(option.choices))}"
        case kinds.Flag():
            return f"try_cast({value} AS BOOLEAN) IS NOT NULL"
        case kinds.Number():
            is_whole = f" AND {number} % 1 = 0" * isinstance(option, kinds.Count)
            is_above = f" AND {number} > {option.low}" * option.above_low
            return f"{number} BETWEEN {option.low} AND {option.high}{is_whole}{is_above}"
    return None


def _is_read(option: kinds.Option, value: Sql) -> str | None:
    return f"{value} IS NOT NULL" if isinstance(option, kinds.Duration | kinds.Moment) else None


def _wanted(name: str, option: kinds.Option, value: str) -> str:
    shown = Sql(f"coalesce({value}::VARCHAR, 'NULL')")
    return joined(f"{BAD}{name} must be {option.wanted}, not ", shown, ".")


def looked_up(state: State, question: str, parameters: Mapping[str, Sql]) -> dict[str, Any]:
    """The options, with each name as the query that looks it up. Compare query/naming.py."""
    options: dict[str, Any] = {
        name: Sql(f"(SELECT songrec_{name} FROM songrec_given)") if name in OUTER else value
        for name, value in parameters.items()
    }

    def called(column: str, macro: str, *arguments: object) -> str:
        return f"SELECT {column} FROM {state.schema}.{macro}({', '.join(map(literal, arguments))})"

    for name, option in kinds.declared(Filters).items():
        if name in options and isinstance(option, kinds.Names | kinds.Tags):
            value = options[name]
            if isinstance(option, kinds.Tags):
                query = called("song_id", "tagged_songs", value, name == "tags")
            elif option.column == "artist":
                query = called("artist_key", "artists_named", value, False)
            else:
                query = called("song_id", "songs_named", value, True, False)
            options[name] = Sql(query, value.given)
    if "name" in options:
        options["artist_key"] = Sql(
            f"({called('artist_key', 'artists_named', [options['name']], True)})"
        )
    if question.startswith("explain"):
        options["song_id"] = Sql(
            f"({called('min(song_id)', 'songs_named', [options['song']], False, True)})"
        )
    if question in ("next_songs", "radio"):
        seeds = called("*", "ordered_seeds", options["seed_songs"], options["by_id"])
        options["is_for_user"] = Sql("typeof(seed_songs) = '\"NULL\"'")
    elif "by_id" in options:
        weights, recency = options.get("weights"), map(options.get, ("half_life", "since"))
        weighting = model_in(state, question, parameters)["weighting"]
        seeds = called(
            "*", "weighed_seeds",
            options.get("seed_songs") or [options["song"]],
            weights and or_else(weights, options["play_counts"]),
            options.get("last_played"),
            when(given(weights), "plays", weighting),
            *recency,
            options["by_id"],
        )  # fmt: skip
        names_an_artist = Sql(f"contains(seed_songs::VARCHAR, '{ARTIST_PREFIX}')")
        options["shows_artists"] = given(
            options["by_artist"], options.get("last_played"), Sql(names_an_artist, names_an_artist)
        )
    else:
        return options
    return options | {"seeds": Sql(seeds), "has_artists": True}
