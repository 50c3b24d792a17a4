-- One row per user among the first askers.
SELECT user_id FROM test_askers WHERE asker < {{ users }}
