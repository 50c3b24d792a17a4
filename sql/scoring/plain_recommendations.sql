{% import "method/chain.sql" as chain with context %}
-- The method as `--show-sql` prints it for a question with no options, which it answers on a small
-- store. Having no choices to make, it starts several times as fast as `recommendations`.
CREATE OR REPLACE MACRO {{ store }}.plain_recommendations(wanted, n) AS TABLE
WITH {{ chain.of_user("(FROM query_table(wanted))::VARCHAR") }},

{{ chain.terms("played", jaccard) }},

{{ chain.ranking("terms", "heard", "n", true) }}

SELECT
    {{ chain.columns("(FROM query_table(wanted))", "heard", true) }}
FROM {{ store }}.catalogue
JOIN ranked USING (song_key);
