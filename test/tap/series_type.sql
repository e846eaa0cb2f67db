-- The types mts and sce: text, binary, casts, equality and storage.
SELECT plan(160);

CREATE TABLE samples (json text);
INSERT INTO samples VALUES
    ('[]'), ('[null,null]'), ('[1,2,3]'), ('[[1,2,3],[4,5,null]]'), ('[[],[]]'), ('[[[1,2]],[[3,4]]]'),
    ('[0.1,-0,5e-324,1.7976931348623157e+308,1e+39]'), ('[[[[[1]]]]]'),
    ('{"channels":["a\"b","läuft",""],"values":[[1],[2],[3]]}'),
    ('{"time":[0.1,0.2,0.3,1e+20],"values":[[1,2,3,4]]}'),
    ('{"time":["2027-01-01T00:00:00Z","2027-01-01T00:00:00.000001Z"],"values":[[1,2]]}'),
    ('{"time":["0044-03-15T12:00:00Z BC","294276-12-31T23:59:59Z"],"values":[[1,2]]}'),
    ('{"time":["4713-01-01T00:00:00 BC","2014-03-09T02:30:00","294276-01-01T00:00:00"],"values":[[1,2,3]]}');

SET DateStyle = 'SQL, DMY';
SET TimeZone = 'America/New_York';
SET extra_float_digits = -5;
SELECT is(json::mts::text, json, 'text comes back under any setting: ' || json) FROM samples;
RESET ALL;
SELECT is(json::mts::jsonb::mts, json::mts, 'jsonb comes back: ' || json) FROM samples;
SELECT is(
    E' {"values" : [1, 2.0],\r\n "channels": null, "time": ["2027-01-01 01:00+01", "2027-01-01T00:01Z"]}'::mts::text,
    '{"time":["2027-01-01T00:00:00Z","2027-01-01T00:01:00Z"],"values":[[1,2]]}', 'other spellings');

SELECT throws_ok(format('SELECT %L::mts', json), code, NULL, 'refuses ' || left(json, 60))
FROM (VALUES
    ('', '22P02'), ('5', '22P02'), ('[1,2', '22P02'), ('{1,x}', '22P02'), ('{{1,2},{3}}', '22P02'),
    ('[1,"2"]', '22P02'), ('[1,[2]]', '22P02'), ('[[1],2]', '22P02'), ('[[1,2],[3]]', '22P02'),
    ('[[],[[]]]', '22P02'), ('[[[1]],[]]', '22P02'), ('[1e999]', '22003'), ('[[[[[[1]]]]]]', '54000'),
    (repeat('[', 100000), '54000'),
    ('[1 2]', '22P02'), ('[1,]', '22P02'), ('[,1]', '22P02'), ('[1,,2]', '22P02'), ('[1:2]', '22P02'),
    ('[1]]', '22P02'), ('[1],', '22P02'), ('[1],[2]', '22P02'), ('[1}', '22P02'), ('[[1][2]]', '22P02'),
    ('[1.]', '22P02'), ('[true]', '22P02'), ('{"values",[1]}', '22P02'), ('{"values"}', '22P02'),
    ('{"values":[1],}', '22P02'), ('{"values":[1]:"time":[1]}', '22P02'), ('{"values":[1]', '22P02'),
    ('{"value":[1]}', '22P02'), ('{"values":[1],"values":[2]}', '22P02'),
    ('{"channels":["\u0000"],"values":[1]}', '22P02'),
    ('{"channels":["x"],"values":[[1],[2]]}', '22023'),
    ('{"channels":["x","x"],"values":[[1],[2]]}', '22023'),
    ('{"time":[1],"values":[1,2]}', '22P02'), ('{"time":[2,2],"values":[1,2]}', '22P02'),
    ('{"time":["+0x10"],"values":[1]}', '22P02'),
    ('{"time":["now"],"values":[1]}', '22P02'), ('{"time":["01/02/2027"],"values":[1]}', '22P02'),
    ('{"time":["2027-01-01 00:00 EST"],"values":[1]}', '22P02'),
    ('{"time":["2027-01-01","2027-01-02T00:00Z"],"values":[1,2]}', '22P02')
) bad (json, code);

