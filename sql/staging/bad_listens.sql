-- One row: how many rows of an input are bad, and the first few with what is wrong with them.
{% from "staging/values.sql" import is_filled %}
WITH bad_rows AS (
    SELECT
        row_number,
        CASE WHEN has_bad_time THEN time ELSE plays::VARCHAR END AS plays_text,
        CASE
            WHEN user_id IS NULL AND song_id IS NULL THEN 'no values'
            WHEN NOT {{ is_filled("user_id") }} THEN 'no user'
            WHEN NOT {{ is_filled("song_id") }} THEN 'no song'
{% if quoted %}
            WHEN contains(user_id || song_id, chr(10)) THEN 'line break'
{% endif %}
            WHEN has_bad_time THEN 'time'
            WHEN NOT {{ is_filled("plays_text") }} THEN 'no count'
            WHEN amount IS NULL AND regexp_full_match(plays_text, '\s*\d{1,3}(\.\d{3})+\s*')
                THEN 'ambiguous'
            WHEN amount < 0 THEN 'negative'
            WHEN amount % 1 = 0 THEN 'too large'
            ELSE 'unreadable'
        END AS problem
    FROM (
{{ checked }}
    )
    WHERE is_listen IS NULL
)

SELECT
    count(*) AS bad_row_count,
    min_by((row_number, problem, plays_text), row_number, {{ examples }}) AS first_bad_rows
FROM bad_rows
