{% from "method/filters.sql" import SONG_CONDITIONS with context %}
-- A scratch store has only the songs' names, so the filters on other metadata are applied here.
COPY (
    SELECT song_id
    FROM {{ store }}.catalogue
{% for name, value in given.items() %}
    {{ "WHERE" if loop.first else "AND" }} {{ SONG_CONDITIONS[name].format(value=value | literal) }}
{% endfor %}
) TO {{ (folder / "passing.parquet") | literal }} (FORMAT parquet);
