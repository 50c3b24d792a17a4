-- One row per result row: every value as text, then the name of every value's type.
-- The types ride along so that a large query is planned once, not again to describe it.
SELECT
    CASE
        WHEN alias(COLUMNS(*)) = 'reasons' AND typeof(COLUMNS(*)) LIKE 'STRUCT(%)[]'
            THEN to_json(COLUMNS(*))::VARCHAR
        ELSE COLUMNS(*)::VARCHAR
    END,
    typeof(COLUMNS(*))
