-- One row for each of these ids that the metadata describes.
SELECT DISTINCT song_id
FROM {{ store }}.tracks
WHERE song_id IN (SELECT unnest({{ song_ids | literal }}::VARCHAR[]))
