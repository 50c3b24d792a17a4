-- One row per result row: its JSON object. JSON has no NaN or Infinity, so they become strings.
-- The pattern matches whole strings too, and puts them back, so that it never looks inside one.
SELECT
    CASE
        WHEN contains(line, 'NaN') OR contains(line, 'Infinity')
            THEN regexp_replace(line, '"((?:[^"\\]|\\.)*)"|(NaN|-?Infinity)', '"\1\2"', 'g')
        ELSE line
    END AS line
