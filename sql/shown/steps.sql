{# The steps of method/ in a row, for one asker and with the options' values known. #}
{% import "method/1_listeners.sql" as step_1 with context %}
{% import "method/2_intersections.sql" as step_2 with context %}
{% import "method/3_similarity.sql" as step_3 with context %}
{% import "method/4_mean.sql" as step_4 with context %}
{% import "method/5_rank.sql" as step_5 with context %}
{% import "method/artist_seeds.sql" as artist with context %}
{% import "method/askers.sql" as askers with context %}
{% import "method/filters.sql" as filter with context %}
{% import "method/new_songs.sql" as new with context %}
{% import "method/other_terms.sql" as other with context %}
{% import "method/recency.sql" as recent with context %}

{% macro step(name) -%}
{{ name }} AS (
    {{ caller() | trim | indent }}
)
{%- endmacro %}

{# `recency` has the options of recent taste, if any, and the weighting that they multiply. #}
{% macro of_user(user, may_be_unknown=false, recency=none) -%}
{% call step("asked") %}{{ askers.user_key(user, may_be_unknown) }}{% endcall %},

{% call step("all_played" if recency else "played") %}{{ askers.user_plays("asked", "0 AS asker") }}{% endcall %}
{%- if recency %},

{% set half_life, since = recency.get("half_life") | literal, recency.get("since") | literal %}
{% call step("recent") %}
{{ recent.recent_plays("all_played", recent.timeline_of("asked", "0 AS asker"), recency.weighting, half_life, since) }}
{% endcall %},

{% call step("played") %}{{ recent.required("recent", since) }}{% endcall %}
{%- endif %}
{%- endmacro %}

{# `parts` is given if a seed may be an artist or has a time: it has the other arguments of that. #}
{% macro of_seeds(songs, amounts, parts=none) -%}
{% if parts %}
{% call step("parts") %}{{ artist.parts(songs, amounts, parts.times | literal, parts.weighting, parts.half_life | literal, parts.since | literal) }}{% endcall %},

{% call step("played") %}{{ artist.plays("parts") }}{% endcall %}
{%- else %}
{% call step("seeds") %}{{ askers.seed_plays(songs, amounts) }}{% endcall %},

played AS (SELECT 0 AS asker, * FROM seeds)
{%- endif %}
{%- endmacro %}

{# Steps 1 to 3: from the relation `plays` to `heard` and `terms`. #}
{% macro terms(plays, model, indexed=false, has_parts=false) -%}
{% set is_ease = model.measure == "ease" %}
{% call step("heard") %}{{ step_1.heard(plays, model.weighting) }}{% endcall %},

{% if is_ease %}
{% call step("unlearned") %}{{ other.unlearned("heard") }}{% endcall %},

{% endif %}
{% set counted, counted_by = ("unlearned", jaccard) if is_ease else ("heard", model) %}
{% if is_ease or not indexed %}
{% call step("intersections") %}{{ step_2.intersections(counted, counted_by) }}{% endcall %},

{% call step("similarities") %}{{ step_3.similarities("intersections", counted_by) }}{% endcall %},

{% endif %}
{% set measured -%}
{{ other.indexed("heard") if indexed and not is_ease else step_4.terms("similarities", counted) }}
{%- if is_ease +%}
UNION ALL
{{ other.learned("heard") }}
{%- endif %}
{%- endset %}
{% if has_parts %}
{% call step("all_terms") %}{{ measured }}{% endcall %},

{% endif %}
{% if model.artist_boost %}
{% call step("gains") %}{{ new.gains("heard", model.artist_boost, "true") }}{% endcall %},

new_songs AS (FROM {{ store }}.new_songs_by('gains')),

{% call step("all_songs") %}FROM {{ store }}.catalogue JOIN {{ store }}.song_counts USING (song_key) UNION ALL BY NAME FROM new_songs{% endcall %},

{% endif %}
{% call step("terms") %}
{{ artist.apart_from_self("all_terms", "parts") if has_parts else measured }}
{% if model.artist_boost %}
UNION ALL (
    {{ other.boosted("heard", model.artist_boost, "true") | indent }}
)
UNION ALL
{{ new.terms("gains", "new_songs") }}
{% endif %}
{% endcall %}
{%- endmacro %}

{# Steps 4 and 5: from the relations `terms` and `heard` to `ranked`. `filters` has those given. #}
{% macro ranking(terms, heard, n, is_plain, filters={}, fills=true, is_boosted=false) -%}
{% if fills %}
{% call step("filled") %}
-- Every song joins in with 0, so that the list is always full.
SELECT asker, song_key, weight, similarity FROM {{ terms }}
UNION ALL
SELECT 0, song_key, 1, 0 FROM {{ store }}.song_counts
{% endcall %},

{% endif %}
{% call step("sums") %}{{ step_4.sums("filled" if fills else terms, is_plain) }}{% endcall %},

{% call step("candidates") %}
SELECT asker, song_key, total, popularity_rank{{ ", %s AS artist_group" % filter.ARTIST_GROUP if "max_per_artist" in filters }}
FROM {{ "all_songs" if is_boosted else store ~ ".song_counts" }} JOIN sums USING (song_key)
{% if filters and not is_boosted %}
JOIN {{ store }}.catalogue USING (song_key)
{% endif %}
{% for name in filter.HIDDEN_SONGS if (name in filters) != (name == "include_heard") %}
ANTI JOIN ({{ (new.hidden(name, heard, "all_songs") if is_boosted else filter.HIDDEN_SONGS[name].format(heard=heard)) | indent }}) USING (song_key)
{% endfor %}
{% for name in filters if name in filter.SONG_CONDITIONS %}
{% set value = filters[name] | literal %}
{{ "WHERE" if loop.first else "    AND" }} {{ new.condition(name, value) if is_boosted else filter.SONG_CONDITIONS[name].format(value=value) }}
{% endfor %}
{% endcall %},

{% if "max_per_artist" in filters %}
{% call step("capped") %}{{ step_5.capped("candidates", filters.max_per_artist, is_plain) }}{% endcall %},

{% endif %}
{% call step("best") %}{{ step_5.best("capped" if "max_per_artist" in filters else "candidates", n, is_plain) }}{% endcall %},

ranked AS (SELECT *, {{ step_5.rank(is_plain) }} AS rank FROM best)
{%- endmacro %}
