{% from "load/words.sql" import words %}
-- Files the words of the newly named songs, or of all songs if some have lost an old name.
{% if afresh %}
DELETE FROM {{ store }}.words;
{% endif %}
INSERT INTO {{ store }}.words
{{ words(store ~ ".catalogue" if afresh else "named_songs") }}
