CREATE EXTENSION mtsmine;

-- The files of the examples, with the line ends, letter case and spaces that real ones have.
\cd build/regress
\! printf '\357\273\277\r\nDevice, TS ,X,y \rpump\0,2027-01-01\302\240''08:00:00,1.5,20\r\n\r\n , ,,\n PUMP ,2027-01-01 08:00:01, ,21' | gzip > readings.csv.gz
\! printf '\357\273\277@dimensions 2\r\n@CLASSLABEL\302\240true up down\r\n@data\r\n1,2,3:0,?,1:up\0\r\n\r\n3,2,1:1,1,0:down\r\n' > Moves_TRAIN.ts

SET DateStyle = 'ISO, YMD';
CREATE TABLE readings (device text NOT NULL, ts timestamp NOT NULL, x float8, y float8);
\copy readings FROM PROGRAM '(gzip -cdf readings.csv.gz || printf "\nunreadable\nunreadable") | tr "\r" "\n" | LC_ALL=C sed -E "s/\x00|\xEF\xBB\xBF//g; s/\xC2\xA0/ /g; s/ *(,|^|$) */\1/g; /^,*$/d; 0,/./s/.*/\L&/"' (FORMAT csv, HEADER match, FORCE_NULL (x, y))
UPDATE readings SET device = lower(normalize(device, NFKC)) WHERE device <> lower(normalize(device, NFKC));
SELECT device, mts_agg(ts, 'x', x, 'y', y)::float8[] AS series FROM readings GROUP BY device;

\set contents `(gzip -cdf Moves_TRAIN.ts || printf '\nunreadable') | tr -d '\0'`
CREATE TABLE moves AS SELECT * FROM mts_parse_ts(:'contents');
SELECT * FROM moves ORDER BY id;
