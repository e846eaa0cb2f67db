-- One section of a model, through the SQL functions that take a model: what they do with its fields is
-- beyond the targets of the core. The form is a model and a tag. The first models are those of parts.sql.
CREATE TABLE fuzz_models AS
SELECT name, mts_load(name) AS model, series FROM (
    SELECT 'wide', mts_agg(ts, 'x', x, 'y', y) FROM fuzz_pump WHERE i BETWEEN 8 AND 24
    UNION ALL SELECT 'narrow', mts_agg(i, 'x', x, 'y', y) FROM fuzz_pump WHERE i <= 30
    UNION ALL SELECT 'healthy', mts_agg(i, 'y', y + i / 90 * 9) FROM fuzz_pump WHERE i <= 100) m (name, series)
UNION ALL
SELECT 'regimes', mts_fit_regressor('grucm', wave(0, i, 8, 4) + (1000 * (i % 2) + i % 3)::float8, i % 3, '{"hidden": 4, "epochs": 1}'),
       wave(0, 0, 8, 4)
FROM generate_series(1, 60) i
UNION ALL
SELECT 'clusters', mts_fit_clusters(wave(i % 2, i, 9, 1), 2), wave(0, 0, 9, 1) FROM generate_series(1, 6) i;

CREATE FUNCTION fuzz_size_at(bytes bytea, at integer) RETURNS integer LANGUAGE sql
RETURN get_byte(bytes, at) + (get_byte(bytes, at + 1) << 8) + (get_byte(bytes, at + 2) << 16);

-- Each section, with the bytes before its size and after its end. The header has 12 bytes and any noise.
CREATE TABLE fuzz_sections AS
WITH RECURSIVE walk (name, fields, tag, start, size) AS (
    SELECT name, substr(model, 13 + (get_byte(model, 7) << 8)), '' COLLATE "C", 0, 0 FROM fuzz_models
    UNION ALL
    SELECT name, fields, convert_from(substr(fields, at + 5, n), 'UTF8'), at + n + 8, fuzz_size_at(fields, at + n + 4)
    FROM walk, LATERAL (SELECT start + size) a (at), fuzz_size_at(fields, least(at, length(fields) - 4)) n
    WHERE at < length(fields))
SELECT name, name || ' ' || tag AS form, substr(fields, 1, start - 4) AS before,
       substr(fields, start + 1, size) AS section, substr(fields, start + size + 1) AS after
FROM walk WHERE tag <> '';
INSERT INTO fuzz_seeds (target, form, bytes) SELECT 'sections', form, section FROM fuzz_sections;

-- A model that loads may still refuse a question, which must not keep it from the others.
CREATE FUNCTION fuzz_ask(model bytea, series mts, has_table boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    call text;
BEGIN
    PERFORM mts_describe(model);
    FOREACH call IN ARRAY ARRAY[
        'mts_check($1, $2)', 'mts_predict_proba($1, $2)', 'mts_predict_interval($1, $2)', 'mts_anomaly($1, $2)',
        'mts_anomaly_profile($1, $2)', 'mts_anomalies($1, $2)', 'mts_features($1)', 'mts_explain($1, $2)',
        'mts_svg($2, $1)', 'mts_apply($1, $2)', 'mts_episodes($1, $2)']
        || CASE WHEN has_table THEN ARRAY[$c$mts_save('changed', $1)$c$, $c$mts_apply('changed', 'fuzz_pump')$c$] END
    LOOP
        BEGIN
            EXECUTE format('SELECT count(r::text) FROM %s r', call) USING model, series;
        EXCEPTION WHEN data_exception OR program_limit_exceeded OR feature_not_supported OR undefined_column
                       OR datatype_mismatch THEN
        END;
    END LOOP;
    RAISE transaction_rollback;
EXCEPTION WHEN transaction_rollback THEN
    -- The version that was saved is gone again.
END
$$;

CREATE FUNCTION fuzz_sections(form text, input bytea) RETURNS void LANGUAGE sql AS $$
    SELECT fuzz_briefly(format('SELECT fuzz_ask(%L, %L, %L)', 'MTSM\002\000\000\000'::bytea || fuzz_checksum(fields) || fields,
                               series, name IN (SELECT model FROM fuzz_calls)))
    FROM fuzz_sections s JOIN fuzz_models USING (name), LATERAL (SELECT before || fuzz_section(input) || after) f (fields)
    WHERE s.form = fuzz_sections.form
$$;
