-- Files the words of the newly named songs, or of all songs if some have lost an old name.
{% if afresh %}
DELETE FROM {{ store }}.words;
{% endif %}
INSERT INTO {{ store }}.words
{% with songs = store ~ ".catalogue" if afresh else "named_songs" %}
{% include "load/words.sql" %}
{% endwith %}
