-- A setting as given, or else the measure's default.
{% for name in setting_ranges if measures_taking[name] %}
CREATE OR REPLACE MACRO {{ store }}.{{ name }}_of(measure, given) AS coalesce(given, CASE measure
{% for measure, defaults in measures.items() if name in defaults %}
    WHEN '{{ measure }}' THEN {{ defaults[name] }}
{% endfor %}
END)::DOUBLE;
{% endfor %}
