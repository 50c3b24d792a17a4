-- One row per user to be scored, in order of id: their key, and how many songs they have heard.
SELECT user_key, heard
FROM {{ store }}.users
JOIN (SELECT user_key, len(song_keys) AS heard FROM {{ store }}.histories) USING (user_key)
{% if user_ids is not none %}
WHERE user_id IN (SELECT unnest({{ user_ids | literal }}::VARCHAR[]))
{% endif %}
ORDER BY user_id
