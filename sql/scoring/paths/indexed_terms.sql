{% from "method/other_terms.sql" import indexed with context %}
CREATE OR REPLACE MACRO {{ store }}.indexed_terms(heard) AS TABLE
{{ indexed("query_table(heard)") }};
