CREATE EXTENSION mtsmine;

-- Four days of a pump. On the last, its bearing shakes for an hour, and later its flow meter sticks.
CREATE TABLE pump AS
SELECT timestamptz '2027-01-01 00:00Z' + t * interval '1 min' AS ts,
       1 + noise / 20 + CASE WHEN t BETWEEN 4800 AND 4859 THEN 8 ELSE 0 END AS vibration,
       CASE WHEN t BETWEEN 5400 AND 5489 THEN 40 ELSE 40 + sin(t / 20.0) + noise / 10 END AS flow
FROM generate_series(0, 5759) t, LATERAL (SELECT hashint4(t) / 2 ^ 31 AS noise) n;

CREATE TABLE health AS
SELECT mts_fit_detector(series) AS model
FROM (SELECT mts_agg(ts, 'vibration', vibration, 'flow', flow) AS series
      FROM pump WHERE ts < '2027-01-04Z') healthy;

SELECT rank, first, last, channel, description
FROM health,
     (SELECT mts_agg(ts, 'vibration', vibration, 'flow', flow) AS series
      FROM pump WHERE ts >= '2027-01-04Z') today,
     mts_anomalies(model, series);

SELECT deployed
FROM mts_train('pump', $$SELECT * FROM pump WHERE ts < '2027-01-04Z'$$, 'detector',
               order_by => 'ts', length => '10 min');

SELECT end_time - start_time AS lasted, windows, description
FROM mts_episodes('pump', 'pump', since => '2027-01-04Z') WHERE label = 'anomaly';
