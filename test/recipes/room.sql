SET DateStyle = 'ISO, YMD';  -- refuses 04/02/2015, which would be read as April
CREATE TABLE room (n integer, ts timestamp, temperature float8, humidity float8, light float8,
                   co2 float8, humidity_ratio float8, occupied integer);

\copy room FROM 'room.csv' CSV HEADER

SELECT deployed, reason FROM mts_train('room', 'room', order_by => 'ts', length => '10 min', label => 'occupied');

SELECT start_time, end_time FROM mts_episodes('room', 'room') WHERE label = '1';
