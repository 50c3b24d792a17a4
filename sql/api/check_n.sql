    WHEN n IS NULL OR n NOT BETWEEN 1 AND {{ max_results }} OR n <> n::BIGINT
        THEN error('Bad option: n must be a whole number '
            || 'from 1 to {{ "{:,}".format(max_results) }}.')
