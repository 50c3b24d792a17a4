-- Files the new listens of a range of users in order of song, so that a song's listeners lie
-- together. One number sorts faster than two.
INSERT INTO {{ store }}.listens
SELECT listen >> 32, listen & 4294967295
FROM (
    SELECT song_key::BIGINT * 4294967296 + user_key AS listen
    FROM new_listens
    WHERE user_key BETWEEN {{ first }} AND {{ last }}
    ORDER BY listen
);
