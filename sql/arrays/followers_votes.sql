{% from "method/next/2_chances.sql" import vote %}
-- One row per number of times that a user may have played a song, in order: what each play counts for.
SELECT ({{ vote(model, "greatest(repeats, 1)") }})::DOUBLE FROM generate_series(0, {{ most }}) AS counts (repeats) ORDER BY repeats
