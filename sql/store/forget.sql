{% from "store/catalogue.sql" import HEARD_IDS, named with context %}
{% from "store/digest.sql" import digest with context %}
{% from "store/song_counts.sql" import count_listeners with context %}
{% from "load/words.sql" import words %}
-- Removes users and songs, and everything that only their listens put in the store.
INSERT INTO {{ store }}.forgotten
{% for kind, ids in (("user", user_ids), ("song", song_ids)) %}
SELECT {{ digest(kind, "id") }}, {{ moment | literal }}::TIMESTAMP
FROM unnest({{ ids | literal }}::VARCHAR[]) AS ids (id)
{{ "UNION ALL" if loop.first else ";" }}
{% endfor %}

CREATE OR REPLACE TEMP TABLE touched_listens AS
WITH gone_users AS (
    FROM {{ store }}.users WHERE user_id IN (SELECT unnest({{ user_ids | literal }}::VARCHAR[]))
),

gone_songs AS (
    FROM {{ store }}.catalogue WHERE song_id IN (SELECT unnest({{ song_ids | literal }}::VARCHAR[]))
)

SELECT
    *,
    user_key IN (SELECT user_key FROM gone_users) OR song_key IN (SELECT song_key FROM gone_songs)
        AS is_gone
FROM (
    SELECT user_key, unnest(song_keys) AS song_key, unnest(play_counts) AS play_count
    FROM {{ store }}.histories
    WHERE user_key IN (
        SELECT user_key FROM gone_users
        UNION ALL
        SELECT user_key FROM {{ store }}.listens SEMI JOIN gone_songs USING (song_key)
    )
);

CREATE OR REPLACE TEMP VIEW gone_listens AS FROM touched_listens WHERE is_gone;

{{ count_listeners("gone_listens", -1, state.sizes.key_limit) }}

{% for table in ["timeline"] + ["listens"] * state.lasting %}
DELETE FROM {{ store }}.{{ table }} AS kept
USING gone_listens AS gone
WHERE kept.user_key = gone.user_key AND kept.song_key = gone.song_key;
{% endfor %}

DELETE FROM {{ store }}.histories WHERE user_key IN (SELECT user_key FROM touched_listens);
INSERT INTO {{ store }}.histories
SELECT user_key, list(song_key), list(play_count) FROM touched_listens WHERE NOT is_gone GROUP BY user_key;

DELETE FROM {{ store }}.users WHERE user_key NOT IN (SELECT user_key FROM {{ store }}.histories);

-- A forgotten song's names, and the titles that came with the listens of songs that nobody else heard.
DELETE FROM {{ store }}.tracks
WHERE song_id IN (SELECT unnest({{ song_ids | literal }}::VARCHAR[]))
    OR precedence = 0 AND song_id NOT IN ({{ HEARD_IDS }});
DELETE FROM {{ store }}.mismatches WHERE song_id IN (SELECT unnest({{ song_ids | literal }}::VARCHAR[]));

-- What is left of the songs that have lost their listeners.
CREATE OR REPLACE TEMP TABLE deserted AS
SELECT song_id, song_key, false AS is_heard
FROM {{ store }}.catalogue JOIN {{ store }}.song_counts USING (song_key)
WHERE listeners = 0
    AND (song_key IN (SELECT song_key FROM gone_listens) OR song_id IN (SELECT unnest({{ as_list(song_ids) }})));

DELETE FROM {{ store }}.catalogue WHERE song_key IN (SELECT song_key FROM deserted);
INSERT INTO {{ store }}.catalogue {{ named("deserted", 0) }};
DROP TABLE deserted;
{{ count_listeners() }}

{% include "store/forget_details.sql" %}


{% for table in ("neighbours", "weights", "followers") %}
DELETE FROM {{ store }}.{{ table }};
{% endfor %}
{% if state.lasting %}
DELETE FROM {{ store }}.words;
INSERT INTO {{ store }}.words {{ words(store ~ ".catalogue") }};
{% endif %}

DROP VIEW gone_listens;
DROP TABLE touched_listens;
