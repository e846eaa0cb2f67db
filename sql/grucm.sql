CREATE EXTENSION mtsmine;
SET client_min_messages = warning;
SELECT setseed(0.1);

-- Sixty engines run until they fail. Wear moves every sensor, and each engine lacks one or two.
CREATE TABLE engines AS
SELECT engine, 120 + engine * 37 % 60 AS life FROM generate_series(1, 60) engine;
CREATE TABLE readings AS
SELECT engine, cycle, sensor,
       level + drift * exp((cycle - life) / 40.0) + 0.1 * drift * (random() - 0.5) AS value
FROM engines, generate_series(1, life) cycle,
     (VALUES (0, 'temperature', 640, 12), (1, 'pressure', 21, -2), (2, 'speed', 9000, 150),
             (3, 'fuel', 520, -8), (4, 'vibration', 1, 3)) sensors (n, sensor, level, drift)
WHERE n NOT IN (engine % 5, engine / 5 % 5);

CREATE TABLE examples AS
SELECT engine, w.end_at AS cycle, w.series, least(life - w.end_at, 100) AS remaining
FROM (SELECT engine, mts_pivot(cycle, sensor, value) AS series FROM readings GROUP BY engine) s
JOIN engines USING (engine)
CROSS JOIN mts_windows(s.series, 30, 3) w;

CREATE TABLE life_model AS
SELECT mts_fit_regressor('grucm', series, remaining) AS model FROM examples WHERE engine <= 45;

SELECT cardinality(mts_channels(series)) AS sensors, count(*) AS windows,
       sqrt(avg((mts_predict_value(model, series) - remaining) ^ 2)) < 5 AS within_5_cycles
FROM life_model, examples WHERE engine > 45 GROUP BY 1 ORDER BY 1;

SELECT e.channel, e.start_at, e.end_at, e.contribution < 0 AS shortens_life
FROM life_model, examples, mts_explain(model, mts_select(series, 'vibration')) e
WHERE engine = 50 AND cycle = 150 AND rank = 1;

CREATE TABLE tuned_model AS
SELECT mts_refit(model, mts_select(series, 'speed'), remaining) AS model
FROM life_model, examples WHERE engine IN (46, 48, 49);

SELECT sqrt(avg((mts_predict_value(model, mts_select(series, 'speed')) - remaining) ^ 2)) < 7
       AS within_7_cycles
FROM tuned_model, examples WHERE engine > 49 AND 'speed' = ANY (mts_channels(series));
