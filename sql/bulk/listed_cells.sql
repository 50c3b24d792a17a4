-- The table's rows for a range of heard songs and a range of candidates, counted from its start.
SELECT song_key, other_key - {{ candidates[0] }}, similarity
FROM {{ table }}
WHERE song_key BETWEEN {{ songs[0] }} AND {{ songs[-1] }}
    AND other_key BETWEEN {{ candidates[0] }} AND {{ candidates[-1] }}
{% if depth is not none %}
    AND rank <= {{ depth }}
{% endif %}
