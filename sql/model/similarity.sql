-- How similar a candidate song is to a heard song. Every measure's formula is here and only here.
-- `overlap` is the sum of listener_weight over the users who heard both songs: for every measure
-- but rp3beta, the number of shared listeners. The arguments that choose are constants, so DuckDB
-- keeps one branch.
CREATE OR REPLACE MACRO {{ store }}.base_similarity(
    overlap, heard, candidate, measure, shrink, alpha, beta
) AS overlap / (shrink + CASE measure
    WHEN 'cosine' THEN sqrt(heard::DOUBLE * candidate)
    WHEN 'asymmetric' THEN pow(candidate, alpha) * pow(heard, 1 - alpha)
    WHEN 'tversky' THEN overlap + alpha * (candidate - overlap) + beta * (heard - overlap)
    WHEN 'rp3beta' THEN pow(heard, alpha) * pow(candidate, beta)
    ELSE heard + candidate - overlap
END::DOUBLE);

CREATE OR REPLACE MACRO {{ store }}.raised(similarity, exponent) AS
CASE WHEN exponent = 1 THEN similarity ELSE pow(similarity, exponent) END;

-- In rp3beta, a listener of many songs says less about each pair of them.
CREATE OR REPLACE MACRO {{ store }}.listener_weight(songs_heard, alpha) AS pow(songs_heard, -alpha);

-- How much a heard song counts in the mean.
CREATE OR REPLACE MACRO {{ store }}.heard_weight(play_count, weighting) AS
CASE weighting WHEN 'plays' THEN play_count WHEN 'log' THEN 1 + ln(play_count) ELSE 1 END::DOUBLE;

-- The sum of a song's terms. Plain Jaccard's are added as whole numbers of 2^-62, so that the order
-- of adding cannot push one of two equal sums across a rounding boundary.
CREATE OR REPLACE MACRO {{ store }}.added(term, is_plain) AS CASE
    WHEN is_plain
        THEN sum((CASE WHEN is_plain THEN term ELSE 0 END * pow(2, 62))::BIGINT) / pow(2, 62)
    ELSE sum(term)
END;

-- Equal sums of other terms differ in their last bits, so they are ranked rounded:
-- to 12 decimals for plain Jaccard, and to 11 significant digits for models with far smaller sums.
CREATE OR REPLACE MACRO {{ store }}.rounded(total, is_plain) AS
CASE WHEN is_plain THEN round(total, 12) ELSE printf('%.10e', total::DOUBLE)::DOUBLE END;

-- The same number, with its range hidden from the planner. Grouping by a key of known range sets up
-- an array for all of it, which costs more than a few rows are worth.
CREATE OR REPLACE MACRO {{ store }}.unplanned(number) AS
xor(number::INTEGER, (0 * random())::INTEGER);
