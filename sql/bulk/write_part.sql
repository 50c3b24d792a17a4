{% from "method/5_rank.sql" import rounded %}
{% from "method/reasons.sql" import WHY with context %}
{% from "bulk/asking.sql" import listed_new_songs with context %}
-- Writes the kernel's lists, the relation songrec_lists, with the columns of `recommend`.
COPY (
    SELECT
        user_id, rank, song_id, title, artist,
        coalesce({{ rounded("total", is_plain) }} / nullif(total_weight, 0), 0) AS score,
{% if why %}
        {{ WHY | indent(8) }} AS why,
{% endif %}
{% if label is not none %}
        {{ label | literal }} AS model,
{% endif %}
{% if why %}
        coalesce(reasons, []) AS reasons,
{% endif %}
{% if has_new_songs %}
    FROM (FROM {{ store }}.catalogue UNION ALL BY NAME FROM {{ listed_new_songs() | indent }})
{% else %}
    FROM {{ store }}.catalogue
{% endif %}
    JOIN songrec_lists USING (song_key)
    JOIN (FROM {{ store }}.users JOIN songrec_askers USING (user_key)) USING (asker)
{% if why %}
    LEFT JOIN songrec_reasons USING (asker, song_key)
{% endif %}
    ORDER BY asker, rank
) TO {{ path | literal }} (FORMAT parquet);
