{% from "method/filters.sql" import SONG_CONDITIONS with context %}
{% from "store/described.sql" import song_names with context %}
-- A scratch store has only the songs' names, so the filters on other metadata are applied here.
COPY (
    SELECT song_id
    FROM (
        SELECT song_id, title FROM {{ store }}.catalogue
{% if has_new_songs %}
        UNION
        SELECT song_id, title FROM ({{ song_names() | indent(8) }})
{% endif %}
    )
{% for name, value in given.items() %}
    {{ "WHERE" if loop.first else "AND" }} {{ SONG_CONDITIONS[name].format(value=value | literal) }}
{% endfor %}
) TO {{ (folder / "passing.parquet") | literal }} (FORMAT parquet);
