{# The options that the public macros share, and the expressions that read them. All are constants
   by the time a macro is bound, so `query_table(CASE ...)` picks one CTE, and the others are not
   even planned. #}

{% set filter_parameters -%}
    artists := NULL, exclude_artists := NULL, min_year := NULL, max_year := NULL,
    min_listeners := NULL, only_songs := NULL, exclude_songs := NULL, include_heard := false,
    new_artists := false, hide_duplicates := false, max_per_artist := NULL
{%- endset %}

{% set model_parameters -%}
    measure := NULL, shrink := NULL, alpha := NULL, beta := NULL, power := NULL,
    regularization := NULL, confidence := NULL, artist_boost := NULL, weighting := NULL,
    indexed := false
{%- endset %}

{% set allows_all_songs -%}
(artists IS NULL AND exclude_artists IS NULL AND only_songs IS NULL AND exclude_songs IS NULL
        AND coalesce(min_year, max_year, min_listeners, max_per_artist) IS NULL)
{%- endset %}

{# The saved model serves only a call that names no part of a model. #}
{% set names_no_model = "(concat(measure, " ~ setting_ranges | join(", ") ~ ", weighting) = '')" %}
{% set uses_saved = names_no_model if state.default_model else "false" %}

{% macro given(name) -%}
{% if state.default_model and state.default_model[name] is not none -%}
CASE WHEN {{ uses_saved }} THEN {{ state.default_model[name] | literal }} ELSE {{ name }} END
{%- else %}{{ name }}{% endif %}
{%- endmacro %}

{% set measure = "coalesce(" ~ given("measure") ~ ", 'jaccard')" %}
{% set weighting = "coalesce(" ~ given("weighting") ~ ", 'none')" %}

{% macro setting(name) -%}
{{ store }}.{{ name }}_of({{ measure }}, {{ given(name) }})
{%- endmacro %}

{# Whether the call's similarities are those of `model`. #}
{% macro is_model(model) -%}
({{ measure }} = '{{ model.measure }}'
{% for name in measures[model.measure] %}
        AND {{ setting(name) }} = {{ model[name] | literal }}
{% endfor %}
    )
{%- endmacro %}

{% set artist_boost = "coalesce(" ~ given("artist_boost") ~ ", 0)" %}
{% set is_boosted = artist_boost ~ " > 0" %}
{% set is_jaccard = "(" ~ measure ~ " = 'jaccard' AND coalesce(" ~ given("shrink")
    ~ ", 0) = 0 AND coalesce(" ~ given("power") ~ ", 1) = 1 AND NOT " ~ is_boosted ~ ")" %}
{% set is_ease = measure ~ " = 'ease'" %}

{# An index does not say how many listeners a pair outside it shares. #}
{% set unlisted_pair_shares = "CASE WHEN indexed OR " ~ is_ease ~ " THEN NULL ELSE 0 END" %}

{% macro similarity(overlap, heard, candidate) -%}
{{ store }}.raised(
            {{ store }}.base_similarity(
                {{ overlap }}, {{ heard }}, {{ candidate }}, {{ measure }},
                coalesce({{ given("shrink") }}, 0), {{ setting("alpha") }}, {{ setting("beta") }}
            ),
            coalesce({{ given("power") }}, 1)
        )
{%- endmacro %}

{% macro overlap(weight, otherwise="count(*)") -%}
CASE WHEN {{ measure }} = 'rp3beta' THEN sum({{ weight }}) ELSE {{ otherwise }} END
{%- endmacro %}

{# An answer that is not the definition's, and was not spelled out in the call, says what it is. #}
{% set names_model = "(indexed OR " ~ is_ease ~ " OR " ~ uses_saved ~ ")" %}
{% set model_name -%}
CASE
        WHEN {{ is_ease }} THEN {{ (state.weights.model if state.weights else "") | string | literal }}
        WHEN indexed THEN {{ (state.index.model if state.index else "") | string | literal }}
        ELSE {{ (state.default_model.built_part() if state.default_model else "") | string | literal }}
    END
    || CASE WHEN {{ is_boosted }} THEN printf(' artist_boost=%g', {{ artist_boost }}::DOUBLE) ELSE '' END
    || coalesce(' weighting=' || nullif({{ weighting }}, 'none'), '')
    || CASE
        WHEN {{ is_ease }} THEN {{ state.remarks(state.weights) | literal }}
        WHEN indexed THEN {{ state.remarks(state.index) | literal }}
        ELSE ''
    END
{%- endset %}
