-- Retraining and scoring a table of readings again and again: strides, rivals, late and slow readings.
SET client_min_messages = warning;
SET TimeZone = 'UTC';
SELECT plan(13);

CREATE FUNCTION at(second float8) RETURNS timestamptz RETURN timestamptz '2020-01-01Z' + second * interval '1 s';
CREATE FUNCTION noise(seed integer) RETURNS float8 RETURN hashint4(seed) / 2 ^ 31;
CREATE TABLE log AS
SELECT device, at(i) AS ts, i, worn + noise(device * 1000 + i) / 4 AS clear, worn + 3 * noise(-device * 1000 - i) AS dim, worn AS label
FROM generate_series(1, 3) device, generate_series(0, 399) i, LATERAL (SELECT (i / 20 + device) % 2) w (worn);
CREATE FUNCTION train(name text, source text, length integer, channels text, stride integer DEFAULT 10, kinds jsonb DEFAULT NULL)
RETURNS TABLE (deployed boolean, metrics jsonb, live_metrics jsonb, reason text) LANGUAGE sql AS $$
    SELECT deployed, metrics, live_metrics, reason
    FROM mts_train(name, source, 'rocket', order_by => 'ts', group_by => 'device', length => length, stride => stride,
                   channels => channels, kinds => kinds, options => '{"features": 168}', deploy => 'always')
$$;

SELECT is(metrics #>> '{readings,stride}', '2 s', 'few windows overlap in training') FROM train('fine', 'log', 10, 'clear', NULL);
SELECT is(count(*), 120::bigint, 'but not in scoring') FROM mts_apply('fine', 'log');

-- The live version is judged by what mts_apply would have said.
SELECT deployed FROM train('rival', 'SELECT * FROM log WHERE i < 200', 20, 'clear, dim') \gset
SELECT avg((a.label = r.label::text)::integer) AS accuracy, count(*) AS n
FROM mts_apply('rival', 'log', at(319)) a JOIN log r ON r.device::text = a.key AND r.ts = a.end_time \gset
SELECT is((round((live_metrics ->> 'accuracy')::numeric, 6), live_metrics -> 'rows')::text, (round(:accuracy, 6), :n)::text,
          'a live version with another length and other channels gets its own windows')
FROM train('rival', 'log', 10, 'dim');
SELECT alike(reason, '%version 2 cannot score the held-out rows%', 'unless its channels are gone')
FROM train('rival', 'SELECT device, ts + interval ''1 day'' AS ts, clear, label FROM log', 10, 'clear');

SELECT is(metrics -> 'unvalidated_labels', '{"1": 6}', 'a second label in the newest fifth alone is said to be untested')
FROM train('late', 'SELECT device, ts, clear + 9 * (i >= 380)::integer AS x, (i >= 380)::integer AS label FROM log', 10, 'x');
SELECT is(mts_describe('late') -> 'labels', '["0", "1"]', 'and is learned');

-- Readings come half a step after the ticks, and each turn sees those that have come.
CREATE VIEW offbeat AS SELECT device, ts + interval '0.5 s' AS ts, clear FROM log WHERE i < 40;
SELECT bag_eq($$SELECT key, end_time, problem
                FROM generate_series(0.2, 39.8, 0.2) t,
                     mts_apply('fine', format('SELECT * FROM offbeat WHERE ts <= at(%s)', t), at(t - 0.2), at(t))$$,
              $$SELECT key, end_time, problem FROM mts_apply('fine', 'offbeat')$$, 'a job waits for a window''s last reading');

-- One channel is read every 7 s.
CREATE VIEW slow AS SELECT device, ts, clear, CASE WHEN i % 7 = 0 THEN 10 + i + 2 * dim END AS rare, label FROM log;
SELECT deployed FROM unnest('{linear,counter,angle}'::text[]) kind, train(kind, 'slow', 10, 'clear, rare', 10, jsonb_build_object('rare', kind))
ORDER BY 1 LIMIT 1 \gset
SELECT bag_eq(format($$SELECT key, end_time, probability::real, anomaly::real
                       FROM generate_series(49, 199, 10) t,
                            mts_apply(%L, format('SELECT * FROM slow WHERE ts <= at(%%s)', t), at(t - 10), at(t))$$, kind),
              format($$SELECT key, end_time, probability::real, anomaly::real FROM mts_apply(%L, 'slow', at(39), at(199))$$, kind),
              'later readings of a slow channel change no answer: ' || kind)
FROM unnest('{linear,counter,angle}'::text[]) kind;

-- Integers keep all their digits, and their NULLs, in the four bytes of a sorted row.
CREATE VIEW counts AS
SELECT device, ts, CASE WHEN i % 50 <> 3 THEN 2000000000 + (100 * clear)::integer END AS high, -2147483647 + label AS low, label FROM log;
SELECT deployed FROM train('integer', 'counts', 10, 'high, low') \gset
SELECT deployed FROM train('float8', 'SELECT device, ts, high::float8, low::float8, label FROM counts', 10, 'high, low') \gset
SELECT is(mts_load('integer'), mts_load('float8'), 'integers give the model that their doubles give');

SELECT is((metrics -> 'folds', metrics -> 'rows', metrics #> '{range,groups}')::text, '(3,120,12)', 'three fits test each of 12 groups once')
FROM train('groups', 'SELECT device * 10 + i / 100 AS device, ts, clear, label FROM log', 10, 'clear');
SELECT is(metrics #> '{readings,ignored_columns}', '["record"]', 'a row counter that was restarted early is no channel')
FROM train('logger', 'SELECT device, ts, CASE WHEN i < 3 THEN i ELSE i - 3 END AS record, i % 24 AS hour, clear, label FROM log', 10, NULL);
SELECT * FROM finish();
