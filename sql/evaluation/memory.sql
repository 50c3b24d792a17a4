-- The scratch store's part of the memory limit.
SET GLOBAL memory_limit = '{{ bytes }}B';
