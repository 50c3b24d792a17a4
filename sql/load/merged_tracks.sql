{# The CTE `merged_tracks`: one row for each song_id of `songs` that the metadata names. #}
{% macro merged_tracks(songs) -%}
-- A row with no track id cannot be told from the wrong track, so it names nothing either.
trusted_tracks AS (
    SELECT tracks.*, tracks.rowid AS track_row
    FROM {{ store }}.tracks
    SEMI JOIN {{ songs }} USING (song_id)
    ANTI JOIN {{ store }}.mismatches
        ON mismatches.song_id = tracks.song_id
        AND coalesce(mismatches.track_id = tracks.track_id, true)
),

-- One track from each source.
chosen_tracks AS (
    FROM trusted_tracks
    QUALIFY row_number() OVER (
        PARTITION BY song_id, precedence
        ORDER BY title IS NULL, track_id, title, artist, release, year
    ) = 1
),

-- Each field from the highest source that has it.
merged_tracks AS (
    SELECT
        song_id,
        min(track_row) AS first_row,
{% for field in ("title", "artist", "release", "year") %}
        arg_max({{ field }}, precedence) AS {{ field }}{{ "," if not loop.last }}
{% endfor %}
    FROM chosen_tracks
    GROUP BY song_id
)
{%- endmacro %}
