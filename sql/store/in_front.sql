-- What is made from now on lives in memory, and is found before what the store has.
CREATE SCHEMA IF NOT EXISTS memory.{{ store }};
SET search_path = 'memory.main,memory.{{ store }},store.main,store.{{ store }}';
