CREATE EXTENSION mtsmine;
SET timezone = 'UTC';
SET intervalstyle = postgres;

-- Four days of two pumps. On the last, the first one's bearing shakes for an hour, and the second one's flow meter sticks.
CREATE TABLE pumps AS
SELECT pump, timestamptz '2027-01-01 00:00Z' + t * interval '1 min' AS ts,
       1 + noise / 20 + CASE WHEN pump = 1 AND t BETWEEN 4800 AND 4859 THEN 8 ELSE 0 END AS vibration,
       CASE WHEN pump = 2 AND t BETWEEN 5400 AND 5489 THEN 40 ELSE 40 + sin(t / 20.0) + other / 10 END AS flow
FROM generate_series(1, 2) pump, generate_series(0, 5759) t,
     LATERAL (SELECT hashint4(pump * 10000 + t) / 2 ^ 31, hashint4(-pump * 10000 - t) / 2 ^ 31) n (noise, other);

SELECT deployed FROM mts_train('health', $$SELECT * FROM pumps WHERE ts < '2027-01-04Z'$$, 'detector',
                               order_by => 'ts', group_by => 'pump', length => '10 min');

SELECT key AS pump, date_trunc('hour', start_time + '30 min')::time AS about, description
FROM mts_episodes('health', 'pumps', since => '2027-01-04Z') WHERE label = 'anomaly' ORDER BY 1, 2;

SELECT key AS pump, anomaly > 1 AS alarm, problem
FROM mts_apply('health', 'pumps', since => '2027-01-04 08:20Z', until => '2027-01-04 08:30Z') ORDER BY key;
