{% from "method/3_similarity.sql" import denominator %}
{% macro divisor(shared, heard, song) -%}
({{ denominator(model, shared, heard, song) }})::DOUBLE
{%- endmacro %}
{% macro product(heard, song) -%}
({{ divisor(0, heard, song) }} - {{ divisor(0, heard, 0) }} - {{ divisor(0, 0, song) }} + {{ divisor(0, 0, 0) }})
{%- endmacro %}
-- One row per song key: the numbers from which the kernel makes the measure's denominator, as
-- slope * shared + heard_factor * song_factor + heard_term + song_term. They are read off the formula.
WITH songs AS (
    SELECT range AS song_key, greatest(listeners, 1)::DOUBLE AS listeners
    FROM range({{ state.sizes.heard_keys }})
    LEFT JOIN {{ store }}.song_counts ON song_key = range
),

numbers AS (
    SELECT
        *,
        {{ divisor(1, 1, 1) }} - {{ divisor(0, 1, 1) }} AS slope,
        CASE WHEN abs({{ product(1, 1) }}) > 1e-9 THEN {{ product("listeners", 1) }} ELSE 0 END AS heard_factor,
        CASE WHEN abs({{ product(1, 1) }}) > 1e-9 THEN {{ product(1, "listeners") }} / {{ product(1, 1) }} ELSE 0 END AS song_factor,
        {{ divisor(0, "listeners", 0) }} AS heard_term,
        {{ divisor(0, 0, "listeners") }} - {{ divisor(0, 0, 0) }} AS song_term
    FROM songs
)

SELECT slope, heard_factor, heard_term + {{ (model.shrink or 0) | literal }}, song_factor, song_term
FROM numbers
WHERE CASE
    WHEN abs((slope * listeners + heard_factor * song_factor + heard_term + song_term)
        / {{ divisor("listeners", "listeners", "listeners") }} - 1) < 1e-9 THEN true
    ELSE error('Bad option: the formula of {{ model.measure }} serves single answers only.')
END
ORDER BY song_key
