{% from "method/5_rank.sql" import rounded %}
-- Writes the kernel's lists, the relation songrec_lists, with the columns of `recommend`.
COPY (
    SELECT
        user_id, rank, song_id, title, artist,
        coalesce({{ rounded("total", is_plain) }} / nullif(total_weight, 0), 0) AS score,
{% if why %}
        why_text AS why,
{% endif %}
{% if label %}
        {{ label | literal }} AS model,
{% endif %}
{% if why %}
        reasons,
{% endif %}
    FROM {{ store }}.catalogue
    JOIN songrec_lists USING (song_key)
    JOIN (FROM {{ store }}.users JOIN songrec_askers USING (user_key)) USING (asker)
{% if why %}
    JOIN songrec_reasons USING (asker, song_key)
{% endif %}
    ORDER BY asker, rank
) TO {{ path | literal }} (FORMAT parquet);
