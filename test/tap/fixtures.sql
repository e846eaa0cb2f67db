-- What earlier releases stored still opens, and gives the same answers. See docs/formats.md.
-- If this fails, mend the code: a fixture is never made again.
SELECT plan(240);
SET client_min_messages = warning;
\ir ../fixtures/rows.sql
\ir ../fixtures/answer.sql

CREATE TABLE series (name text, bytes text, rank bigint, hash integer, long_hash bigint, text text);
CREATE TABLE models (name text, bytes text, form text, n integer, classes integer, described jsonb);
CREATE TABLE answers (name text, id integer, expected jsonb);
CREATE TABLE named (
    name text, bytes text, seen text, version integer, live boolean, reason text, metrics jsonb,
    training jsonb, created_by name, created_at timestamptz, deployed_at timestamptz,
    last_version integer
);
\copy series FROM '../fixtures/0.1.0/series.tsv'
\copy models FROM '../fixtures/0.1.0/models.tsv'
\copy answers FROM '../fixtures/0.1.0/answers.tsv'
\copy named FROM '../fixtures/0.1.0/named.tsv'

-- Series: as stored, as sent and as dumped
SELECT current_setting('data_directory') || '/fixtures.copy' AS file \gset
CREATE TABLE opened (name text, form text, value mts);
COPY (SELECT name, 'binary'::text, decode(bytes, 'base64') FROM series) TO :'file' (FORMAT binary);
COPY opened FROM :'file' (FORMAT binary);
INSERT INTO opened SELECT name, 'stored', stored_series(decode(bytes, 'base64')) FROM series;
INSERT INTO opened SELECT name, 'text', text::mts FROM series;

SELECT is((value::text, place, mts_hash(value), mts_hash_extended(value, 2027))::text,
          (text, rank, hash, long_hash)::text, format('%s, %s: text, order and hashes', name, form))
FROM (SELECT *, rank() OVER (PARTITION BY form ORDER BY value) AS place FROM opened) o
JOIN series USING (name);

SELECT is(mts_slice(value, 1000, 1050), mts_slice(text::mts, 1000, 1050), 'a slice read from TOAST')
FROM opened JOIN series USING (name) WHERE name = 'long listed' AND form = 'stored';

-- Models
ALTER TABLE models ADD model bytea;
UPDATE models SET model = decode(bytes, 'base64');
SELECT ok(mts_describe(model) @> described, name || ': description') FROM models;

-- The paths at which an answer departs from the expected one. It may have more keys.
CREATE FUNCTION departures(got jsonb, expected jsonb, path text) RETURNS SETOF text
LANGUAGE plpgsql AS $$
BEGIN
    IF jsonb_typeof(expected) = 'object' THEN
        RETURN QUERY SELECT departures(got -> key, value, path || '/' || key)
                     FROM jsonb_each(expected);
    ELSIF jsonb_typeof(expected) = 'array'
          AND jsonb_array_length(got) = jsonb_array_length(expected) THEN
        RETURN QUERY SELECT departures(got -> i, expected -> i, path || '/' || i)
                     FROM generate_series(0, jsonb_array_length(expected) - 1) i;
    ELSIF (CASE jsonb_typeof(expected)
               WHEN 'number' THEN abs(got::float8 - expected::float8)
                                  <= 5e-4 * (1 + abs(expected::float8))
               ELSE got = expected END) IS NOT TRUE THEN
        RETURN NEXT format('%s is %s, not %s', path, got, expected);
    END IF;
END $$;

-- The expected top three are sought among the top ten, as rounding may reorder near ties.
CREATE TABLE probes AS
SELECT answers.*, fixture_row(form, id) AS probe FROM answers JOIN models USING (name);
SELECT at_each_level(42, $$
    SELECT is(ARRAY(SELECT departures(answer(model, probe, 10), expected, '')), '{}', format('%s: answer %s', name, id))
    FROM probes JOIN models USING (name)$$);

-- Refits
CREATE TABLE refits AS
SELECT name, mts_refit(model, fixture_row(form, i), fixture_label(i, classes)) AS model
FROM models, generate_series(1, n + 3) i
WHERE name IN ('sjs peaks', 'sjs runs', 'grucm gnn') GROUP BY name;

SELECT cmp_ok((mts_describe(model) #> '{details,joins_reused}')::integer, '>', 0,
              name || ': a refit builds on the stored matrix')
FROM refits WHERE name LIKE 'sjs%';
SELECT is(mts_predict(model, probe), fixture_label(id, 3), name || ': a refit labels probe ' || id)
FROM refits JOIN probes USING (name) WHERE id < 1003;

-- Named models
INSERT INTO mts_models (name, model, seen, version, live, reason, metrics, training, created_by,
                        created_at, deployed_at, last_version)
SELECT name, decode(bytes, 'base64'), decode(seen, 'base64'), version, live, reason, metrics,
       training, created_by, created_at, deployed_at, last_version
FROM named;

CREATE TABLE same_values AS SELECT * FROM device_rows(1, 0, 9);
CREATE TABLE same_times AS SELECT * FROM device_rows(1, 1, 0);
CREATE TABLE other_devices AS SELECT * FROM device_rows(4, 1, 0);
CREATE TABLE all_new AS SELECT * FROM device_rows(1, 1, 9);

SELECT is(t.live_metrics IS NULL AND t.reason LIKE '%trained on all held-out rows%', seen,
          format('%s: %s by %s count as %s', name, source, coalesce(group_by, 'no group'),
                 CASE WHEN seen THEN 'seen' ELSE 'new' END))
FROM (VALUES ('grouped', 'same_values', 'device', true),
             ('grouped', 'same_times', 'device', true),
             ('grouped', 'other_devices', 'device', false),
             ('grouped', 'other_devices', NULL, true),
             ('grouped', 'all_new', 'device', false),
             ('ungrouped', 'same_values', NULL, true),
             ('ungrouped', 'same_times', NULL, true),
             ('ungrouped', 'all_new', NULL, false)) cases (name, source, group_by, seen),
     mts_train(name, source::regclass, 'stem', group_by => group_by, deploy => 'never',
               options => '{"features": 20}') t;

SELECT * FROM finish();
