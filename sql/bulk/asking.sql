{# What the queries about many askers share. `filters` has the options that were given. #}
{% from "method/1_listeners.sql" import weight %}

{% macro filter_values() -%}
{% for name in groups.filters %}{{ filters.get(name) | literal }}{{ ", " if not loop.last }}{% endfor %}
{%- endmacro %}

{# The new songs in the kernel's lists. A key tells the row of one of the song's tracks. #}
{% macro listed_new_songs() -%}
(
    WITH listed_ids AS (
        SELECT song_id FROM {{ store }}.tracks
        SEMI JOIN (FROM songrec_lists WHERE song_key < 0) ON tracks.rowid = -1 - song_key
    )
    FROM {{ store }}.new_songs('listed_ids')
)
{%- endmacro %}

{# The plays of all askers, or of those from `first` to `last`, with their weights. #}
{% macro weighed(first=none, last=none) -%}
SELECT asker, song_key::INTEGER AS song_key, ({{ weight(model.weighting) }})::DOUBLE AS weight
FROM {{ plays }}{{ " WHERE asker BETWEEN %d AND %d" % (first, last) if first is not none }}
{%- endmacro %}
