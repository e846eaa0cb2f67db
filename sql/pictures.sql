CREATE EXTENSION mtsmine;
\cd build/regress

-- Each run of a pump has a surge of pressure, or a dip, at some time.
CREATE TABLE runs AS
SELECT id, label, mts_agg(timestamptz '2027-01-04 08:00Z' + t * interval '1 s',
    'pressure', 5 + sign * exp((t - 10 - id) ^ 2 / -12.0),
    'flow', CASE WHEN t NOT BETWEEN 30 AND 32 THEN sin(t / 4.0) END) AS series
FROM generate_series(1, 12) id, generate_series(1, 40) t,
     (VALUES ('surge', 1), ('dip', -1)) kinds (label, sign)
GROUP BY id, label;
CREATE TABLE models AS SELECT mts_fit('stem', series, label) AS model FROM runs;
CREATE VIEW incoming AS SELECT series FROM runs WHERE id = 5 AND label = 'surge';

\pset format unaligned
\pset tuples_only
SELECT mts_sparkline(series) FROM incoming;
SELECT mts_sparkline('[0,0,0,9,0,0,0,-9,0,0]', 5);
\pset format aligned
\pset tuples_only off

SELECT mts_svg(series, model) FROM models, incoming
\g (format=unaligned tuples_only) why.svg
\! grep -o '<title>Predicted: [a-z]*' why.svg

SELECT mts_svg(series, channels => 'flow') FROM incoming
\g (format=unaligned tuples_only) flow.svg
\! grep -o '<title>[^<]*channels' flow.svg
