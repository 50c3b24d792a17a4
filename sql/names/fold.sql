-- A name as it is matched: lower case, without accents or punctuation, single spaces.
-- A name of punctuation alone, such as "!!!", keeps it.
-- nullif would have the long expression planned and run twice.
CREATE OR REPLACE MACRO {{ store }}.fold(name) AS list_filter([
    trim(regexp_replace(
        CASE
            WHEN strlen(name) = length(name) THEN replace(lower(name), '''', '')
            -- In kana and the scripts from Devanagari to Myanmar, a mark makes another letter.
            WHEN regexp_matches(name, '[\x{0900}-\x{109F}\x{3040}-\x{30FF}]')
                THEN replace(replace(lower(nfc_normalize(name)), '''', ''), '’', '')
            ELSE translate(
                replace(replace(replace(
                    lower(strip_accents(name)), 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'
                ),
                'øłđðıς''’´',
                'olddiσ'
            )
        END,
        '[^\pL\pM\pN]+', ' ', 'g'
    )),
    trim(name)
], lambda songrec_folded: songrec_folded <> '')[1];
