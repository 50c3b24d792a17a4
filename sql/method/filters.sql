{% from "method/choose.sql" import case, depending_on %}

{# What a song must satisfy, for each option in SongFilters. {value} is the option's value. Names
   and tags have been looked up by then (see ../names/), so theirs is a list of keys or ids. #}
{% set media = "SELECT song_id FROM %s.media" % store %}
{% set CONDITIONS = {
    "artists": "artist_key IN {value}",
    "exclude_artists": "(artist_key IN {value}) IS NOT TRUE",
    "min_year": "year >= {value}",
    "max_year": "year <= {value}",
    "min_listeners": "listeners >= {value}",
    "only_songs": "song_id IN {value}",
    "exclude_songs": "song_id NOT IN {value}",
    "tags": "song_id IN {value}",
    "exclude_tags": "song_id NOT IN {value}",
    "playable": "song_id NOT IN (" ~ media ~ " WHERE is_missing) AND ({value} = 'name' AND title IS NOT NULL OR song_id IN (
    " ~ media ~ " WHERE location IS NOT NULL OR {value} = 'name' AND musicbrainz_id IS NOT NULL
))",
} | covering(song_filters) %}

{# For each option in HistoryFilters that rules out more than the heard songs, what a song must
   have in common with one of them. #}
{% set RELATED_BY = {
    "new_artists": ["artist_key"],
    "hide_duplicates": ["artist_key", "title_key"],
} | covering(history_filters | reject("eq", "include_heard") | list) %}

{# Songs of unknown artist are each their own artist. #}
{% set ARTIST_GROUP = "coalesce(artist_key, ' ' || song_key)" %}

{% macro value_of(name) -%}
{% set value = filters[name] %}
{% if song_filters[name].kind not in ("names", "tags") %}{{ value | literal }}
{%- elif value is not sql %}(SELECT unnest({{ as_list(value) }}))
{%- else %}(
{% call(is_given) depending_on(given(value)) %}    {{ (value if is_given else "SELECT NULL::VARCHAR WHERE false") | indent }}{% endcall +%}
){% endif %}
{%- endmacro %}

{% macro candidates() -%}
-- One row per song that may be listed.
{% call(needs_names) depending_on(given(filters.max_per_artist, *song_filters | map_to(filters))) %}
SELECT song_key, listeners, popularity_rank{{ ", %s AS artist_group" % (ARTIST_GROUP if needs_names else "NULL") if filters.max_per_artist }}
FROM {{ store }}.song_counts{{ " JOIN %s.catalogue USING (song_key)" % store if needs_names }}
WHERE {{ case(lists_new_songs, "true", "listeners > 0") }}
{%- for name, condition in CONDITIONS.items() if needs_names and given(filters[name]) +%}
    AND {{ case(given(filters[name]), condition.format(value=value_of(name)), "true") | indent }}
{%- endfor %}
{% endcall %}
{%- endmacro %}

{# `played` has the songs that count as heard. #}
{% macro hidden(played) -%}
-- One row per song that the history rules out.
{% call(has_related) depending_on(either(*RELATED_BY | map_to(filters))) %}
SELECT {{ asker }}song_key FROM {{ played }}{{ " WHERE %s" % negated(filters.include_heard) | literal if filters.include_heard }}
{%- for name, columns in RELATED_BY.items() if has_related and filters[name] +%}
UNION FROM (
    SELECT {{ asker }}song_key FROM {{ store }}.catalogue
    JOIN (SELECT {{ asker }}{{ columns | join(", ") }} FROM {{ store }}.catalogue JOIN {{ played }} USING (song_key)) USING ({{ columns | join(", ") }})
{% if name == "hide_duplicates" %}
    EXCEPT SELECT {{ asker }}song_key FROM {{ played }}
{% endif %}
){{ " WHERE " ~ filters[name] if filters[name] is sql }}
{%- endfor %}
{% endcall %}
{%- endmacro %}
