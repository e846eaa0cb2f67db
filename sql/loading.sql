CREATE EXTENSION mtsmine;

-- The files of the examples.
\cd build/regress
\! printf 'device,ts,x,y\r\npump,2027-01-01 08:00:00,1.5,20\r\npump,2027-01-01 08:00:01,"",21' > readings.csv
\! printf 't;hpa\n1;980,5\n2;1.020\n3;1.023,25\n' > pressures.csv
\! printf '\357\273\277@dimensions 2\r\n@CLASSLABEL\302\240true up down\r\n@data\r\n1,2,3:0,?,1:up\r\n\r\n3,2,1:1,1,0:down\r\n' > Moves_TRAIN.ts
\! printf '1\t0.5\t-2e-1\tNaN\n-1\t3\t2\t1\n' > Moves_TRAIN.tsv
\! printf '%% Moves\n@relation Moves\n@attribute target {up,down}\n@data\n"1,2,3\\n0,?,1",up\n\n"3,2,1\\n1,1,0",down\n' > Moves_TRAIN.arff

SET DateStyle = 'ISO, YMD';
CREATE TABLE readings (device text NOT NULL CHECK (device !~ '^\s|\s$'), ts timestamp NOT NULL, x float8, y float8);
\copy readings FROM 'readings.csv' (FORMAT csv, HEADER match, FORCE_NULL (x, y))
SELECT device, mts_agg(ts, 'x', x, 'y', y)::float8[] AS series FROM readings GROUP BY device;

CREATE DOMAIN comma_number AS text CHECK (VALUE ~ '^-?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$');
CREATE TABLE pressures (t int NOT NULL, hpa comma_number);
\copy pressures FROM 'pressures.csv' (FORMAT csv, HEADER match, DELIMITER ';')
SELECT mts_agg(t, translate(hpa, ',.', '.')::float8)::float8[] AS series FROM pressures;
\set VERBOSITY sqlstate
SELECT '1.02'::comma_number;
\set VERBOSITY default

CREATE TABLE log AS
SELECT i AS line, (timestamptz '2026-10-24 23:00Z' + i * interval '30 min') AT TIME ZONE 'Europe/Berlin' AS ts, i * 10 AS x
FROM generate_series(0, 7) i;
CREATE TABLE zoned AS
SELECT x, CASE WHEN (later - interval '1 h') AT TIME ZONE 'Europe/Berlin' = ts
                AND (ts <= max(ts) OVER earlier) IS NOT TRUE
               THEN later - interval '1 h' ELSE later END AS ts
FROM log, timezone('Europe/Berlin', ts) later
WINDOW earlier AS (ORDER BY line ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING);
SELECT mts_agg(ts, x) = mts_set_time('[0,10,20,30,40,50,60,70]', timestamptz '2026-10-24 23:00Z', interval '30 min') AS restored
FROM zoned;

CREATE TABLE lines (n bigint GENERATED ALWAYS AS IDENTITY, line text);
\copy lines (line) FROM 'Moves_TRAIN.ts' (FORMAT csv, DELIMITER E'\x01', QUOTE E'\x02', FORCE_NOT_NULL (line))
SELECT * FROM mts_parse_ts((SELECT string_agg(line, E'\n' ORDER BY n) FROM lines));

TRUNCATE lines;
\copy lines (line) FROM 'Moves_TRAIN.tsv' (FORMAT csv, DELIMITER E'\x01', QUOTE E'\x02', FORCE_NOT_NULL (line))
SELECT row_number() OVER (ORDER BY n) AS id, fields[2:]::float8[]::mts AS series,
       trim_scale(fields[1]::numeric) AS label
FROM lines, string_to_array(line, E'\t') fields WHERE line ~ '\S';

TRUNCATE lines;
\copy lines (line) FROM 'Moves_TRAIN.arff' (FORMAT csv, DELIMITER E'\x01', QUOTE E'\x02', FORCE_NOT_NULL (line))
SELECT * FROM mts_parse_ts((
    SELECT E'@classLabel true\n@data\n' || string_agg(
        translate(replace(regexp_replace(line, ',([^,]*)$', ':\1'), '\n', ':'), '''"', ''), E'\n' ORDER BY n)
    FROM lines WHERE line !~ '^\W*[@%]'));
