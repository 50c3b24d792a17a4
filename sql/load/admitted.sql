{% from "store/digest.sql" import digest with context %}
-- admitted_listens: the listens, without the old and untimed plays of what was forgotten.
{% for kind in ("user", "song") %}
CREATE OR REPLACE TEMP TABLE barred_{{ kind }}s AS
SELECT {{ kind }}_id, max(forgotten_at) AS {{ kind }}_forgotten_at
FROM (SELECT DISTINCT {{ kind }}_id FROM {{ listens }})
JOIN {{ store }}.forgotten ON digest = {{ digest(kind, kind ~ "_id") }}
WHERE {{ kind }}_id NOT IN (SELECT unnest({{ readmitted | literal }}::VARCHAR[]))
GROUP BY {{ kind }}_id;
{% endfor %}

CREATE OR REPLACE TEMP VIEW judged_listens AS
SELECT
    listens.*,
    coalesce(user_forgotten_at, song_forgotten_at) IS NULL
        OR coalesce({{ "NULL" if totals else "played_at" }} > greatest(user_forgotten_at, song_forgotten_at), false)
        AS is_admitted
FROM {{ listens }} AS listens
LEFT JOIN barred_users USING (user_id)
LEFT JOIN barred_songs USING (song_id);

CREATE OR REPLACE TEMP VIEW admitted_listens AS
SELECT * EXCLUDE (is_admitted) FROM judged_listens WHERE is_admitted;

-- One row per source: its rows that are left out, and those of them with no exact time.
SELECT source_number, count(*), count(*) FILTER (is_date_only IS NOT FALSE)
FROM judged_listens
WHERE NOT is_admitted
GROUP BY source_number;
