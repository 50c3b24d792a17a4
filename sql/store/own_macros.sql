-- Macros made from now on live in memory, and are found before those saved in the store.
CREATE SCHEMA IF NOT EXISTS memory.{{ store }};
SET search_path = 'memory.main,memory.{{ store }},store.main,store.{{ store }}';
