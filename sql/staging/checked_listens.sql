-- One row per row of one input, with its play count and, if it is bad, its problem.
-- Blank rows and repeated headers have no problem and a count of 0, which is no listen.
WITH counted AS (
    SELECT
        user_id,
        song_id,
        plays,
        is_filler,
        {{ "row_number() OVER ()" if numbered else "0" }} AS row_number,
{% if has_plays %}
        -- Not as an integer, since that cast would round 1.5.
        try_cast(plays AS DOUBLE) AS amount
{% else %}
        1::DOUBLE AS amount
{% endif %}
    FROM (
{{ scan }}
    )
),

reread AS (
    SELECT
        * REPLACE (
            -- 3,0 is how a spreadsheet with decimal commas writes 3; but 3,000 could be either.
            coalesce(amount, try_cast(regexp_replace(plays::VARCHAR, ',00?$', '') AS DOUBLE))
                AS amount
        )
    FROM counted
)

SELECT
    user_id,
    song_id,
    plays,
    row_number,
    CASE WHEN is_filler THEN 0 ELSE amount END AS amount,
    CASE
        WHEN is_filler THEN NULL
{% if quoted %}
        WHEN contains(user_id, chr(10)) OR contains(song_id, chr(10)) THEN 'line break'
{% endif %}
        -- The quick way out: text from '!' up is not blank.
        WHEN user_id >= '!' AND song_id >= '!'
            AND amount BETWEEN 0 AND {{ max_plays }} AND amount = trunc(amount) THEN NULL
        WHEN user_id IS NULL AND song_id IS NULL THEN 'no values'
        WHEN coalesce(trim(user_id), '') = '' THEN 'no user'
        WHEN coalesce(trim(song_id), '') = '' THEN 'no song'
        WHEN amount IS NULL AND coalesce(trim(plays::VARCHAR), '') = '' THEN 'no count'
        WHEN amount IS NULL OR isnan(amount) OR amount <> trunc(amount) THEN 'unreadable'
        WHEN amount < 0 THEN 'negative'
        WHEN amount > {{ max_plays }} THEN 'too large'
    END AS problem
FROM reread
