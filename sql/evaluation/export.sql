{% from "method/filters.sql" import candidates with context %}
-- Copies the store's listens to files, from which a scratch store's engine reads them.
COPY (
    SELECT user_key, user_id, song_keys, play_counts
    FROM {{ store }}.histories
    JOIN {{ store }}.users USING (user_key)
) TO {{ (folder / "histories.parquet") | literal }} (FORMAT parquet, ROW_GROUP_SIZE 20480);

COPY (
    SELECT catalogue.*, listeners > 0 AS is_heard, song_key IN (SELECT song_key FROM ({{ candidates() | indent(8) }})) AS passes
    FROM {{ store }}.catalogue JOIN {{ store }}.song_counts USING (song_key)
    WHERE listeners > 0 OR {{ lists_new_songs }}
) TO {{ (folder / "songs.parquet") | literal }} (FORMAT parquet);

COPY (FROM {{ store }}.timeline WHERE {{ needs_times }}) TO {{ (folder / "timeline.parquet") | literal }} (FORMAT parquet);
