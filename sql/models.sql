CREATE EXTENSION mtsmine;
SET timezone = 'UTC';
SET datestyle = 'ISO';

CREATE TABLE readings AS
SELECT device, timestamptz '2027-01-01' + i * interval '100 ms' AS ts,
       sin(i * pace) + 0.3 * hashint4(device * 10000 + i) / 2 ^ 31 AS x,
       cos(i * pace) * pace + 0.3 * hashint4(-device * 10000 - i) / 2 ^ 31 AS y,
       (ARRAY['idle', 'walk', 'run'])[1 + phase] AS activity, 100 * pace AS watts
FROM generate_series(1, 6) device, generate_series(0, 1799) i,
     LATERAL (SELECT (i / 300 + device) % 3) p (phase),
     LATERAL (SELECT 0.1 + 0.35 * phase + 0.01 * device) q (pace);

CREATE VIEW examples AS
SELECT d.device, w.end_time, w.series, r.activity AS label, r.watts
FROM (SELECT device, mts_agg(ts, 'x', x, 'y', y) AS series FROM readings GROUP BY device) d
CROSS JOIN mts_windows(d.series, '5 s') w
JOIN readings r ON r.device = d.device AND r.ts = w.end_time;

CREATE VIEW incoming AS
SELECT series FROM examples WHERE device = 6 ORDER BY end_time DESC LIMIT 1;

CREATE TABLE models AS
SELECT mts_fit('auto', series, label) AS model FROM examples WHERE device <= 4;

SELECT mts_predict(model, series) FROM models, incoming;

SELECT score -> 'accuracy' AS accuracy, score -> 'confusion' -> 'walk' AS walk
FROM (SELECT mts_score(label, mts_predict(model, series)) AS score
      FROM models, examples WHERE device > 4) s;

SELECT key AS label, round(value::numeric, 1) AS probability
FROM models, incoming, jsonb_each(mts_predict_proba(model, series));

\o /dev/null
SELECT e.* FROM models, incoming, mts_explain(model, series) e WHERE rank <= 3;
\o

SELECT d -> 'labels' AS labels, d -> 'channels' AS channels, d -> 'sampling_step' AS step,
       d -> 'details' ->> 'choice' AS choice
FROM models, mts_describe(model) d \gx

CREATE TABLE power AS
SELECT mts_fit_regressor('auto', series, watts) AS model FROM examples WHERE device <= 5;

SELECT (mts_score_values(watts, mts_predict_value(model, series)) -> 'r2')::float8 > 0.95 AS good
FROM power, examples WHERE device = 6;

CREATE TABLE device_models AS
SELECT device, mts_fit('rocket', series, label, '{"features": 840}') AS model
FROM examples GROUP BY device;

SELECT mts_check(model, mts_select(series, 'x')) FROM models, incoming;

CREATE TABLE stored AS SELECT series FROM examples;
ALTER TABLE stored SET (parallel_workers = 4);
