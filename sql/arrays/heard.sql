-- One row per user's key and heard song that counts: its weight.
WITH
{% include "method/users.sql" +%}

SELECT asker, song_key, weight::DOUBLE FROM heard
