-- The README's example, word for word.
SELECT plan(2);

CREATE TABLE readings AS
SELECT device, timestamptz '2027-01-01' + i * interval '100 ms' AS ts, sin(i * pace) AS x, cos(i * pace) AS y,
       hashint4(device * 10000 + i) / 2 ^ 31 AS z, (ARRAY['idle', 'walk', 'run'])[1 + phase] AS activity
FROM generate_series(1, 10) device, generate_series(0, 899) i,
     LATERAL (SELECT (i / 150 + device) % 3) p (phase),
     LATERAL (SELECT 0.1 + 0.35 * phase + 0.01 * device) q (pace);

CREATE TABLE incoming AS
SELECT mts_agg(ts, 'x', x, 'y', y, 'z', z) AS series, min(activity) AS label
FROM (SELECT * FROM readings WHERE device = 1 ORDER BY ts LIMIT 50) r;

\o /dev/null
-- sensor rows -> windows, each labelled by its last reading
CREATE VIEW examples AS
SELECT d.device, w.end_time, w.series, r.activity AS label
FROM (SELECT device, mts_agg(ts, 'x', x, 'y', y, 'z', z) AS series FROM readings GROUP BY device) d
CROSS JOIN mts_windows(d.series, '5 s') w
JOIN readings r ON r.device = d.device AND r.ts = w.end_time;

-- a model is a bytea value
CREATE TABLE models AS SELECT mts_fit('auto', series, label) AS model FROM examples;
SELECT mts_predict(model, series) FROM models, incoming;
SELECT e.* FROM models, incoming, mts_explain(model, series) e WHERE rank <= 3;

-- or a named, versioned model that a job validates and retrains
SELECT * FROM mts_train('activity', 'examples', group_by => 'device');
SELECT mts_predict('activity', series) FROM incoming;
\o

SELECT is(mts_predict(model, series), label, 'the value predicts') FROM models, incoming;
SELECT is(mts_predict('activity', series), label, 'the name predicts') FROM incoming;
SELECT * FROM finish();
