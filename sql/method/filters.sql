{% from "names/spellings.sql" import as_list %}

{# What a song must satisfy, for each option in SongFilters. {value} is the option's value. #}
{% set songs_named = "(SELECT song_key FROM %s.find_songs({value}, true, all_ids := true))" % store %}
{% set artists_named = "(SELECT %s.fold(unnest(%s)))" % (store, as_list("{value}")) %}
{% set tagged = "SELECT song_id FROM %s.tagged_songs({value})" % store %}
{% set media = "SELECT song_id FROM %s.media" % store %}
{% set is_playable -%}
(
    song_id IN ({{ media }} WHERE location IS NOT NULL OR {value} = 'name' AND musicbrainz_id IS NOT NULL)
    OR {value} = 'name' AND title IS NOT NULL
) AND song_id NOT IN ({{ media }} WHERE is_missing)
{%- endset %}
{% set SONG_CONDITIONS = {
    "artists": "artist_key IN " ~ artists_named,
    "exclude_artists": "(artist_key IN " ~ artists_named ~ ") IS NOT TRUE",
    "min_year": "year >= {value}",
    "max_year": "year <= {value}",
    "min_listeners": "listeners >= {value}",
    "only_songs": "song_key IN " ~ songs_named,
    "exclude_songs": "song_key NOT IN " ~ songs_named,
    "tags": "(song_id IN (" ~ tagged ~ " WHERE has_all) OR json_keys(to_json({value})) = [])",
    "exclude_tags": "song_id NOT IN (" ~ tagged ~ ")",
    "playable": is_playable,
} | covering(groups.song_filters) %}

{# Songs of unknown artist are each their own artist. #}
{% set ARTIST_GROUP = "coalesce(artist_key, ' ' || song_key)" %}

{# The (asker, song_key) that each option in HistoryFilters rules out. `include_heard` works the
   other way round: its songs are ruled out unless it is on. #}
{% set same_artist -%}
SELECT asker, song.song_key
FROM {heard}
JOIN {{ store }}.catalogue AS known USING (song_key)
JOIN {{ store }}.catalogue AS song ON song.artist_key = known.artist_key
{%- endset %}
{% set HIDDEN_SONGS = {
    "include_heard": "SELECT asker, song_key FROM {heard}",
    "new_artists": same_artist,
    "hide_duplicates": same_artist ~ " AND song.title_key = known.title_key\n"
        ~ "EXCEPT SELECT asker, song_key FROM {heard}",
} | covering(groups.history_filters) %}
