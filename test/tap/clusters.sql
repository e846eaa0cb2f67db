-- Clusters of series whose kinds are known.
SET client_min_messages = warning;
SELECT plan(40);
SELECT setseed(0.4);

CREATE FUNCTION shape(kind text, steps int DEFAULT 48) RETURNS mts LANGUAGE sql
RETURN (SELECT array_agg(20 + random() / 3 + CASE kind WHEN 'slow' THEN sin(t / 6.0) WHEN 'fast' THEN sin(t)
                         WHEN 'ramp' THEN t / 24.0 - 1 WHEN 'bump' THEN 3 * exp((t - 24) ^ 2 / -9)
                         WHEN 'dip' THEN -3 * exp((t - 12) ^ 2 / -9) END ORDER BY t)::mts
        FROM generate_series(1, steps) t);
CREATE TABLE shapes AS
SELECT kind, i, shape(kind) AS series
FROM (VALUES ('slow', 90), ('fast', 60), ('ramp', 40), ('bump', 120), ('dip', 30)) k (kind, n), generate_series(1, n) i;
CREATE VIEW three AS SELECT * FROM shapes WHERE kind IN ('slow', 'fast', 'ramp');
CREATE TABLE fitted AS SELECT mts_fit_clusters(series) AS model FROM three;

-- The clusters that the rows of some kinds get.
CREATE FUNCTION numbers(model bytea, VARIADIC kinds text[]) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(DISTINCT kind || mts_predict(model, series), ' ') FROM shapes WHERE kind = ANY (kinds));

SELECT is(numbers(model, 'slow', 'fast', 'ramp'), 'fast2 ramp3 slow1', 'k is found, and numbers go by size') FROM fitted;
SELECT is(mts_predict(model, shape('fast', 50)), '2', 'a new series is assigned') FROM fitted;
SELECT ok((mts_predict_proba(model, shape('ramp')) ->> '3')::float8 > 0.9, 'with a probability') FROM fitted;
SELECT is(array_agg(DISTINCT kind) FILTER (WHERE mts_anomaly(model, series) > 1), '{bump,dip}', 'other kinds are anomalies')
FROM fitted, shapes;
SELECT ok(min(mts_anomaly(model, series)) > 1, 'in every row') FROM fitted, shapes WHERE kind IN ('bump', 'dip');
SELECT ok(count(*) > 0, 'an answer is explained') FROM fitted, mts_explain(model, shape('ramp'));
SELECT results_eq(
    $$SELECT label, round(weight * 190)::int, mts_predict(model, pattern) FROM fitted, mts_features(model)$$,
    $$VALUES ('1', 90, '1'), ('2', 60, '2'), ('3', 40, '3')$$, 'mts_features has a row for each cluster');
SELECT is(count(*), 3::bigint, 'a pattern is a training row, in its own units')
FROM fitted, mts_features(model), three
WHERE (SELECT max(abs(a - b)) FROM unnest(pattern::float8[], series::float8[]) u (a, b)) < 1e-5;

SELECT is(mts_fit_clusters(series, NULL ORDER BY i DESC), (TABLE fitted), 'the order of the rows does not matter') FROM three;
SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
SELECT is(mts_fit_clusters(series), (TABLE fitted), 'nor does the plan') FROM three;
RESET parallel_setup_cost; RESET parallel_tuple_cost; RESET min_parallel_table_scan_size;
SELECT is(mts_fit_clusters(series, 4), mts_fit_clusters(series, NULL, '{"k": 4}'), 'k is an option too') FROM three;
SELECT is(mts_describe(mts_fit_clusters(series, 11)) -> 'labels', '["1","2","3","4","5","6","7","8","9","10","11"]',
          'a given k is kept') FROM three;
