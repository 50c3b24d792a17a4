CREATE OR REPLACE TABLE songrec_store AS
SELECT {{ format_version }} AS format_version, {{ state.to_json() | literal }} AS state;
COMMENT ON TABLE songrec_store IS 'Used by songrec-sql to open this store. Do not edit.';
