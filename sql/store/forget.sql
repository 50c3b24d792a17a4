-- Removes users, and everything that only their listens put in the store.
CREATE OR REPLACE TEMP TABLE forgotten_listens AS
SELECT user_key, unnest(song_keys) AS song_key
FROM {{ store }}.histories
JOIN {{ store }}.users USING (user_key)
WHERE user_id IN (SELECT unnest({{ user_ids | literal }}));

{% with changes = "forgotten_listens", sign = -1, key_limit = state.sizes.song_keys %}
{% include "store/song_counts.sql" %}{% endwith %}


{% for table in ["users", "histories"] + (["listens"] if state.lasting else []) %}
DELETE FROM {{ store }}.{{ table }} WHERE user_key IN (SELECT user_key FROM forgotten_listens);
{% endfor %}
DELETE FROM {{ store }}.catalogue
WHERE song_key NOT IN (SELECT song_key FROM {{ store }}.song_counts);

-- Titles that came with the listens, of songs that nobody else heard.
DELETE FROM {{ store }}.tracks
WHERE precedence = 0 AND song_id NOT IN (SELECT song_id FROM {{ store }}.catalogue);

{% for table in ("neighbours", "weights", "cutoffs") %}
DELETE FROM {{ store }}.{{ table }};
{% endfor %}
{% if state.lasting %}
{% with afresh = true %}{% include "load/search_words.sql" %}{% endwith %};
{% endif %}

DROP TABLE forgotten_listens;
