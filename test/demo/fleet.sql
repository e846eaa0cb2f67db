--
-- Make up a fleet: 12 floor-cleaning robots, each with an accelerometer that is read 10 times a
-- second. They differ in pace, in gain and in how their sensors are tilted.
--
SELECT setseed(0.25) \gset
CREATE TABLE readings AS
WITH robots AS MATERIALIZED (
    SELECT device, 0.8 + 0.4 * random() AS pace, 0.7 + 0.6 * random() AS gain,
           random() - 0.5 AS tilt
    FROM generate_series(1, 12) device)
SELECT device, timestamptz '2027-01-04 08:00Z' + tick * interval '0.1 s' AS ts, activity,
       (gain * x + tilt + 0.6 * (random() - random()))::real AS x,
       (gain * y - tilt + 0.6 * (random() - random()))::real AS y,
       (gain * z + 9.81 + 0.6 * (random() - random()))::real AS z
FROM robots, generate_series(0, 1599) tick, LATERAL (SELECT 0.4 * pace * tick AS a) angle,
LATERAL (VALUES (0, 'sweeping',  sin(a),            0.4 * sin(a),     0.2 * sin(2 * a)),
                (1, 'polishing', sin(a),            cos(a),           0.2 * sin(2 * a)),
                (2, 'scrubbing', sin(a),            0.7 * sin(2 * a), 0.2 * cos(a)),
                (3, 'stuck',     2 * sin(a / 2)^15, 0.3 * cos(a),     sin(a / 2)^16)
        ) motions (turn, activity, x, y, z)
WHERE turn = (tick / 200 + 3 * device) % 4;
SELECT * FROM readings ORDER BY device, ts LIMIT 3;
--
-- Train on 8 of the robots. One call cuts windows of 5 seconds, validates on robots that it holds
-- out, and deploys the model if it passes.
--
SELECT version, deployed, reason
FROM mts_train('activity', 'SELECT * FROM readings WHERE device <= 8', order_by => 'ts',
               group_by => 'device', length => '5 s', stride => '5 s', label => 'activity');
--
-- Ask what the robots are doing now, and what one that the model has never met did.
--
SELECT key, end_time, label, round(probability::numeric, 2) AS probability
FROM mts_apply('activity', 'readings', latest => true) WHERE key::integer > 8 ORDER BY key::integer;
SELECT start_time::time, end_time::time, label, description
FROM mts_episodes('activity', 'readings') WHERE key = '9';
--
-- The same by hand: gather each robot's rows into one series, and cut that into windows, each
-- labelled by its last reading.
--
CREATE TABLE examples AS
SELECT d.device, w.end_time, w.series, r.activity AS label
FROM (SELECT device, mts_agg(ts, 'x', x, 'y', y, 'z', z) AS series
      FROM readings GROUP BY device) d
CROSS JOIN mts_windows(d.series, '5 s') w
JOIN readings r ON r.device = d.device AND r.ts = w.end_time;
--
-- Hold out whole robots, so that the score says how a model does on one that it has never met.
--
CREATE TABLE training AS SELECT * FROM examples WHERE device <= 8;
CREATE TABLE held_out AS SELECT * FROM examples WHERE device > 8 ORDER BY device, end_time;
