{% from "load/words.sql" import words %}
{% from "store/catalogue.sql" import named with context %}
{% from "store/song_counts.sql" import count_listeners with context %}
{% set old = "store." ~ store if is_beside else store %}
-- Format 4 has the songs with no listener in the catalogue too, and an index of only k neighbours.
CREATE TEMP TABLE songrec_unheard AS
{{ named("(SELECT song_id, NULL AS song_key, false AS is_heard FROM %s.tracks ANTI JOIN %s.catalogue USING (song_id) GROUP BY song_id)" % (store, store), state.sizes.song_keys) }};

{% if is_beside %}
CREATE TABLE {{ store }}.catalogue AS FROM {{ old }}.catalogue;
CREATE VIEW {{ store }}.words AS {{ words(store ~ ".catalogue") }};
{% else %}
INSERT INTO {{ store }}.words {{ words("songrec_unheard") }};
DELETE FROM {{ store }}.neighbours WHERE rank > {{ state.index.k if state.index else 0 }};
DROP TABLE {{ store }}.cutoffs;
{% endif %}
INSERT INTO {{ store }}.catalogue FROM songrec_unheard ORDER BY song_key;
DROP TABLE songrec_unheard;

{{ count_listeners() }}
