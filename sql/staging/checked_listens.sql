-- One row per row of one input. `is_listen` is NULL for a bad row, and false for a row that is
-- rightly no listen: one with a `reason`, a count of 0, a blank row or a repeated header.
{% from "staging/values.sql" import as_seconds, is_filled %}
{% from "staging/times.sql" import HAS_TIME, is_date_only, played_at_in %}
{% set seconds = as_seconds("seconds") if "seconds" in has
    else as_seconds("milliseconds", in_milliseconds=true) if "milliseconds" in has else "NULL" %}
WITH counted AS (
    SELECT
        *,
        {{ "row_number() OVER ()" if numbered else "0" }} AS row_number,
{% if spelling %}
        CASE WHEN {{ HAS_TIME }} THEN {{ played_at_in(spelling, none if has_dates_only else zone, counts_local_seconds) }} END AS played_at,
        CASE WHEN {{ HAS_TIME }} THEN {{ "true" if has_dates_only else is_date_only(spelling) }} END AS is_date_only,
{% else %}
        NULL::TIMESTAMP AS played_at,
        NULL::BOOLEAN AS is_date_only,
{% endif %}
{% if leaves_out %}
        CASE
            WHEN is_filler THEN NULL
{% if is_personal %}
            WHEN NOT {{ is_filled("song_id") }} OR song_id = 'Unknown Artist - Unknown Track'
                THEN 'no song'
{% endif %}
{% if "event" in has %}
{% if only_event %}
            WHEN event <> {{ only_event | literal }} THEN 'other event'
{% endif %}
            WHEN lower(event) IN ('dislike', 'disliked', 'thumbs_down') THEN 'dislike'
            WHEN lower(event) IN ('unlike', 'undislike') THEN 'other event'
{% endif %}
{% if "rating" in has %}
            WHEN try_cast(replace(rating, ',', '.') AS DOUBLE) <= 0 THEN 'rating'
{% endif %}
{% if min_seconds %}
            WHEN {{ seconds }} < {{ min_seconds | literal }} THEN 'short'
            -- Where it is known how long a song played, that outranks a mark.
            WHEN {{ seconds }} IS NULL AND (
                lower(skipped) IN ('true', 't', '1', 'yes', 's') OR lower(event) IN ('skip', 'skipped')
            ) THEN 'skip'
{% endif %}
        END AS reason,
{% endif %}
{% if "plays" not in has %}
        1
{% else %}
        CASE
{% if is_personal %}
            WHEN NOT {{ is_filled("plays::VARCHAR") }} THEN 1
{% endif %}
{% if dotted_thousands %}
            WHEN regexp_full_match(plays, '\s*\d{1,3}(\.\d{3})+\s*') THEN NULL
{% endif %}
{% if decimal_commas %}
            -- 3,0 is 3; but 3,000 could be either, so it stays unread.
            WHEN true THEN try_cast(regexp_replace(plays::VARCHAR, ',00?$', '') AS DOUBLE)
{% else %}
            -- Not an integer, since that cast would round 1.5.
            WHEN true THEN try_cast(plays AS DOUBLE)
{% endif %}
        END
{% endif %}
            AS amount
    FROM (
{{ rows }}
    )
)

SELECT
    *,
    {{ "played_at IS NULL AND " ~ HAS_TIME if spelling else "false" }} AS has_bad_time,
    CASE
{% if leaves_out %}
        WHEN reason IS NOT NULL THEN false
{% endif %}
        WHEN NOT is_filler AND NOT has_bad_time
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
