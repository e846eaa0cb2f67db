CREATE EXTENSION mtsmine;

-- A week of a pump's pressure: a daily cycle, the same surge twice, and one dip.
SELECT setseed(0.25);
CREATE TABLE readings AS
SELECT timestamptz '2027-03-01 00:00Z' + i * interval '5 min' AS ts,
       50 + 5 * sin(2 * pi() * i / 288) + random() / 2
          + CASE WHEN i % 1152 BETWEEN 400 AND 423 THEN i % 8 * 3 ELSE 0 END
          - CASE WHEN i BETWEEN 900 AND 923 THEN 20 ELSE 0 END AS pressure
FROM generate_series(0, 2015) i;
SET timezone = 'UTC';
SET datestyle = 'ISO';

CREATE TABLE pump AS SELECT mts_agg_binned('5 min', ts, 'pressure', pressure) AS series FROM readings;

SELECT rank, start_time, end_time, round(distance::numeric, 1) AS distance
FROM pump, mts_matches(mts_slice(series, '[2027-03-02 09:20, 2027-03-02 11:20)'::tstzrange), series);

SELECT start_time, round((w.series <-> '[9,9,9,0,0,0]')::numeric, 2) AS distance
FROM pump, mts_windows(pump.series, '1 day') w
ORDER BY w.series <-> '[9,9,9,0,0,0]' LIMIT 1;

SELECT name, round((series <-> '[0,1,4,9,4,1,0]')::numeric, 1) AS sliding,
       round(mts_dtw(series, '[0,1,4,9,4,1,0]')::numeric, 1) AS whole
FROM (VALUES ('slower peak', '[0,0,1,4,8,9,4,2,1,0]'::mts), ('stub', '[0,1,4]')) v (name, series);

SELECT first, last, distance
FROM mts_matches('[0,2,2,8,8,4,4,0]', '[5,5,0,2,8,4,0,5,5,0,2,2,2,8,8,8,4,4,0,5]', 2, false, warp => 0.6);

SELECT mts_distance_profile('[1,2,3]', '[1,2,3,null,5,6,7]');

SELECT start_time, neighbor_time, round(distance::numeric, 1) AS distance
FROM pump, mts_motifs(series, '2 h', k => 1);

SELECT start_time, end_time, round(distance::numeric) AS distance
FROM pump, mts_discords(series, '2 h', k => 1);

SELECT "time", round(distance::numeric) AS distance
FROM pump, mts_matrix_profile(mts_slice(series, 865, 2016), '2 h', b => mts_slice(series, 1, 864),
                              znorm => false) p
ORDER BY p.distance DESC NULLS LAST LIMIT 1;
