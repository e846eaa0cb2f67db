CREATE EXTENSION mtsmine;
SET timezone = 'UTC';
SET intervalstyle = postgres;

-- Six people wear a watch for three minutes, and change activity every 30 seconds.
CREATE TABLE readings AS
SELECT device, timestamptz '2027-01-01 09:00Z' + i * interval '100 ms' + hashint4(i) % 5 * interval '1 ms' AS ts,
       (1 + phase) * sin(i * pace) + noise / 5 AS x, cos(i * pace) + noise / 5 AS y,
       (ARRAY['idle', 'walk', 'run'])[1 + phase] AS activity
FROM generate_series(1, 6) device, generate_series(0, 1799) i,
     LATERAL (SELECT (i / 300 + device) % 3, hashint4(device * 10000 + i) / 2 ^ 31) p (phase, noise),
     LATERAL (SELECT 0.1 + 0.35 * phase + 0.01 * device) q (pace);

SELECT deployed, metrics #> '{readings,channels}' AS channels, round((metrics ->> 'accuracy')::numeric, 1) AS accuracy
FROM mts_train('activity', 'readings', order_by => 'ts', group_by => 'device',
               length => '5 s', stride => '5 s', label => 'activity');

SELECT key, start_time::time(0), label, probability > 0.9 AS sure, problem
FROM mts_apply('activity', 'readings') WHERE key = '1' ORDER BY start_time LIMIT 2 OFFSET 1;

SELECT label, start_time::time(0), end_time::time(0)
FROM mts_episodes('activity', 'readings') WHERE key = '1' ORDER BY 2 LIMIT 2 OFFSET 1;

\o /dev/null
SELECT rank, channel, first, last, description, share
FROM mts_explain('activity', (SELECT mts_tail(mts_agg(ts, 'x', x, 'y', y), '5 s') FROM readings WHERE device = 1))
WHERE rank <= 3;
