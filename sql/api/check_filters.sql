{% include "api/check_n.sql" %}

    WHEN max_per_artist < 1 THEN error('Bad option: max_per_artist must be at least 1.')
    WHEN min_year > max_year THEN error('Bad option: min_year is after max_year.')
