-- The README's example, word for word.
SELECT plan(2);

CREATE TABLE readings AS
SELECT device, date_trunc('minute', now()) - interval '10 min' + i * interval '100 ms' AS ts, sin(i * pace) AS x, cos(i * pace) AS y,
       hashint4(device * 10000 + i) / 2 ^ 31 AS z, (ARRAY['idle', 'walk', 'run'])[1 + phase] AS activity
FROM generate_series(1, 10) device, generate_series(0, 899) i,
     LATERAL (SELECT (i / 150 + device) % 3) p (phase),
     LATERAL (SELECT 0.1 + 0.35 * phase + 0.01 * device) q (pace);

\o /dev/null
-- learn from windows of 5 s; the model goes live only if it passes on held-out devices
SELECT * FROM mts_train('activity', 'readings', order_by => 'ts', group_by => 'device',
                        length => '5 s', label => 'activity');

-- an answer for each window, and the runs of one activity
SELECT * FROM mts_apply('activity', 'readings', since => now() - interval '1 hour');
SELECT * FROM mts_episodes('activity', 'readings');

-- why: the evidence in the last 5 s of one device
SELECT * FROM mts_explain('activity', (SELECT mts_tail(mts_agg(ts, 'x', x, 'y', y, 'z', z), '5 s')
                                       FROM readings WHERE device = 1));
\o

SELECT cmp_ok(avg((r.activity = a.label)::integer), '>', 0.95, 'the windows of the last hour have their activity')
FROM mts_apply('activity', 'readings', since => now() - interval '1 hour') a
JOIN readings r ON r.device::text = a.key AND r.ts = a.end_time;
SELECT is(count(*), 60::bigint, 'each device has six episodes') FROM mts_episodes('activity', 'readings');
SELECT * FROM finish();
