-- The same number, with its range hidden from the planner. Grouping by a key of known range sets up
-- an array for all of it, which costs more than a few rows are worth.
CREATE OR REPLACE MACRO {{ store }}.unplanned(number) AS
xor(number::INTEGER, (0 * random())::INTEGER);
