-- One row per row of texts and numbers. A spreadsheet runs text that starts with = + - or @,
-- full-width or after blanks too, so that gets a leading apostrophe. A signed number or a lone sign
-- is no formula. Text that looks guarded already gets one more, so that reading can undo this
-- exactly: staging/values.sql and inputs/lists.py do, by the same patterns.
SELECT
    CASE
        -- Cheaper than the patterns, and true for nearly all values.
        WHEN typeof(COLUMNS(*)) <> 'VARCHAR'
            OR ascii(COLUMNS(*)::VARCHAR) BETWEEN ascii('A') AND ascii('z')
            OR ascii(COLUMNS(*)::VARCHAR) BETWEEN ascii('0') AND ascii('9')
            THEN COLUMNS(*)::VARCHAR
        WHEN regexp_matches(COLUMNS(*)::VARCHAR, '(?s)^''*[\pZ\pC]*[-=+@－＝＋＠].')
            AND NOT regexp_full_match(COLUMNS(*)::VARCHAR, '''*[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?')
            THEN '''' || COLUMNS(*)
        ELSE COLUMNS(*)::VARCHAR
    END
