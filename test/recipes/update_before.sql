-- A database as a user of 0.1.0 has it: stored values, and objects that depend on every function.
\ir ../fixtures/rows.sql

CREATE TABLE released AS
SELECT oid, proname, prokind, proargtypes::regtype[] AS types, proargnames,
       proargtypes::regtype[] || prorettype::regtype && '{internal,cstring}' AS internal
FROM pg_proc
WHERE oid IN (SELECT objid FROM pg_depend WHERE classid = 'pg_proc'::regclass AND deptype = 'e')
  AND pronamespace = 'public'::regnamespace;
GRANT SELECT ON released TO keeper;
SELECT format('GRANT EXECUTE ON FUNCTION %s TO reader WITH GRANT OPTION', oid::regprocedure)
FROM released \gexec
SET ROLE keeper;

CREATE TABLE series (name text, bytes text, rank bigint, hash integer, long_hash bigint, text text);
CREATE TABLE models (name text, bytes text, form text, n integer, classes integer, described jsonb);
CREATE TABLE answers (name text, id integer, expected jsonb);
\copy series FROM '../fixtures/0.1.0/series.tsv'
\copy models FROM '../fixtures/0.1.0/models.tsv'
\copy answers FROM '../fixtures/0.1.0/answers.tsv'
CREATE TABLE stored AS SELECT name, stored_series(decode(bytes, 'base64')) AS value FROM series;
INSERT INTO mts_models (name, version, live, deployed_at, model)
SELECT name, 1, true, now(), decode(bytes, 'base64') FROM models;

CREATE VIEW changed_series AS
SELECT name FROM stored JOIN series USING (name)
WHERE value::text <> text OR value <> text::mts OR mts_send(value) IS NULL;

-- test/tap/fixtures.sql checks the rest of each answer.
CREATE VIEW changed_answers AS
SELECT name, id
FROM answers JOIN models USING (name), fixture_row(form, id) probe
WHERE (CASE WHEN expected ? 'label' THEN mts_predict(name, probe) = expected ->> 'label'
            WHEN expected ? 'value' THEN abs(mts_predict_value(name, probe) - (expected -> 'value')::float8) < 0.01
            ELSE true END) IS NOT TRUE;

CREATE TABLE examples AS SELECT * FROM device_rows(1, 0, 0);
CREATE TABLE inputs AS
SELECT i, fixture_row('named', i) AS series, fixture_label(i, 3) AS label FROM generate_series(1, 12) i;
INSERT INTO mts_models (name, version, live, deployed_at, model)
SELECT name, version, version = 2, now() + version * interval '1 s', model
FROM generate_series(1, 2) version,
     (SELECT 'classifier', mts_fit('stem', series, label) FROM inputs
      UNION ALL SELECT 'regressor', mts_fit_regressor('stem', series, i) FROM inputs) m (name, model);

-- A valid value for each argument. The first row whose patterns match is taken.
CREATE TABLE samples (priority serial, function text, argument text, value text);
INSERT INTO samples (function, argument, value) VALUES
    ('predict_value', 'name text', $$'regressor'$$),
    ('predict_value', 'model bytea', $$mts_load('regressor')$$),
    ('%', '(name|model) text', $$'classifier'$$),
    ('%', 'model bytea', $$mts_load('classifier')$$),
    ('last_timestamp', '%', $$mts_set_time(series, timestamp '2027-01-01', interval '1 s')$$),
    ('%', '% mts', 'series'),
    ('%', 'source %', $$'examples'$$),
    ('%', 'method %', $$'stem'$$),
    ('train|cross_validate', 'series %', $$'series'$$),
    ('train|cross_validate', 'label %', $$'label'$$),
    ('train|cross_validate', '(target|group_by|order_by) %', 'NULL'),
    ('%', 'deploy %', $$'never'$$),
    ('%', 'folds %', '2'),
    ('%', 'options %', $$'{}'$$),
    ('score', '% "any"', 'i'),
    ('%', '(label|predicted) (text|"any")', 'label'),
    ('%', 'sensor %', $$'x'::text$$),
    ('%', 'start "any"', 'now()'),
    ('%', 'start text', $$'2027-01-01'$$),
    ('agg_binned|pivot', 'step %', '2'),
    ('%', '(step|length|stride|max_gap) "any"', $$interval '8 s'$$),
    ('%', '(step|length|stride|max_gap) text', $$'8 s'$$),
    ('%', 'align %', $$'start'$$),
    ('%', 'channels text', $$'x'$$),
    ('%', '% text\[\]', $$'{x,y,température}'$$),
    ('%', 'shape %', $$'{3,1}'$$),
    ('%', '%\[\]', $$'{1,2}'$$),
    ('%', 'document %', $$'[1, 2]'$$),
    ('%', 'contents %', $$E'@classLabel true a\n@data\n1,2:a'$$),
    ('%', 'during %', $$'(,)'$$),
    ('%', '% sce', 'mts_sce(series)'),
    ('%', '% boolean', 'true'),
    ('%', '(t|readings|value|target|predicted) %', 'i'),
    ('%', '%', '1');

-- A view for each function. Those with internal arguments are reached through aggregates and types.
SELECT format('CREATE VIEW %I AS SELECT %s', 'call ' || oid,
              format(CASE prokind WHEN 'a' THEN '%s(%s) FROM inputs'
                                  ELSE 'f.* FROM inputs, %s(%s) f WHERE i = 1' END, proname, arguments))
FROM released,
     LATERAL (SELECT string_agg(
                  (SELECT CASE WHEN type = '"any"'::regtype THEN value ELSE format('(%s)::%s', value, type) END
                   FROM samples
                   WHERE substr(proname, 5) SIMILAR TO function
                     AND proargnames[k] || ' ' || type SIMILAR TO argument
                   ORDER BY priority LIMIT 1), ', ' ORDER BY k) AS arguments
              FROM unnest(types) WITH ORDINALITY a (type, k)) a
WHERE NOT internal \gexec

CREATE VIEW uncalled AS
SELECT oid::regprocedure FROM released
WHERE NOT internal AND NOT EXISTS (SELECT FROM pg_depend WHERE refobjid = oid AND classid = 'pg_rewrite'::regclass);

-- Reads a view and undoes what that did. Gives "ok", or the error and its hint.
CREATE FUNCTION outcome(view text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    EXECUTE format('SELECT max(v::text) FROM %I v', view);
    RAISE 'ok';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN trim(SQLERRM || ' ' || hint);
END
$$;
CREATE VIEW outcomes AS
SELECT oid::regprocedure, outcome('call ' || oid) FROM released WHERE NOT internal;

CREATE FUNCTION coarsen(series mts) RETURNS mts RETURN mts_resample(step => '2 s', series => series);
CREATE TABLE bursts (series mts, coarse mts GENERATED ALWAYS AS (mts_resample(series, '2 s')) STORED);
-- Building an index on an empty table calls nothing.
CREATE INDEX ON bursts (mts_length(mts_resample(series, '2 s')));
CREATE MATERIALIZED VIEW evidence AS
SELECT e.* FROM inputs, mts_explain('classifier', series) e WITH NO DATA;
