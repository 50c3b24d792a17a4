-- Moves most of the scratch store to disk, where it stays until it is read again.
SET GLOBAL memory_limit = '{{ bytes // 16 }}B';
