CREATE EXTENSION mtsmine;

CREATE TABLE readings AS
SELECT device, timestamptz '2027-01-01 00:00Z' + i * interval '1 s' AS ts,
       device * i AS x, i % 3 AS y, CASE WHEN i < 5 THEN 'rest' ELSE 'walk' END AS activity
FROM generate_series(1, 2) device, generate_series(0, 9) i;

CREATE TABLE devices AS
SELECT device, mts_agg(ts, 'x', x, 'y', y) AS series FROM readings GROUP BY device;
SELECT device, mts_shape(series), mts_channels(series) FROM devices ORDER BY device;

SELECT w.first, w.last, mts_select(w.series, 'x')::float8[] AS x, r.activity
FROM devices d
CROSS JOIN mts_windows(d.series, '4 s', stride => 3) w
JOIN readings r ON r.device = d.device AND r.ts = w.end_time
WHERE d.device = 2 ORDER BY w.first;

SELECT channel, readings, gaps, notes
FROM mts_inspect((SELECT mts_agg(ts, 'y', CASE x WHEN 4 THEN -999 ELSE y END) FROM readings WHERE device = 1));
CREATE TABLE heater (minute, watts) AS VALUES (0, 0), (45, 2000), (50, 2000), (55, 2000), (60, 0);
SELECT mts_agg_binned(60, minute, watts)::float8[] AS mean_of_rows,
       mts_resample(mts_agg(minute, watts), 60, kinds => '{"*": "held"}')::float8[] AS mean_over_time
FROM heater;
SELECT mts_resample('{"time":[0,1,2,3],"values":[[354,8,80,100],[7,9,1,4]]}', 2,
                    kinds => '{"1": "angle", "2": "counter"}');

SELECT mts_sce(mts_select(series, 'y')) AS y, mts_sce(series) AS both, mts_sce(series) LIKE '%RU RD%' AS turns
FROM devices WHERE device = 1;

SET TimeZone = 'America/New_York';
CREATE TABLE log AS
SELECT timestamp '2014-03-09 01:00' + i * interval '30 min' AS ts, i FROM generate_series(0, 5) i;
SELECT w.last, r.ts::time
FROM (SELECT mts_agg(ts, i) AS series FROM log) d
CROSS JOIN mts_windows(d.series, '1 h') w
JOIN log r ON r.ts = mts_last_timestamp(w.series) ORDER BY w.last;
