{% set first, others = queries[0], queries[1:] %}
{% if others %}
-- One after another, so that each has all the memory.
CREATE OR REPLACE TEMP TABLE songrec_part AS {{ first }};
{% for query in others %}
INSERT INTO songrec_part {{ query }};
{% endfor %}
{% endif %}
COPY (
{{ "FROM songrec_part" if others else first }}
) TO {{ path | literal }} (FORMAT parquet);
{{ "DROP TABLE songrec_part;" if others }}
