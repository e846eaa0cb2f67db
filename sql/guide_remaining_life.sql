CREATE EXTENSION mtsmine;
SET timezone = 'UTC';
SET intervalstyle = postgres;

-- Thirty engines run until they fail. Wear heats them and lowers their pressure, faster towards the end.
CREATE TABLE cycles AS
SELECT engine, cycle, 600 + 30 * wear + noise AS temperature, 50 - 4 * wear + other / 4 AS pressure
FROM generate_series(1, 30) engine, LATERAL (SELECT 130 + abs(hashint4(engine)) % 60) l (life), generate_series(1, life) cycle,
     LATERAL (SELECT exp((cycle - life) / 40.0), hashint4(engine * 1000 + cycle) / 2 ^ 31, hashint4(-engine * 1000 - cycle) / 2 ^ 31) n (wear, noise, other);
CREATE TABLE running AS
SELECT * FROM cycles
WHERE engine = 1 AND cycle <= 60 OR engine = 2 AND cycle <= (SELECT max(cycle) - 25 FROM cycles WHERE engine = 2);
DELETE FROM cycles WHERE engine <= 2;

CREATE VIEW history AS
SELECT *, least(max(cycle) OVER (PARTITION BY engine) - cycle, 100) AS life FROM cycles;

SELECT deployed, (metrics ->> 'rmse')::float8 < 5 AS within_5_cycles
FROM mts_train('life', 'history', order_by => 'cycle', group_by => 'engine', target => 'life',
               length => 20, stride => 5);

SELECT key AS engine, end_at AS cycle, low < 50 AS plan_an_overhaul, anomaly > 1 AS unfamiliar
FROM mts_apply('life', 'running', stride => 1, latest => true) ORDER BY key;
