DELETE FROM {{ store }}.neighbours;
DELETE FROM {{ store }}.cutoffs;
DROP TABLE song_work;
