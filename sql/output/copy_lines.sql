-- Writes finished lines of text to a file, in order, adding no quotes.
COPY (SELECT line AS {{ header }} FROM ({{ lines }}))
TO {{ path }}
(FORMAT csv, QUOTE '', ESCAPE '', COMPRESSION none, USE_TMP_FILE false, {{ framing }})
