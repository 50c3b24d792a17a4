{# Recent taste, by the options `half_life` and `since`. Either may be unset. #}
{% from "method/1_heard.sql" import weight %}
{% from "method/choose.sql" import case %}

{# A later time comes from a wrong clock, and counts as no time. A day allows for time zones. #}
{% set HAS_TRUE_TIME = "played_at <= make_timestamp(epoch_us(now())) + INTERVAL 1 DAY" %}
{% macro counts() -%}
{{ HAS_TRUE_TIME }} AND {{ case(given(since), "played_at >= %s" % since | literal, "true") }}
{%- endmacro %}

{# What a last play counts for, beside one at `latest`. Nothing fades for more than 500 half-lives,
   so that no weight underflows to 0. #}
{% macro fading(latest) -%}
{{ case(given(half_life), "pow(0.5, least((epoch_us(%s) - epoch_us(last_play)) / 1e6 / epoch(%s), 500))" % (latest, half_life | literal), 1) }}
{%- endmacro %}

{# `played` has song_key and play_count, and `timeline` has song_key and played_at. #}
{% macro recent_weights(played, timeline, weighting) -%}
-- One row per heard song: its weight, by the age of its last play beside the asker's latest.
-- A song with no time, or none that is recent enough, has 0: it is heard, but adds nothing.
SELECT {{ asker }}song_key, coalesce(recency * ({{ weight(weighting) }}), 0)::DOUBLE AS weight
FROM {{ played }}
LEFT JOIN (
    SELECT {{ asker }}song_key, {{ fading("max(last_play) OVER (%s)" % ("PARTITION BY asker" if many else "")) }} AS recency
    FROM (
        SELECT {{ asker }}song_key, max(played_at) AS last_play
        FROM {{ timeline }}
        WHERE {{ counts() }}
        GROUP BY {{ asker }}song_key
    )
) USING ({{ asker }}song_key)
{%- endmacro %}

{# One asker's `weights`, or an error if none of their plays counts. #}
{% macro required(weights, whose) -%}
(
    FROM {{ weights }}
    QUALIFY CASE WHEN max(weight) OVER () > 0 THEN true ELSE error('Bad option: this {{ whose }} has no play '
        || {{ case(given(since), "'since ' || %s::VARCHAR || '.'" % since | literal, "'with a time, so nothing is recent.'") }}) END
)
{%- endmacro %}

{% macro recent_listeners() -%}
-- One row per song: its listeners, each weighted by the age of their last play of it.
SELECT song_key, sum({{ fading("latest") }})::DOUBLE AS total
FROM (
    SELECT user_key, song_key, max(played_at) AS last_play
    FROM {{ store }}.timeline WHERE {{ counts() }}
    GROUP BY user_key, song_key
)
CROSS JOIN (SELECT max(played_at) AS latest FROM {{ store }}.timeline WHERE {{ counts() }})
GROUP BY song_key
UNION ALL
SELECT NULL, NULL FROM {{ store }}.timeline WHERE {{ HAS_TRUE_TIME }}
HAVING CASE WHEN max(played_at) < {{ since | literal }}
    THEN error('Bad option: no play is that recent. The latest is of ' || max(played_at) || '.') END
{%- endmacro %}
