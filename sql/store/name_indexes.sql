-- Finding a song by its id or its names then takes under a millisecond, and no scan of the catalogue.
{% for column in ("song_id", "title_key", "artist_key") %}
CREATE INDEX IF NOT EXISTS catalogue_by_{{ column }} ON {{ store }}.catalogue ({{ column }});
{% endfor %}
