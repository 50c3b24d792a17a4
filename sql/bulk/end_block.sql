DROP TABLE IF EXISTS temp.songrec_plays;
DROP TABLE IF EXISTS temp.songrec_reasons;
