{% from "method/other_terms.sql" import learned, unlearned with context %}
{% from "scoring/parameters.sql" import arguments_for %}
CREATE OR REPLACE MACRO {{ store }}.learned_terms(heard) AS TABLE
WITH unlearned_heard AS (
    {{ unlearned("query_table(heard)") | indent }}
)

{{ learned("query_table(heard)") }}
UNION ALL
FROM {{ store }}.method_terms('unlearned_heard', {{ arguments_for(jaccard) }});
