{% from "api/answers.sql" import one_user with context %}
{% from "api/arguments.sql" import parameters %}
{% from "api/explaining.sql" import explained with context %}
-- Why a song scores what it does for a user: one row per heard song, largest share first.
CREATE OR REPLACE MACRO explain(user, song, {{ parameters(groups.scoring + groups.recency) }}) AS TABLE
WITH {{ one_user("user") }},

{{ explained() }};