SELECT throws_ok(format('SELECT %L::jsonb::mts', json), code, NULL, 'refuses the jsonb ' || json)
FROM (VALUES
    ('5', '22P02'), ('null', '22P02'), ('"[1]"', '22P02'), ('{}', '22P02'), ('[true]', '22P02'),
    ('[{}]', '22P02'), ('[[1],2]', '22P02'), ('{"values":1}', '22P02'), ('[1e999]', '22003')
) bad (json, code);
SELECT is(json::mts::jsonb, json::jsonb, 'the cast agrees with the server''s parser: ' || json) FROM samples;
SELECT throws_ok($$SELECT array_fill(0, '{2000001}')::mts::jsonb$$, '54000');

-- Casts
SELECT is('{1,NULL,3}'::float8[]::mts::text, '[1,null,3]', 'a NULL element is a step');
SELECT is('{1,NaN}'::real[]::mts::text, '[1,null]', 'NaN is missing');
SELECT is('{{1,NULL},{3,4}}'::int[]::mts::float8[], '{{1,NULL},{3,4}}', 'arrays come back');
SELECT is('[[[1.5,null]],[[3,4]]]'::mts::real[], '{{{1.5,NULL}},{{3,4}}}', 'also with a shape');
SELECT is('{}'::numeric[]::mts::float8[], '{}', 'and empty');
SELECT throws_ok($$SELECT '{Infinity}'::float8[]::mts$$, '22003');
SELECT throws_ok($$SELECT '{-Infinity}'::numeric[]::mts$$, '22003');
SELECT throws_ok($$SELECT '[1e39]'::mts::real[]$$, '22003');
SELECT throws_ok($$SELECT '[1e-60]'::mts::real[]$$, '22003');
SELECT ok('{1}'::float8[] = '{1}'::float8[] AND '{1}'::real[] < '{2}'::real[], 'bystanders resolve');

SELECT setseed(0.1);
SELECT is(numbers::mts::float8[], numbers::float8[], 'numeric is rounded as its own cast rounds it')
FROM (
    SELECT array_agg(round(((random() - 0.5) * 10 ^ (i % 31 - 10))::numeric / 3, i % 23 - 4)) AS numbers
    FROM generate_series(1, 20000) i
) n;

-- Binary
CREATE TABLE sent AS SELECT json::mts AS series, 'LU S'::sce AS events FROM samples;
CREATE TABLE received (LIKE sent);
SELECT current_setting('data_directory') || '/series.copy' AS file \gset
COPY sent TO :'file' (FORMAT binary);
COPY received FROM :'file' (FORMAT binary);
SELECT bag_eq('SELECT series::text, events FROM received', 'SELECT series::text, events FROM sent');
COPY (SELECT substr(mts_send('[1,2]'), 1, 29), 'U'::text) TO :'file' (FORMAT binary);
SELECT throws_ok(format('COPY received FROM %L (FORMAT binary)', :'file'), '22P03', NULL, 'cut short');

-- Equality, ordering and hashing
CREATE TABLE mixed (series mts);
INSERT INTO mixed SELECT json::mts FROM samples, generate_series(1, 2);
INSERT INTO mixed VALUES ('[0,null]'), ('[-0,null]'), ('{0,-NaN}'::float8[]);
ANALYZE mixed;
CREATE INDEX ON mixed (series);
CREATE INDEX ON mixed USING hash (series);
SET enable_sort = off;
SELECT is(count(*), 14::bigint, 'hashing finds equals') FROM (SELECT DISTINCT series FROM mixed) d;
RESET enable_sort;
SELECT is(count(DISTINCT series), 14::bigint, 'so does sorting') FROM mixed;
SELECT ok(bool_and(mts_cmp(a.series, b.series) = -mts_cmp(b.series, a.series)), 'the order is antisymmetric')
FROM mixed a, mixed b;
SELECT ok(s = s::text::mts AND mts_hash(s) = mts_hash(s::text::mts), 'a step and a list of it are equal')
FROM mts_slice(mts_set_time('[1,2,3,4,5,6,7,8]', 0, 0.1), 4, 8) s;
SELECT isnt('[1]'::mts, mts_rename('[1]', '{x}'), 'names count');

