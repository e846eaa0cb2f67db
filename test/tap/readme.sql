-- The README's example, word for word.
SELECT plan(3);

CREATE TABLE readings AS
SELECT device, date_trunc('minute', now()) - interval '10 min' + i * interval '100 ms' AS ts, sin(i * pace) AS x, cos(i * pace) AS y,
       hashint4(device * 10000 + i) / 2 ^ 31 AS z, (ARRAY['idle', 'walk', 'run'])[1 + phase] AS activity
FROM generate_series(1, 10) device, generate_series(0, 899) i,
     LATERAL (SELECT (i / 150 + device) % 3) p (phase),
     LATERAL (SELECT 0.1 + 0.35 * phase + 0.01 * device) q (pace);

CREATE TABLE pumps AS
SELECT pump, timestamptz '2027-01-01' + i * interval '1 s' AS ts,
       1 + hashint4(pump * 100000 + i) / 2 ^ 35 + 8 * (pump = 2 AND i BETWEEN 600 AND 719)::int AS vibration
FROM generate_series(1, 2) pump, generate_series(-6000, 1799) i;

\o /dev/null
-- readings (device, ts, x, y, z, activity), as the loggers wrote it
SELECT * FROM mts_train('activity', 'readings', order_by => 'ts', group_by => 'device',
                        length => '5 s', label => 'activity');
SELECT * FROM mts_apply('activity', 'readings', since => now() - interval '1 hour');
SELECT * FROM mts_episodes('activity', 'readings');

-- no labels: learn from a healthy past, then list what is wrong, and where
SELECT * FROM mts_train('health', $$SELECT * FROM pumps WHERE ts < '2027-01-01'$$, 'detector',
                        order_by => 'ts', group_by => 'pump', length => '1 min');
SELECT * FROM mts_episodes('health', 'pumps', since => '2027-01-01') WHERE label = 'anomaly';
\o

SELECT cmp_ok(avg((r.activity = a.label)::integer), '>', 0.95, 'the windows of the last hour have their activity')
FROM mts_apply('activity', 'readings', since => now() - interval '1 hour') a
JOIN readings r ON r.device::text = a.key AND r.ts = a.end_time;
SELECT is(count(*), 60::bigint, 'each device has six episodes') FROM mts_episodes('activity', 'readings');
SELECT is(array_agg(key || ': ' || description), '{"2: vibration is 9 times its usual level"}', 'the one fault is the one anomaly')
FROM mts_episodes('health', 'pumps', since => '2027-01-01') WHERE label = 'anomaly';
SELECT * FROM finish();
