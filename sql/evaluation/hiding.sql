{# What the splits share. #}

{# A number from 0 to 1 for a song, which the seed decides. #}
{% macro song_draw(seed) -%}
md5_number('song:{{ seed }}:' || song_id) / pow(2, 128)
{%- endmacro %}

{# A play with only a date may have been at any time of that day. #}
{% macro is_before(time) -%}
played_at < CASE WHEN is_exact THEN {{ time }} ELSE date_trunc('day', {{ time }}) END
{%- endmacro %}

{# The other relations of split.sql, from `stage`_training and the listens in `stage`_pairs.
   `unheard` is a clause that keeps the pairs which are not in training. #}
{% macro sample_and_rows(stage, protocol, seed, unheard) -%}
-- A song that the user is known to have heard is no find.
CREATE TEMP TABLE {{ stage }}_finds AS FROM {{ stage }}_pairs {{ unheard }};

CREATE TEMP TABLE {{ stage }}_sample AS
SELECT user_id, row_number() OVER (ORDER BY md5_number({{ seed }} || ':' || user_id)) AS place
FROM (SELECT DISTINCT user_id FROM {{ stage }}_finds)
SEMI JOIN (SELECT DISTINCT user_id FROM {{ stage }}_training) USING (user_id)
ORDER BY place
LIMIT {{ protocol.max_users | literal }};

CREATE TEMP TABLE {{ stage }}_rows AS
FROM (
    SELECT user_id, song_id, play_count, false AS is_hidden FROM {{ stage }}_training
    UNION ALL
    SELECT user_id, song_id, NULL, true FROM {{ stage }}_finds
)
SEMI JOIN {{ stage }}_sample USING (user_id);
{%- endmacro %}
