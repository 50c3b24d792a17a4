{% import "api/options.sql" as option with context %}
{% set one_asker, may_fall_back = true, true %}
-- The n best unheard songs for a user: one row per song, best first.
CREATE OR REPLACE MACRO recommend(
    user, n := 10, why := false, fallback := NULL,
    {{ option.filter_parameters }},
    {{ option.model_parameters }}
) AS TABLE
WITH
{% with nobody_when = "fallback IS NOT NULL" %}{% include "scoring/one_user.sql" %}{% endwith %}


{% include "scoring/user_plays.sql" %}


{% include "scoring/recommendations.sql" %};
