-- What one load or add changes, noted by the steps that follow.
CREATE OR REPLACE TEMP TABLE changed_users (user_key INTEGER);
CREATE OR REPLACE TEMP TABLE earlier_listens (
    user_key INTEGER, song_key INTEGER, play_count BIGINT
);

-- One row per user and song that the store did not have before.
CREATE OR REPLACE TEMP VIEW new_listens AS
SELECT song_key, user_key
FROM (
    SELECT unnest(song_keys) AS song_key, user_key
    FROM {{ store }}.histories
{% if not is_first %}
    SEMI JOIN changed_users USING (user_key)
{% endif %}
)
{% if not is_first %}
ANTI JOIN earlier_listens USING (user_key, song_key)
{% endif %};

-- One row: the arrival after which the new plays come.
SELECT coalesce(max(arrival), 0) FROM {{ store }}.timeline;
