-- One row, if any song has the tag.
{% include "names/tagged_songs.sql" +%}
LIMIT 1
