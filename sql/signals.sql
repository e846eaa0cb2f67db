CREATE EXTENSION mtsmine;

-- Two seconds of a motor, read 2,000 times a second.  Its shaft turns at 25 Hz, and a damaged
-- bearing at the drive end rings at 600 Hz, swelling 40 times a second.
CREATE TABLE readings AS
SELECT timestamptz '2027-03-01 00:00Z' + i * interval '500 us' AS ts,
       sin(2 * pi() * 25 * t) + 0.3 * (1 + cos(2 * pi() * 40 * t)) * sin(2 * pi() * 600 * t) AS drive_end,
       0.5 * sin(2 * pi() * 25 * t) AS fan_end
FROM generate_series(0, 3999) i, LATERAL (SELECT i / 2000.0 AS t) seconds;

CREATE TABLE motor AS
SELECT mts_agg(ts, 'drive_end', drive_end, 'fan_end', fan_end) AS series FROM readings;

SELECT channel, round(rms::numeric, 2) AS rms, round(crest::numeric, 2) AS crest,
       round(peak_frequency) AS hertz
FROM motor, mts_stats(series);

SELECT at AS hertz, round(value::numeric, 4) AS density
FROM motor, mts_unnest(mts_spectrum(mts_select(series, 'drive_end'), '0.2 s'))
WHERE at > 100 AND value > 0.001 ORDER BY value DESC LIMIT 1;

SELECT round(peak_frequency) AS impacts_a_second
FROM motor, mts_stats(mts_envelope(mts_filter(series, low => 400, high => 800)))
WHERE channel = 'drive_end';

SELECT mts_smooth('[1,2,90,4,5]', 3, 'median') AS despiked, mts_diff('[1,4,null,6]') AS changes,
       mts_scale('[6,8]', reference => '[0,4]') AS scaled, '[0,100]'::mts * 1.8 + 32 AS fahrenheit;

SELECT mts_length(mts_concat(w.series)) AS joined, mts_length(mts_mean(w.series)) AS one_turn
FROM motor, mts_windows(motor.series, '40 ms') w;
