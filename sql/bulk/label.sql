{% import "api/arguments.sql" as option %}
{% import "api/model.sql" as model with context %}
-- The column `model` of a call with these arguments, or NULL if it has none.
CREATE OR REPLACE TEMP MACRO songrec_label({{ option.parameters(groups.scoring) }}) AS
CASE WHEN {{ model.IS_LABELLED }} THEN {{ model.LABEL }} END;

SELECT songrec_label({% for name in groups.scoring %}{{ name }} := {{ arguments.get(name) | literal }}{{ ", " if not loop.last }}{% endfor %});
