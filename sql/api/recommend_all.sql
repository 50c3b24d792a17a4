{% import "api/options.sql" as option with context %}
{% set one_asker, may_fall_back = false, false %}
-- What `recommend` gives, for every user, or those in a list or a range of ids. Users who have
-- heard the same song share its pair counts. Listed users who are not in the data get no rows.
CREATE OR REPLACE MACRO recommend_all(
    n := 10, why := false, user_ids := NULL, first_user := NULL, last_user := NULL,
    {{ option.filter_parameters }},
    {{ option.model_parameters }}
) AS TABLE
WITH
askers AS MATERIALIZED (
    SELECT {{ store }}.unplanned(user_key) AS user_key, user_id, user_key AS history_key
    FROM {{ store }}.users
    WHERE (first_user IS NULL OR user_id >= first_user)
        AND (last_user IS NULL OR user_id <= last_user)
        AND (user_ids IS NULL OR user_id IN (SELECT unnest({{ store }}.as_list(user_ids))))
),

{% include "scoring/user_plays.sql" %}


{% include "scoring/recommendations.sql" %};
