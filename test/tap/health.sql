-- A detector through mts_train, mts_apply and mts_episodes.
SELECT plan(26);
SET timezone = 'UTC';

CREATE FUNCTION jitter(t bigint, seed int) RETURNS float8 IMMUTABLE LANGUAGE sql
RETURN (hashint8(t * 7919 + seed) / 2 ^ 31 + hashint8(t * 104729 + seed + 50) / 2 ^ 31
        + hashint8(t * 1299709 + seed + 99) / 2 ^ 31);

-- Each pump has a level of its own.  The year starts with a spike, a shift and a frozen sensor.
CREATE TABLE pumps AS
SELECT 'p' || p AS pump, timestamptz '2027-01-01' + t * interval '1 s' AS ts,
       p + 0.05 * jitter(t, p) + CASE WHEN p = 1 AND t = 1830 THEN 0.7
                                      WHEN p = 2 AND t BETWEEN 900 AND 1079 THEN 9 ELSE 0 END AS vibration,
       CASE WHEN p = 1 AND t BETWEEN 300 AND 419 THEN 5
            ELSE 5 + sin(t / 11.0) + 0.02 * jitter(t, 10 + p) END AS flow
FROM generate_series(1, 2) p, generate_series(-2400, 2399) t;
CREATE VIEW past AS SELECT * FROM pumps WHERE ts < '2027-01-01';

CREATE FUNCTION train(source text, name text DEFAULT 'health', OUT deployed boolean, OUT metrics jsonb, OUT reason text)
LANGUAGE sql AS $$
    SELECT deployed, metrics, reason
    FROM mts_train(name, source, 'detector', order_by => 'ts', group_by => 'pump', length => '1 min') $$;

