-- Takes the incoming users' histories out of the store, to be merged with their new listens.
INSERT INTO changed_users SELECT user_key FROM incoming_users;

INSERT INTO earlier_listens
SELECT user_key, unnest(song_keys), unnest(play_counts)
FROM {{ store }}.histories
WHERE user_key IN (SELECT user_key FROM incoming_users WHERE NOT is_new);

DELETE FROM {{ store }}.histories
WHERE user_key IN (SELECT user_key FROM incoming_users WHERE NOT is_new);
