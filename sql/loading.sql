CREATE EXTENSION mtsmine;

-- The files of the examples, as Windows saves them.
\cd build/regress
\! printf '\357\273\277device,ts,x,y\r\npump,2027-01-01 08:00:00,1.5,20\r\npump,2027-01-01 08:00:01,,21\r\n' | gzip > readings.csv.gz
\! printf '\357\273\277@dimensions 2\r\n@classLabel true up down\r\n@data\r\n1,2,3:0,?,1:up\r\n3,2,1:1,1,0:down\r\n' > Moves_TRAIN.ts

SET DateStyle = 'ISO, YMD';
CREATE TABLE readings (device text, ts timestamp NOT NULL, x float8, y float8);
\copy readings FROM PROGRAM 'gzip -cdf readings.csv.gz | LC_ALL=C sed "1s/^\xEF\xBB\xBF//; s/\r$//; /^[ ,]*$/d"' (FORMAT csv, HEADER match, FORCE_NULL (x, y))
SELECT device, mts_agg(ts, 'x', x, 'y', y)::float8[] AS series FROM readings GROUP BY device;

\set contents `gzip -cdf Moves_TRAIN.ts`
CREATE TABLE moves AS SELECT * FROM mts_parse_ts(:'contents');
SELECT * FROM moves ORDER BY id;
