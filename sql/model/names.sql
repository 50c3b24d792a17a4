-- A list of text from a list, or from one value.
CREATE OR REPLACE MACRO {{ store }}.as_list(given) AS CASE
    WHEN typeof(given) LIKE '%]' THEN given::VARCHAR[]
    ELSE [given::VARCHAR]
END;

-- The ways to read a name: as a title, and as an artist and a title around each of its dashes.
CREATE OR REPLACE MACRO {{ store }}.readings_of_parts(parts) AS list_transform(
    range(len(parts)),
    lambda split: {
        artist: nullif(array_to_string(parts[:split], ' - '), ''),
        title: array_to_string(parts[split + 1:], ' - ')
    }
);
CREATE OR REPLACE MACRO {{ store }}.name_readings(name) AS
{{ store }}.readings_of_parts(regexp_split_to_array(name, '\s[-–—]\s'));

-- A folded title without an ending such as "(Album Version)" or " - 2009 Remaster".
CREATE OR REPLACE MACRO {{ store }}.bare_title(title) AS {{ store }}.fold(regexp_replace(
    title,
    '(?i)\s([(\[]|-\s)[^-(\[]*\b'
        || '(remaster(ed)?|feat|featuring|ft|version|edit|live|mono|stereo|explicit|lp)\b.*$',
    ''
));

-- A folded artist without guests, "the" or "and".
CREATE OR REPLACE MACRO {{ store }}.lead_artist(artist) AS regexp_replace(
    {{ store }}.fold(regexp_replace(artist, '(?i)(\s(/|feat\.?|featuring|ft\.)\s|;).*$', '')),
    '\b(the|and) ', '', 'g'
);
