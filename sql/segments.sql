CREATE EXTENSION mtsmine;

-- A pump that idles, runs, knocks for half an hour, runs again and stops.
SELECT setseed(0.25);
CREATE TABLE pump_log AS
SELECT timestamptz '2027-03-01 08:00Z' + i * interval '1 s' AS ts,
       CASE WHEN i BETWEEN 1800 AND 8999 THEN 12 ELSE 2 END + random() AS current,
       CASE WHEN i BETWEEN 5400 AND 7199 THEN 25 * (i % 24 / 12.0 - 1)
            WHEN i BETWEEN 1800 AND 8999 THEN 20 * sin(2 * pi() * i / 24)
            ELSE 0 END + 300 + 5 * random() AS pressure
FROM generate_series(0, 10799) i;
SET timezone = 'UTC';
SET datestyle = 'ISO';

SELECT segment, date_trunc('minute', start_time + '30 s') AS start, state
FROM mts_segments((SELECT mts_agg(ts, current, pressure) FROM pump_log));

SELECT mts_svg(series, spans => (SELECT jsonb_agg(s) FROM mts_segments(series) s))
FROM (SELECT mts_agg(ts, current, pressure) AS series FROM pump_log) pump
\g (format=unaligned tuples_only) segments.svg
\! grep -o 'fill-opacity' segments.svg | grep -c . && rm segments.svg
