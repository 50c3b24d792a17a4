{# What `popular` has in common with and without recent taste. #}
{% import "api/arguments.sql" as option %}

{# The CTE `answer`, from `askers`, `played` and `sums`. With a `column`, that shows the sum. #}
{% macro answer(sums, column=none) -%}
one_asker AS (SELECT asker, 0 AS slack FROM askers),

contenders AS (
    SELECT *, at_least AS total
    FROM {{ store }}.contenders('one_asker', 'played', '{{ sums }}', n::BIGINT, true, {{ not column }}, {{ option.FILTERS }})
),

answer AS (
    SELECT rank, song_id, title, artist, release, year, listeners{{ ", total AS " ~ column if column }}
    FROM {{ store }}.catalogue
    JOIN {{ store }}.best_songs('contenders', n::BIGINT, max_per_artist::BIGINT, {{ not column }}) USING (song_key)
)
{%- endmacro %}
