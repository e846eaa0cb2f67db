CREATE TABLE room (n integer, ts timestamp, temperature float8, humidity float8, light float8,
                   co2 float8, humidity_ratio float8, occupied integer);

\copy room FROM 'room.csv' CSV HEADER

CREATE VIEW room_examples AS
SELECT w.series, r.occupied AS label
FROM mts_windows((SELECT mts_agg(ts, 'temperature', temperature, 'humidity', humidity,
                                 'light', light, 'co2', co2) FROM room), '10 min', 1) w
JOIN room r ON r.ts = w.end_time;

SELECT deployed, reason FROM mts_train('room', 'room_examples');

SELECT cron.schedule('retrain room', '0 3 * * *', $$SELECT mts_train('room', 'room_examples')$$);
