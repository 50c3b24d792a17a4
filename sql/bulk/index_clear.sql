DELETE FROM {{ store }}.neighbours;
