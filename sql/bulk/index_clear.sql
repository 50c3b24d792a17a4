DELETE FROM {{ store }}.neighbours;
DELETE FROM {{ store }}.cutoffs;