SELECT is(numbers(mts_fit_clusters(series), 'slow', 'fast', 'ramp'), 'fast2 ramp3 slow1', 'many rows, each repeated')
FROM three, generate_series(1, 20);
SELECT is(mts_describe(mts_fit_clusters(array_fill(i % 3 * 10, '{20}')::mts)) #>> '{options,k}', '3', 'flat series differ by level')
FROM generate_series(1, 90) i;
SELECT is(count(*), 2::bigint, 'two rows make two clusters')
FROM mts_features((SELECT mts_fit_clusters(s) FROM unnest('{"[1,2,3]","[3,1,1]"}'::mts[]) s));

SELECT is(numbers(mts_refit(model, series), 'slow', 'fast', 'ramp'), 'fast2 ramp3 slow1', 'a refit keeps numbers when sizes change')
FROM fitted, three WHERE kind <> 'slow' OR i <= 20;
CREATE TABLE later AS
SELECT mts_refit(model, series) AS model FROM fitted, shapes WHERE kind IN ('slow', 'fast', 'bump');
SELECT is(numbers(model, 'slow', 'fast', 'bump'), 'bump4 fast2 slow1', 'a new kind does not take the number of a lost one') FROM later;
SELECT is(numbers(mts_refit(model, series), 'slow', 'bump', 'dip'), 'bump4 dip5 slow1', 'nor one from before that')
FROM later, shapes WHERE kind IN ('slow', 'bump', 'dip');

SELECT ok(deployed AND (metrics ->> 'silhouette')::float8 > 0.5, 'mts_train needs no label')
FROM mts_train('kinds', 'three', 'clusters');
SELECT is(numbers(model, 'slow', 'fast', 'ramp'), 'fast2 ramp3 slow1', 'and finds the same clusters') FROM mts_models;
SELECT ok(deployed AND (live_metrics ->> 'silhouette')::float8 < (metrics ->> 'silhouette')::float8,
          'a version that knows a new kind replaces one that does not')
FROM mts_train('kinds', $$SELECT series FROM shapes WHERE kind <> 'dip'$$, 'clusters');
SELECT is(numbers(model, 'slow', 'fast', 'ramp', 'bump'), 'bump4 fast2 ramp3 slow1', 'and keeps its numbers')
FROM mts_models WHERE live;

CREATE TABLE log AS
SELECT to_timestamp(t) AS ts, sin(t / CASE WHEN t / 2400 % 3 = 1 THEN 1.0 ELSE 3.0 END) + random() / 2 AS x
FROM generate_series(0, 7199) t;
SELECT ok(deployed, 'a table of readings is clustered')
FROM mts_train('states', 'log', 'clusters', order_by => 'ts', length => '60 s', options => '{"k": 2}');
SELECT is(array_agg(label ORDER BY start_time), '{1,2,1}', 'and has episodes') FROM mts_episodes('states', 'log');
SELECT is(count(DISTINCT label), 2::bigint, 'mts_apply gives each window its cluster') FROM mts_apply('states', 'log');

-- Three kinds of day, of which two differ mostly in the hour of their peak.
CREATE TABLE days AS
SELECT timestamptz '2027-01-04Z' + i * interval '1 h' AS ts, kind::text,
       CASE WHEN kind = 0 AND i % 24 BETWEEN 8 AND 17 THEN 10 WHEN kind = 1 AND i % 24 BETWEEN 6 AND 9 THEN 12
            WHEN kind = 2 AND i % 24 BETWEEN 18 AND 21 THEN 12 ELSE 2 END + hashint4(-i) / 2 ^ 32 AS power
FROM generate_series(0, 24 * 90 - 1) i, LATERAL (SELECT abs(hashint4(i / 24)) % 3) k (kind);
SELECT ok(deployed, 'days are clustered') FROM mts_train('days', 'days', 'clusters', order_by => 'ts', length => '1 day');
SELECT is(ARRAY[count(DISTINCT label), count(DISTINCT (label, kind))], '{3,3}', 'each kind of day is one cluster')
FROM mts_apply('days', 'days') JOIN days ON ts = start_time;

-- More rows than the sample holds, of which 70% are copies of one.
CREATE TABLE many AS
SELECT i, CASE WHEN i % 10 < 7 THEN '[0,0,0,0]'::mts ELSE ARRAY[9, 5 + random(), 9, 5 + random()]::mts END AS series
FROM generate_series(1, 30000) i;
CREATE TABLE sampled AS SELECT mts_fit_clusters(series, 2) AS model FROM many;
SELECT is(mts_fit_clusters(series, 2 ORDER BY i % 10, i DESC), (TABLE sampled), 'a sample does not depend on the order') FROM many;
SELECT ok(abs(weight - 0.7) < 0.01, 'and has its share of a repeated row') FROM sampled, mts_features(model) WHERE label = '1';
SELECT is(mts_describe(model) ->> 'rows', '30000', 'the model counts all the rows') FROM sampled;
SET mtsmine.fit_memory = '48MB';
SELECT lives_ok($$SELECT mts_fit_clusters(CASE i % 2 WHEN 0 THEN '[0,1,0,1]'::mts ELSE '[5,5,6,6]' END) FROM generate_series(1, 600000) i$$,
                'but does not hold them');
RESET mtsmine.fit_memory;

SELECT throws_ok('SELECT mts_fit_clusters(series, 1) FROM three', '22023');
SELECT throws_ok('SELECT mts_fit_clusters(series, 101) FROM three', '22023');
SELECT throws_ok($$SELECT mts_fit_clusters(series, 2, '[]') FROM three$$, '22023');
SELECT throws_ok('SELECT mts_fit_clusters(series, i % 2 + 2) FROM three', '22023', 'the options differ between the rows of one fit');
SELECT throws_ok($$SELECT mts_fit_clusters('[1,2,3]')$$, '22000', 'cannot make 2 clusters from 1 row');
SELECT throws_ok($$SELECT mts_fit_clusters('[1,2,3]') FROM three$$, '22000',
                 'cannot make 2 clusters from 190 rows, because too few of them differ');
SELECT throws_ok($$SELECT mts_fit('clusters', series, kind) FROM three$$, '0A000');
SELECT throws_ok($$SELECT mts_refit((SELECT mts_fit('rocket', series, kind) FROM three WHERE i < 4), series) FROM three$$,
                 '22023', 'the model is a classifier, so it cannot be refitted to series alone');
SELECT is(mts_fit_clusters(series), NULL, 'no rows give no model') FROM three WHERE false;

SELECT * FROM finish();
