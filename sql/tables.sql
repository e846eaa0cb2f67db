CREATE EXTENSION mtsmine;
\set ECHO none
\i test/recipes/pumps.sql
\set ECHO all

SELECT deployed, metrics #> '{readings,channels}' AS channels, metrics #>> '{readings,step}' AS step
FROM mts_train('pump', 'readings', order_by => 'ts', group_by => 'device', length => '20 s',
               stride => '10 s', label => 'state');

CREATE VIEW narrow AS SELECT device, ts, 'vibration' AS sensor, vibration AS value, state FROM readings;
CREATE TABLE notes AS
SELECT device, state, tstzrange(min(ts), max(ts), '[]') AS during
FROM readings GROUP BY device, state, date_trunc('minute', ts);

SELECT deployed FROM mts_train('narrow pump', 'narrow', order_by => 'ts', group_by => 'device', length => 20,
                               stride => 20, label => 'state', sensor => 'sensor', value => 'value');

SELECT deployed FROM mts_train('noted pump', $$
    SELECT r.device, r.ts, r.vibration, n.state AS label
    FROM readings r LEFT JOIN notes n ON n.device = r.device AND n.during @> r.ts
$$, order_by => 'ts', group_by => 'device', length => '20 s', stride => '20 s');

\o /dev/null
SELECT key, label, count(*) AS windows
FROM mts_apply('pump', 'readings', since => '2027-01-01 00:05Z') GROUP BY 1, 2 ORDER BY 1, 2;