-- Storage
SELECT is(pg_column_size(mts_set_time(array_fill(0.1::real, '{1000}')::mts, now(), '1 s')), 64 + 4000, 'floats and a step');
SELECT is(pg_column_size((array_fill(0::float8, '{4999}') || last)::mts), 32 + 5000 * bytes, 'the size with ' || last)
FROM (VALUES
    (255::float8, 1), (0.255, 1), (1e-9, 1), (256, 2), (-1, 2), (32767, 2), (-327.67, 2), ('NaN', 2), (-32768, 4),
    (32768, 4), (0.1::real, 4), ('-0', 4), (1013.2541, 4), (2 ^ 40, 4), (2147483649, 8), (1e-10, 8), (1e39, 8),
    (1 + 1e-12, 8), (0.1::float8 + 0.2, 8)
) sizes (last, bytes);

-- Parts of long stored series, of each type of value, against the same parts of arrays
CREATE TABLE long_series AS
SELECT scale, numbers, jsonb_build_object('time', times, 'values', numbers)::mts AS series
FROM (VALUES (1::float8), (-100), (0.25), (0.0625), (2 ^ 20), (pi())) scales (scale),
    LATERAL (SELECT array_agg(channel) AS numbers FROM (
        SELECT array_agg(i * c % 251 * scale + 0 ORDER BY i) AS channel
        FROM generate_series(1, 3) c, generate_series(1, 20000) i GROUP BY c ORDER BY c) channels) n,
    (SELECT jsonb_agg(timestamp '2027-01-01' + (2 * i + (i % 7 = 0)::int) * interval '1 s') AS times
     FROM generate_series(1, 20000) i) t;
SELECT ok(mts_slice(series, 3, 9)::float8[] = numbers[:][3:9]
    AND mts_slice(series, 2, 19999)::float8[] = numbers[:][2:19999]
    AND mts_select(series, '{3,1}')::float8[] = numbers[3:3] || numbers[1:1]
    AND mts_tail(series, '10 s')::float8[] = numbers[:][19996:]
    AND mts_tail(mts_slice(series, 6, 8), '2 s')::float8[] = numbers[:][7:8]
    AND mts_tail(mts_select(series, 2), '10 s') = mts_select(mts_slice(series, 19996, 20000), 2),
    'parts of a series of multiples of ' || scale)
FROM long_series;

-- Events
SELECT is(mts_sce(series::mts)::text, events, 'events of ' || series) FROM (VALUES
    ('[1,2,2,1]', 'U S D'), ('[5]', ''), ('[7,7,7]', 'S S'), ('[1,null,3,null]', 'U U S'),
    ('[0,10,10.1,0]', 'U S D'), ('[0,1e-8,1.01e-8,0]', 'U S D'),
    ('[1000000000,1000000010,1000000010.1,1000000000]', 'U S D'),
    ('[1.7e308,-1.7e308,1.7e308,1.7e308]', 'D U S'),
    ('[[0,1,2,1,0,0,0,1,0,0],[0,0,1,2,2,1,2,1,0,0]]', 'R RU LU L D U RD LD S'),
    ('[[0,1,1],[0,0,1],[1,0,0]]', '+0- 0+0')
) cases (series, events);
SELECT ok(mts_sce(array_agg(i)::mts) ~ '^U( U)*$', 'a long ramp rises') FROM generate_series(1, 1000) i;
SELECT is(mts_sce('[0,1,4,10]', 0.2)::text, 'S U U', 'delta is a share of the range');
SELECT throws_ok($$SELECT mts_sce('[null,null]')$$, '22000', 'channel 1 has no values');
SELECT throws_ok($$SELECT mts_sce('[null]')$$, '22000');
SELECT throws_ok($$SELECT mts_sce('[]')$$, '22000');
SELECT throws_ok($$SELECT mts_sce('[1,2]', -1)$$, '22023');
SELECT is(E' lu\tS  r '::sce::text, 'LU S R', 'typed events are tidied');
SELECT throws_ok(format('SELECT %L::sce', bad), '22P02', NULL, 'refuses ' || bad)
FROM unnest('{UDS,UL,U +0-,+0- +0-0,+-,é}'::text[]) bad;

SELECT * FROM finish();
