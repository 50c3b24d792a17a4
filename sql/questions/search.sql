-- Songs whose artist and title have every word of the text, in any order: one row per song, better
-- matches first, then more listeners. Case, accents and punctuation do not count. Songs with no
-- listener come last.
WITH folded AS MATERIALIZED (
    SELECT {{ store }}.fold(typed_text) AS folded_text FROM (SELECT {{ text | literal }} AS typed_text)
),

typed AS MATERIALIZED (
    SELECT DISTINCT unnest(string_split(
        coalesce(folded_text, error('Bad option: the search text is empty.')), ' '
    )) AS typed_word
    FROM folded
),

-- One row per typed word and word of the catalogue that it may stand for.
matching_words AS MATERIALIZED (
    SELECT
        typed_word,
        song_keys,
        CASE
            WHEN word = typed_word THEN 0
            WHEN starts_with(word, typed_word) THEN 1
            -- Chinese, Japanese and Thai put no spaces between words.
            WHEN contains(word, typed_word) AND strlen(typed_word) >= 3 * length(typed_word) THEN 1
            WHEN length(typed_word) < 4 OR abs(length(word) - length(typed_word)) > 1 THEN NULL
            -- The distance counts bytes, and a wrong letter can be as many as the word's are wide.
            WHEN damerau_levenshtein(word, typed_word)
                <= strlen(typed_word) // length(typed_word) THEN 3
        END AS fault
    FROM {{ store }}.words
    CROSS JOIN typed
    WHERE fault IS NOT NULL
),

-- A typed word that is no word may be several run together, as in "acdc" or in Chinese.
joined_words AS (
    SELECT song_key, typed_word, 2 AS fault
    FROM {{ store }}.catalogue
    JOIN (
        SELECT unnest(song_keys) AS song_key, typed_word
        FROM {{ store }}.words
        JOIN (FROM typed ANTI JOIN (FROM matching_words WHERE fault <= 1) USING (typed_word))
            ON starts_with(typed_word, word)
    ) USING (song_key)
    WHERE contains(replace(concat(artist_key, title_key, artist_key), ' ', ''), typed_word)
),

word_faults AS (
    SELECT song_key, typed_word, min(fault) AS fault
    FROM (
        SELECT unnest(song_keys) AS song_key, typed_word, fault FROM matching_words
        UNION ALL
        FROM joined_words
    )
    GROUP BY song_key, typed_word
),

matching_songs AS (
    SELECT song_key, sum(fault) AS faults
    FROM word_faults
    GROUP BY song_key
    HAVING count(*) = (SELECT count(*) FROM typed)
    UNION ALL
    -- The text may be one word typed apart, as in "one republic".
    SELECT unnest(song_keys), 2
    FROM {{ store }}.words
    JOIN folded ON word = replace(folded_text, ' ', '')
),

-- Ranked before the other columns are fetched, which is the slow part.
best AS MATERIALIZED (
    SELECT
        song_key, listeners, faults, popularity_rank,
        -- To be the whole title, the whole artist or both is better than to be a part.
        folded_text IN (title_key, artist_key, artist_key || ' ' || title_key, title_key || ' ' || artist_key) IS TRUE AS is_whole
    FROM {{ store }}.catalogue
    JOIN (SELECT song_key, min(faults) AS faults FROM matching_songs GROUP BY song_key) USING (song_key)
    JOIN {{ store }}.song_counts USING (song_key)
    CROSS JOIN folded
    ORDER BY listeners = 0, faults, is_whole DESC, popularity_rank
    LIMIT {{ n | literal }}
)

SELECT song_id, title, artist, release, year, listeners
FROM {{ store }}.catalogue JOIN best USING (song_key)
ORDER BY listeners = 0, faults, is_whole DESC, popularity_rank
