-- Copies the store's listens to files, from which a scratch store's engine reads them.
COPY (
    SELECT user_key, user_id, song_keys, play_counts
    FROM {{ store }}.histories
    JOIN {{ store }}.users USING (user_key)
) TO {{ (folder / "histories.parquet") | literal }} (FORMAT parquet, ROW_GROUP_SIZE 20480);

COPY (FROM {{ store }}.catalogue) TO {{ (folder / "songs.parquet") | literal }} (FORMAT parquet);

COPY (FROM {{ store }}.timeline WHERE {{ needs_times }}) TO {{ (folder / "timeline.parquet") | literal }} (FORMAT parquet);

-- Only songs that nobody has heard. If the metadata names just the heard songs, one with no
-- listener in training is sure to be in a hidden listen.
{% for table in ("tracks", "mismatches") %}
COPY (FROM {{ store }}.{{ table }} ANTI JOIN {{ store }}.catalogue USING (song_id) WHERE {{ has_new_songs }})
TO {{ (folder / (table ~ ".parquet")) | literal }} (FORMAT parquet);
{% endfor %}
