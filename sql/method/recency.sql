{# Recent taste. `half_life` is SQL for an INTERVAL and `since` for a TIMESTAMP. Either may be NULL. #}
{% from "method/1_listeners.sql" import weight %}

{# What a last play at `played_at` counts for, beside one at `latest`. Nothing fades for more than 500
   half-lives, so that no weight underflows to 0. #}
{% macro fading(played_at, latest, half_life) -%}
{% if half_life == "NULL" %}1{% else -%}
pow(0.5, least(coalesce((epoch_us({{ latest }}) - epoch_us({{ played_at }})) / 1e6 / epoch({{ half_life }}), 0), 500))
{%- endif %}
{%- endmacro %}

{# `timeline` has `who`, song_key and played_at. #}
{% macro last_plays(timeline, since="NULL", who="asker") -%}
SELECT {{ who }}, song_key, max(played_at) AS last_played
FROM {{ timeline }}
WHERE played_at {{ "IS NOT NULL" if since == "NULL" else ">= coalesce(%s, '-infinity'::TIMESTAMP)" % since }}
GROUP BY {{ who }}, song_key
{%- endmacro %}

{# `played` has asker, song_key and play_count, and `timeline` has asker, song_key and played_at.
   The result takes the place of `played`, to be scored with the weighting "plays". #}
{% macro recent_plays(played, timeline, weighting, half_life, since) -%}
-- One row per heard song, with its weight as the play count. Ages count from the asker's latest play.
-- A song with no time, or none that is recent enough, has 0: it is heard, but adds nothing.
SELECT asker, song_key, coalesce(recency * ({{ weight(weighting) }}), 0)::DOUBLE AS play_count
FROM {{ played }}
LEFT JOIN (
    SELECT
        asker, song_key,
        {{ fading("last_played", "max(last_played) OVER (PARTITION BY asker)", half_life) }} AS recency
    FROM (
        {{ last_plays(timeline, since) | indent(8) }}
    )
) USING (asker, song_key)
{%- endmacro %}

{# `users` has user_key, and `asker` is the number by which each goes on. #}
{% macro timeline_of(users, asker="asker") -%}
(SELECT {{ asker }}, song_key, played_at FROM {{ store }}.timeline JOIN {{ users }} USING (user_key))
{%- endmacro %}

{# One user's recent plays, or an error if none of them counts. #}
{% macro required(recent, since, whose="user") -%}
FROM {{ recent }}
QUALIFY CASE
    WHEN max(play_count) OVER () > 0 THEN true
    ELSE error('Bad option: this {{ whose }} has no play '
        || coalesce('since ' || {{ since }}::VARCHAR || '.', 'with a time, so nothing is recent.'))
END
{%- endmacro %}

{# `timeline` has user_key, song_key and played_at. #}
{% macro recent_listeners(timeline, half_life, since) -%}
-- One row per song: its listeners, each weighted by the age of their last play of it.
SELECT song_key, sum({{ fading("last_played", "latest", half_life) }}) AS recent_listeners
FROM (
    {{ last_plays(timeline, since, "user_key") | indent }}
)
CROSS JOIN (SELECT max(played_at) AS latest FROM {{ timeline }})
GROUP BY song_key
{%- endmacro %}
