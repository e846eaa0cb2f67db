CREATE EXTENSION mtsmine;
SET timezone = 'UTC';
SET intervalstyle = postgres;

-- A machine idles, works and idles again. Its logger writes -999 for a failed reading, and once loses ten minutes.
CREATE TABLE log AS
SELECT timestamptz '2027-01-01 00:00Z' + i * interval '1 s' AS ts,
       CASE WHEN i BETWEEN 1200 AND 2399 THEN 5 + 2 * sin(i * pi() / 10) ELSE 1 END + hashint4(i) / 2 ^ 33 AS current,
       CASE WHEN i % 97 = 0 THEN -999 ELSE 20 + hashint4(-i) / 2 ^ 32 END AS temperature
FROM generate_series(0, 4199) i WHERE i NOT BETWEEN 3000 AND 3599;

SELECT channel, step, gaps, unnest(notes) AS note
FROM mts_inspect((SELECT mts_agg(ts, 'current', current, 'temperature', temperature) FROM log));

CREATE TABLE machine AS
SELECT mts_agg(ts, 'current', current, 'temperature', nullif(temperature, -999)) AS series FROM log;

SELECT segment, date_trunc('minute', start_time + '30 s')::time AS start, state
FROM machine, mts_segments(series) ORDER BY segment;

\cd build/regress
SELECT mts_svg(series, spans => (SELECT jsonb_agg(s) FROM mts_segments(series) s)) FROM machine
\g (format=unaligned tuples_only) segments.svg

WITH minutes AS (SELECT w.series FROM machine, mts_windows(mts_select(machine.series, 'current'), '1 min') w),
     kinds AS (SELECT mts_fit_clusters(series) AS model FROM minutes)
SELECT mts_predict(model, series) AS kind, count(*) FROM kinds, minutes GROUP BY 1 ORDER BY 1;

SELECT count(*) AS matches, bool_and(start_time BETWEEN '2027-01-01 00:19Z' AND '2027-01-01 00:40Z') AS while_working
FROM machine, mts_select(series, 'current') current, mts_matches(mts_slice(current, 1301, 1340), current, 5, warp => 0.1);
