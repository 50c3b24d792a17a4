-- One row per row of one input. `is_listen` is NULL for a bad row, and false for a row that is
-- rightly no listen: a count of 0, a blank row or a repeated header.
{% from "staging/values.sql" import is_filled, song_id %}
WITH counted AS (
    SELECT
        user_id,
        {{ song_id(with_artist) }} AS song_id,
        plays,
        is_filler,
        {{ "row_number() OVER ()" if numbered else "0" }} AS row_number,
{% if decimal_commas %}
        -- 3,0 is 3; but 3,000 could be either, so it stays unread.
        try_cast(regexp_replace(plays, ',00?$', '') AS DOUBLE) AS amount
{% elif has_plays %}
        -- Not an integer, since that cast would round 1.5.
        try_cast(plays AS DOUBLE) AS amount
{% else %}
        1 AS amount
{% endif %}
    FROM (
{{ scan }}
    )
)

SELECT
    user_id,
    song_id,
    plays,
    row_number,
    amount,
    CASE
        WHEN NOT is_filler
            AND {{ is_filled("user_id") }}
            AND {{ is_filled("song_id") }}
{% if quoted %}
            -- Two stray quotes can join some lines into one id.
            AND NOT contains(user_id, chr(10)) AND NOT contains(song_id, chr(10))
{% endif %}
            AND amount BETWEEN 0 AND {{ max_plays }} AND amount = trunc(amount)
            THEN amount > 0
        WHEN is_filler THEN false
    END AS is_listen
FROM counted
