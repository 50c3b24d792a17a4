-- The lists, from rows as `recommend_all` gives them.
INSERT INTO test_lists
SELECT asker, rank, song_key
FROM ({{ recommendations }})
JOIN test_askers USING (user_id)
JOIN {{ store }}.catalogue USING (song_id);
