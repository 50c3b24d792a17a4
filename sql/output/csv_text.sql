-- One CSV field from a text value. NULL is an empty field and the empty text is "".
-- A spreadsheet runs text that starts with = + - or @, full-width or after blanks too,
-- so that gets a leading apostrophe. A signed number or a lone sign is no formula.
CASE
    WHEN {{ text }} IS NULL THEN ''
    WHEN {{ text }} = '' THEN '""'
    -- Cheaper than the pattern, and false for nearly all text.
    WHEN ascii({{ text }}) NOT BETWEEN ascii('A') AND ascii('z')
        AND ascii({{ text }}) NOT BETWEEN ascii('0') AND ascii('9')
        AND regexp_matches({{ text }}, '(?s)^[\pZ\pC]*[-=+@－＝＋＠].')
        AND NOT regexp_full_match({{ text }}, '[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?')
        THEN '"''' || replace({{ text }}, '"', '""') || '"'
    WHEN contains({{ text }}, ',') OR contains({{ text }}, '"')
        OR contains({{ text }}, chr(10)) OR contains({{ text }}, chr(13))
        THEN '"' || replace({{ text }}, '"', '""') || '"'
    ELSE {{ text }}
END
