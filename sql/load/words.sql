{% macro words(songs) %}
-- One row per word of the artists and titles, with the songs that have it.
SELECT word, list(song_key) AS song_keys
FROM (
    SELECT song_key, unnest(string_split(concat_ws(' ', artist_key, title_key), ' ')) AS word
    FROM {{ songs }}
)
GROUP BY word
{% endmacro %}
