-- Promotion never makes production worse: labels, leaks, baselines, ranges and bad rows.
SET client_min_messages = warning;
SELECT plan(33);
SELECT setseed(0.1) \gset

CREATE FUNCTION noise(level float8) RETURNS mts LANGUAGE sql
RETURN ARRAY(SELECT level + random() FROM generate_series(1, 20))::mts;
CREATE TABLE levels AS SELECT i, i % 12 AS device, chr(97 + i % 5 % 3) AS label, noise(3 * (i % 5 % 3)) AS series
FROM generate_series(1, 300) i;

-- Labels
SELECT ok(deployed, reason) FROM mts_train('levels', 'levels');
CREATE VIEW without_c AS SELECT * FROM levels WHERE label <> 'c';
SELECT alike(reason, 'not deployed: %lacks the label "c", which version 1 knows') FROM mts_train('levels', 'without_c');
SELECT ok(deployed, 'a label can be dropped on request') FROM mts_train('levels', 'without_c', deploy => 'always');

CREATE VIEW late_c AS SELECT * FROM levels WHERE label <> 'c' OR i > 275;
SELECT is((deployed, metrics -> 'unvalidated_labels', reason LIKE '%the label "c" could not be validated')::text,
          (true, '{"c": 5}'::jsonb, true)::text, 'a label of the newest rows alone')
FROM mts_train('late', 'late_c', order_by => 'i');
SELECT is(array_agg(DISTINCT mts_predict('late', series)), '{c}', 'is learned') FROM levels WHERE label = 'c';
CREATE VIEW early_c AS SELECT * FROM levels WHERE label <> 'c' OR i < 40;
SELECT is((metrics -> 'folds', metrics -> 'labels' -> 'c' -> 'recall', metrics ? 'unvalidated_labels')::text, '(1,,t)',
          'no fit is spent on a label that one fifth has to itself')
FROM mts_train('early', 'early_c', order_by => 'i');

CREATE VIEW two_devices AS SELECT i / 3 AS device, label, series FROM levels WHERE label <> 'c' OR i IN (7, 32);
SELECT is((metrics -> 'folds', metrics -> 'labels' -> 'c' -> 'rows', metrics ? 'unvalidated_labels')::text, '(1,1,f)',
          'a label of two groups in a hundred reaches both sides, with one fit')
FROM mts_train('rare', 'two_devices', group_by => 'device');

CREATE VIEW conflicts AS SELECT series, label FROM levels UNION ALL SELECT series, 'b' FROM levels WHERE i IN (5, 10, 11);
SELECT is((metrics -> 'conflicting_rows', reason LIKE '%4 rows have equal series but different labels')::text, '(4,t)')
FROM mts_train('conflicts', 'conflicts');

-- Overlapping windows without an axis
CREATE TABLE walks AS
SELECT id, hashtext(id::text) & 1 AS label, array_agg(x ORDER BY t)::mts AS series
FROM (SELECT id, t, sum(random() - 0.5) OVER (PARTITION BY id ORDER BY t) AS x
      FROM generate_series(1, 30) id, generate_series(1, 100) t) r GROUP BY id;
CREATE TABLE bare AS SELECT id, label, w.series FROM walks, mts_windows(series, 40, 4) w;
SELECT is((deployed, metrics -> 'overlapping_rows', (metrics ->> 'rows')::int % 16)::text, '(f,0,0)', 'recordings are held out whole')
FROM mts_train('bare', 'bare');
SELECT cmp_ok(avg((metrics ->> 'accuracy')::float8), '<', 0.75::float8, 'in every fold') FROM mts_cross_validate('bare');
CREATE TABLE walk AS SELECT i, sum(random() - 0.5) OVER (ORDER BY i) AS x FROM generate_series(1, 600) i;
CREATE TABLE forecasts AS
SELECT i, w.series, x AS next FROM mts_windows((SELECT array_agg(x ORDER BY i)::mts FROM walk), 24, 1) w JOIN walk ON i = last + 1;
SELECT is(metrics -> 'overlapping_rows', '23', 'windows that reach into the newest are dropped')
FROM mts_train('next', 'forecasts', target => 'next', order_by => 'i');
SELECT ok((metrics ->> 'overlapping_rows')::int IN (23, 46), 'as are those next to a stretch of one long recording')
FROM mts_train('next', 'forecasts', target => 'next');

-- Baselines of a regressor
SELECT alike(reason, 'not deployed: %from the last reading of channel 1;%') FROM mts_models WHERE name = 'next';
SELECT is(substring(reason, 'baseline of ([0-9.]+)')::numeric,
          (SELECT round(sqrt(avg((b.x - a.x) ^ 2))::numeric, 4) FROM walk a JOIN walk b ON b.i = a.i + 1
           WHERE b.i > 600 - (metrics ->> 'rows')::int))
