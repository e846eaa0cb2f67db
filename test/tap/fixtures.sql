-- What 0.1.0 stored still opens, and gives the same answers. See docs/formats.md.
-- If this fails, mend the code: a fixture is never made again.
SELECT plan(240);
\set release 0.1.0
\ir ../fixtures/open.sql

SELECT is(mts_slice(value, 1000, 1050), mts_slice(text::mts, 1000, 1050), 'a slice read from TOAST')
FROM opened JOIN series USING (name) WHERE name = 'long listed' AND form = 'stored';

SELECT same_answers(42);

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