CREATE TABLE first AS SELECT * FROM train('past');
SELECT ok(deployed AND (metrics ->> 'false_alarms')::float8 <= 0.002, 'a detector needs no label') FROM first;
SELECT is(metrics #>> '{readings,stride}', metrics #>> '{readings,length}', 'its windows do not overlap') FROM first;

SELECT results_eq($$SELECT key, start_time::time::text, windows::int, substring(description FROM '^\w+ \w+ \w+')
                    FROM mts_episodes('health', 'pumps', since => '2027-01-01') WHERE label = 'anomaly' ORDER BY 1, 2$$,
                  $$VALUES ('p1', '00:05:00', 2, 'flow is frozen'), ('p1', '00:30:00', 1, 'vibration spikes from'),
                           ('p2', '00:15:00', 3, 'vibration is 5')$$,
                  'episodes are the faults themselves, however short');

CREATE TABLE day AS SELECT * FROM mts_apply('health', 'pumps');
CREATE TABLE logs AS SELECT pump, mts_agg(ts, 'vibration', vibration, 'flow', flow) AS series FROM pumps GROUP BY pump;
SELECT set_eq('SELECT key, first, anomaly FROM day',
              $$SELECT pump, min(step), max(score)
                FROM logs, unnest(mts_anomaly_profile('health', series)) WITH ORDINALITY p (score, step)
                GROUP BY pump, (step - 1) / 60$$,
              'a window has the highest score of its steps in the whole log');
SELECT ok(bool_and((label = 'anomaly') = (anomaly > 1)), 'and is an anomaly above 1') FROM day;
SELECT set_eq($$SELECT key, start_time, anomaly
                FROM generate_series(timestamptz '2027-01-01', '2027-01-01 00:39', '3 min') t,
                     mts_apply('health', 'pumps', t, t + interval '1 min')$$,
              $$SELECT key, start_time, anomaly FROM day
                WHERE start_time >= '2027-01-01' AND extract(minute FROM start_time) % 3 = 0$$,
              'a job that scores a minute agrees with one that scores all');
SELECT set_eq($$SELECT key, anomaly FROM mts_apply('health', 'pumps', latest => true)$$,
              $$SELECT key, anomaly FROM day WHERE start_time = '2027-01-01 00:39'$$, 'so does the latest window');
SELECT set_has($$SELECT key, start_time, anomaly FROM mts_apply('health', 'pumps', stride => '20 s')$$,
               'SELECT key, start_time, anomaly FROM day', 'and a finer stride');
SELECT is(count(*), 160::bigint, 'bounds at the ends of time do not overflow')
FROM mts_apply('health', 'pumps', '4714-11-24 BC', '294276-12-31 23:59:59');

SELECT results_eq($$SELECT label, count(*)::int
                    FROM mts_episodes('health', 'SELECT * FROM past WHERE ts NOT BETWEEN ''2026-12-31 23:40:20'' AND ''2026-12-31 23:42:20''')
                    GROUP BY 1$$,
                  $$VALUES ('normal', 4)$$, 'an outage ends an episode, and is no anomaly');

-- Retraining.
CREATE VIEW next_day AS SELECT pump, ts + interval '1 day' AS ts, vibration + 0.01 * jitter(extract(epoch FROM ts)::bigint, 5) AS vibration, flow FROM past;
CREATE TABLE worn AS SELECT * FROM train($$SELECT pump, ts, vibration + 2 * (pump = 'p2')::int AS vibration, flow FROM next_day$$);
SELECT ok(NOT deployed, 'a lasting fault is not learned as normal') FROM worn;
SELECT alike(reason, '%is within the 0.1%version 1 finds 50% of the steps anomalous%learned as normal', 'and the reason says so') FROM worn;
SELECT alike(reason, 'deployed%version 1 finds only%', 'more healthy data are') FROM train('next_day');
SELECT alike(reason, 'not deployed%far above the 0.1%', 'faults among the held-out rows keep it from going live')
FROM train('pumps', 'faulty');

-- Other sources and calls.
CREATE TABLE hours AS SELECT pump, (mts_windows(series, 400)).series FROM (SELECT pump, mts_slice(series, 1, 2400) AS series FROM logs) l;
SELECT ok(deployed, 'rows that hold series need no label either')
FROM mts_train('rows', 'hours', 'detector', group_by => 'pump', split => 'time');
SELECT is(count(metrics -> 'false_alarms'), 2::bigint, 'cross-validation gives the rate of each fold')
FROM mts_cross_validate('past', 'detector', order_by => 'ts', group_by => 'pump', length => 60, folds => 2);
SELECT is(metrics ->> 'split', 'order', 'every machine is learned from, however many there are')
FROM train($$SELECT pump || extract(minute FROM ts)::int / 10 AS pump, timestamptz '2027-01-01' + extract(epoch FROM ts)::int % 600 * interval '1 s' AS ts, vibration FROM past$$, 'fleet');

CREATE TABLE whole AS SELECT mts_fit_detector(mts_slice(series, 1, 2400)) AS model FROM logs;
SELECT ok(count(*) = 1 AND min(first) BETWEEN 3301 - 32 AND 3301 AND max(last) BETWEEN 3480 AND 3480 + 32,
          'a detector of long series gets short windows')
FROM whole, logs, mts_episodes(model, series) WHERE pump = 'p2' AND label = 'anomaly';

-- Many slow channels, watched briefly, seem to be related.
SELECT cmp_ok(avg((score > 1)::int), '<=', 0.002, 'relations that may be chance raise no alarm')
FROM (SELECT array_agg(walk ORDER BY c)::mts AS series
      FROM (SELECT c, array_agg(level ORDER BY t) AS walk
            FROM (SELECT c, t, sum(jitter(t, 200 * c)) OVER (PARTITION BY c ORDER BY t ROWS 199 PRECEDING) AS level
                  FROM generate_series(1, 30) c, generate_series(1, 1200) t) sums
            WHERE t > 200 GROUP BY c) walks) slow,
     unnest(mts_anomaly_profile((SELECT mts_fit_detector(s) FROM mts_slice(series, 1, 400) s), mts_slice(series, 401, 1000))) score;

-- A sample of single windows would have no stretch that is long enough to learn from.
SET mtsmine.fit_memory = '64MB';
SELECT ok(deployed AND (metrics #>> '{readings,windows_used}')::int < 20000, 'a sample keeps windows that touch')
FROM mts_train('sampled', 'SELECT t, jitter(t, 1) AS x FROM generate_series(0, 39999) t', 'detector', order_by => 't', length => 2);
RESET mtsmine.fit_memory;

-- A stretch of more windows than are held at once.
CREATE TABLE long AS SELECT mts_agg(t, 'x', jitter(t, 1)) AS series FROM generate_series(0, 69999) t;
CREATE TABLE single AS SELECT mts_fit_detector(mts_slice(series, 1, 500)) AS model FROM long;
SELECT is_empty($$SELECT first, anomaly FROM single, long, mts_apply(model, series, 1) WHERE first > 64000
                  EXCEPT SELECT step, max(score) OVER (ORDER BY step ROWS BETWEEN CURRENT ROW AND 31 FOLLOWING)
                  FROM single, long, unnest(mts_anomaly_profile(model, series)) WITH ORDINALITY p (score, step)
                  WHERE step > 64000$$,
                'the parts of a long stretch agree with the whole');

SELECT throws_like($$SELECT mts_apply('health', 'pumps', stride => '2 min')$$, '%cannot exceed the length%');
SELECT throws_like($$SELECT mts_train('x', 'past', 'detector', order_by => 'ts', group_by => 'pump', length => 60, stride => 61)$$,
                   '%cannot exceed the length%');
SELECT throws_like($$SELECT mts_train('x', 'past', 'detector', order_by => 'ts', length => 60, target => 'flow')$$, '%takes no target');
SELECT throws_like($$SELECT mts_train('x', 'past', 'detector', order_by => 'ts', length => 60, label => 'pump')$$, '%takes no label');
SELECT throws_like($$SELECT train('SELECT * FROM past WHERE ts >= ''2026-12-31 23:58'' AND pump = ''p1''', 'x')$$, '%needs 100 readings%');