FROM mts_models WHERE name = 'next' AND version = 1;
CREATE VIEW explained_drift AS SELECT i, noise(x) AS series, 10 * x AS wear FROM walk;
SELECT ok(deployed, 'a model that explains a drifting target goes live')
FROM mts_train('drift', 'explained_drift', target => 'wear', order_by => 'i');

-- The range over groups, against the jackknife written out
CREATE TABLE noisy AS SELECT i, device, series, CASE WHEN i % 7 = 0 AND device < 6 THEN 'a' ELSE label END AS label FROM levels;
SELECT metrics FROM mts_train('noisy', 'noisy', group_by => 'device', order_by => 'i', metric => 'accuracy') \gset
SELECT ok(abs((:'metrics'::jsonb ->> 'accuracy')::float8 - 2 * sqrt(11 * var_pop(accuracy))
              - (:'metrics'::jsonb #>> '{range,low}')::float8) < 1e-9)
FROM (SELECT avg((mts_predict('noisy', series) = label)::int) AS accuracy
      FROM generate_series(0, 11) d JOIN noisy ON device <> d AND i > 240 GROUP BY d) parts;
SELECT is((metrics -> 'folds', metrics #> '{range,groups}', metrics #>> '{range,metric}')::text, '(3,12,macro_f1)')
FROM mts_train('noisy', 'noisy', group_by => 'device', order_by => 'i', split => 'group');

-- The arguments split and metric
CREATE VIEW timed AS SELECT device, label, mts_set_time(series, 20 * i, 1) AS series FROM levels;
SELECT is(metrics ->> 'split', 'axis') FROM mts_train('timed', 'timed', group_by => 'device', split => 'time');
SELECT is(array_agg(DISTINCT metrics ->> 'split'), '{group}')
FROM mts_cross_validate('levels', group_by => 'device', order_by => 'i', folds => 2, split => 'group');
SELECT alike(reason, '%not worse than version 1 (accuracy 1 against%')
FROM mts_train('timed', 'timed', group_by => 'device', split => 'time', metric => 'accuracy');
SELECT alike(outcome('SELECT ' || call), expected, call) FROM (VALUES
    ($$mts_train('e', 'levels', split => 'random')$$, '22023 split cannot be "random"'),
    ($$mts_train('e', 'levels', split => 'group')$$, '22023 a split by group needs group_by'),
    ($$mts_train('e', 'levels', split => 'time')$$, '22023 a split by time needs order_by%'),
    ($$mts_train('e', 'levels', metric => 'rmse')$$, '22023 metric cannot be "rmse"'),
    ($$mts_cross_validate('levels', target => 'i', metric => 'accuracy')$$, '22023 metric cannot be "accuracy"')
) t(call, expected);

-- Bad rows are counted on both sides, and mistakes are errors.
CREATE VIEW outages AS
SELECT i, label, CASE WHEN i % 10 = 0 THEN array_fill('NaN'::float8, '{20}')::mts ELSE series END AS series FROM levels;
SELECT is((deployed, metrics -> 'skipped_rows', metrics -> 'unscored_rows')::text, '(t,30,6)')
FROM mts_train('outages', 'outages', order_by => 'i');
SELECT is(metrics -> 'skipped_rows', '30') FROM mts_train('outages', 'outages', order_by => 'i', options => '{"refit": true}');
SELECT is(array_agg(metrics ->> 'skipped_rows'), '{30,30}') FROM mts_cross_validate('outages', order_by => 'i', folds => 2);
CREATE VIEW empty_twins AS SELECT series, CASE i WHEN 10 THEN 'b' ELSE label END AS label FROM outages;
SELECT ok(NOT metrics ? 'conflicting_rows', 'empty windows are no conflict') FROM mts_train('twins', 'empty_twins');
CREATE VIEW all_bad AS SELECT i, CASE WHEN i % 10 = 0 THEN 'dead' ELSE label END AS label, series FROM outages;
SELECT alike(reason, '%every row with the label "dead" has bad data') FROM mts_train('all bad', 'all_bad', order_by => 'i');
CREATE VIEW mistaken AS SELECT i, label, CASE i WHEN 300 THEN wave(0, i) ELSE series END AS series FROM outages;
SELECT alike(outcome($$SELECT mts_train('e', 'mistaken', order_by => 'i')$$), '22% channel%');
SELECT is_empty($$SELECT FROM mts_models WHERE name = 'e'$$);

SELECT * FROM finish();
