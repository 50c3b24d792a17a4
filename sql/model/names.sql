-- A list of text from a list, or from one value.
CREATE OR REPLACE MACRO {{ store }}.as_list(given) AS CASE
    WHEN typeof(given) LIKE '%]' THEN given::VARCHAR[]
    ELSE [given::VARCHAR]
END;

-- The ways to read a name: as a title, and as an artist and a title around each of its dashes.
CREATE OR REPLACE MACRO {{ store }}.readings_of_parts(parts) AS list_transform(
    range(len(parts)),
    lambda split: {
        artist_key: {{ store }}.fold(array_to_string(parts[:split], ' - ')),
        title_key: {{ store }}.fold(array_to_string(parts[split + 1:], ' - '))
    }
);
CREATE OR REPLACE MACRO {{ store }}.name_readings(name) AS
{{ store }}.readings_of_parts(regexp_split_to_array(name, '\s[-–—]\s'));
