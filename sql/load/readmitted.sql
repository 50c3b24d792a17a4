{% from "store/digest.sql" import digest with context %}
-- regained_listens: the unseen listens, and all the plays that the readmitted had lost. The ledger
-- may know those rows, but the store no longer has them.
CREATE OR REPLACE TEMP TABLE readmitted AS
SELECT id, max(forgotten_at) AS forgotten_at, digest = {{ digest("user", "id") }} AS is_user
FROM unnest({{ ids | literal }}::VARCHAR[]) AS ids (id)
JOIN {{ store }}.forgotten ON digest IN ({{ digest("user", "id") }}, {{ digest("song", "id") }})
GROUP BY ALL;

{% set was_lost %}
EXISTS (
    FROM readmitted
    WHERE id = CASE WHEN is_user THEN user_id ELSE song_id END AND (played_at > forgotten_at) IS NOT TRUE
)
{% endset %}
CREATE OR REPLACE TEMP VIEW regained_listens AS
FROM unseen_listens WHERE NOT {{ was_lost }}
UNION ALL BY NAME
FROM staged_listens WHERE {{ was_lost }};

-- How many rows that adds.
SELECT (SELECT count(*) FROM regained_listens) - (SELECT count(*) FROM unseen_listens);
