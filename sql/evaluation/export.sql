-- Copies the store's listens to files, from which a scratch store's engine reads them.
COPY (
    SELECT user_key, user_id, song_keys, play_counts
    FROM {{ store }}.histories
    JOIN {{ store }}.users USING (user_key)
) TO {{ (folder / "histories.parquet") | literal }} (FORMAT parquet, ROW_GROUP_SIZE 20480);

COPY (FROM {{ store }}.catalogue) TO {{ (folder / "songs.parquet") | literal }} (FORMAT parquet);

COPY (FROM {{ store }}.timeline WHERE {{ needs_times }}) TO {{ (folder / "timeline.parquet") | literal }} (FORMAT parquet);

-- A title that came with a listen is left out: it would give away a song that is only in hidden ones.
{% for table, condition in (("tracks", "precedence > 0"), ("mismatches", "true")) %}
COPY (FROM {{ store }}.{{ table }} WHERE {{ has_new_songs }} AND {{ condition }})
TO {{ (folder / (table ~ ".parquet")) | literal }} (FORMAT parquet);
{% endfor %}
