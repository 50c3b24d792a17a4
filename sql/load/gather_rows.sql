{% from "load/entries.sql" import SONG_COUNTS, UNTIMED_ROWS %}
-- Reads listens as rows, unless they are more than {{ most_rows }}. One row: how many were read.
CREATE OR REPLACE TEMP TABLE gathered_rows AS
FROM {{ listens }} LIMIT {{ most_rows + 1 }};

CREATE OR REPLACE TEMP TABLE gathered_songs AS
SELECT {{ SONG_COUNTS }}, {{ UNTIMED_ROWS }} FROM gathered_rows GROUP BY ALL;

SELECT count(*) FROM gathered_rows;
