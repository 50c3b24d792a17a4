-- A name as it is matched: lower case, without accents or punctuation, single spaces.
-- A name of punctuation alone, such as "!!!", keeps it.
CREATE OR REPLACE MACRO {{ store }}.fold(name) AS coalesce(
    nullif(trim(regexp_replace(
        CASE
            WHEN strlen(name) = length(name) THEN replace(lower(name), '''', '')
            ELSE translate(
                replace(replace(replace(
                    lower(strip_accents(name)), 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'
                ),
                'øłđðıς''’´',
                'olddiσ'
            )
        END,
        '[^\pL\pN]+', ' ', 'g'
    )), ''),
    nullif(trim(name), '')
);
