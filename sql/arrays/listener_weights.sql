{% from "method/3_similarity.sql" import listener_weight, walks %}
-- One row per history, in the table's order: what it adds to an overlap. No rows, if each adds 1.
SELECT {{ listener_weight(model) if walks(model) else "1::DOUBLE" }} FROM {{ store }}.histories WHERE {{ walks(model) or false }}
