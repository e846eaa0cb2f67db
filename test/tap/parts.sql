-- Reading a table key by key, as on a distributed engine, gives what reading it whole does.
BEGIN;
SELECT plan(33);
SET client_min_messages = warning;

-- Seventy keys are more than are surveyed. One is NULL, one has a rare label, and rows are lost.
CREATE TABLE wide AS
SELECT row_number() OVER (ORDER BY i, d) AS line, nullif(d, 70) AS pump, date '2027-01-01' + d AS built,
       CASE WHEN i <> 77 THEN timestamptz '2027-01-01Z' + i * interval '1 s' END AS ts, i,
       sin(i * CASE WHEN worn THEN 1.4 ELSE 0.5 END + d) AS x, cos(i * d)::real AS y,
       CASE WHEN d = 5 AND i < 60 THEN 'rare' WHEN d <> 6 THEN worn::text END AS state, d + i / 50.0 AS wear
FROM generate_series(1, 70) d, generate_series(0, 119) i, LATERAL (SELECT (i / 40 + d) % 2 = 1) w (worn)
WHERE d <> 9 OR i NOT BETWEEN 30 AND 50;
CREATE VIEW narrow AS
SELECT pump, ts, sensor, value, state FROM wide, LATERAL (VALUES ('y', y), ('x', x)) v (sensor, value)
WHERE pump < 12 AND (pump > 1 OR sensor = 'y' AND i < 5);

CREATE FUNCTION answer(query text, pushdown text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    PERFORM set_config('mtsmine.pushdown', pushdown, true);
    EXECUTE format('SELECT string_agg(q::text, chr(10) ORDER BY q::text) FROM (%s) q', query) INTO result;
    RETURN result;
END
$$;
CREATE FUNCTION same(query text) RETURNS text LANGUAGE sql AS $$
    SELECT is(answer(query, 'always'), coalesce(answer(query, 'off'), 'some rows'), regexp_replace(query, '\s+', ' ', 'g'))
$$;

-- Which skipped window is named depends on the order of the keys.
CREATE FUNCTION trained(name text, arguments text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    metrics jsonb;
BEGIN
    EXECUTE format($q$SELECT metrics FROM mts_train(%L, %s, deploy => 'always')$q$, name, arguments) INTO metrics;
    RETURN (metrics #- '{readings,skipped_because}') || jsonb_build_object('model', md5(mts_load(name)));
END
$$;
CREATE FUNCTION same_training(name text, arguments text) RETURNS text LANGUAGE sql
RETURN same(format('SELECT trained(%L, %L)', name, arguments));

CREATE VIEW labelled AS SELECT line, pump, ts, x, y, state FROM wide;
SELECT same_training('wide', $$'labelled', 'stlfda', order_by => 'ts', group_by => 'pump', label => 'state',
                               length => '20 s', stride => '20 s'$$);
SELECT same_training('narrow', $$'narrow', 'stlfda', order_by => 'ts', group_by => 'pump', label => 'state',
                                 sensor => 'sensor', value => 'value', length => '20 s', stride => '10 s'$$);
SELECT same_training('listed', $$'narrow', 'stlfda', order_by => 'ts', group_by => 'pump', label => 'state',
                                 sensor => 'sensor', value => 'value', channels => 'x', length => 20, stride => 20$$);
SELECT same_training('wear', $$'SELECT * FROM wide WHERE pump < 12', 'stem', order_by => 'i', group_by => 'pump, built',
                               target => 'wear', channels => 'x', length => 20, stride => 20$$);

SET mtsmine.fit_memory = '3MB';
SELECT same_training('sampled', $$'labelled', 'stlfda', order_by => 'ts', group_by => 'pump', label => 'state',
                                  length => '20 s'$$);
SELECT ok(bool_and((metrics #> '{readings,windows_used}')::int < (metrics #> '{readings,windows}')::int / 2),
          'that was a sample')
FROM mts_models WHERE name = 'sampled';
RESET mtsmine.fit_memory;

CREATE VIEW long AS
SELECT pump, timestamptz '2027-01-01Z' + i * interval '1 s' AS ts, sin(i * 0.5 + pump) + sin(i::float8 * i) / 9 AS x
FROM generate_series(1, 6) pump, generate_series(0, 999) i;
SELECT same_training('healthy', $$'long', 'detector', order_by => 'ts', group_by => 'pump', length => '20 s'$$);

SET DateStyle = German;
SELECT same(format('SELECT * FROM %s', call)) FROM unnest(ARRAY[
    $$mts_apply('wide', 'wide')$$,
    $$mts_apply('wide', 'wide', latest => true)$$,
    $$mts_apply('wide', 'wide', '2027-01-01 00:00:45Z', '2027-01-01 00:01:30Z', '7 s')$$,
    $$mts_episodes('wide', 'wide')$$,
    $$mts_apply('healthy', 'long', '2027-01-01 00:05Z', '2027-01-01 00:08Z')$$,
    $$mts_episodes('healthy', 'SELECT * FROM wide WHERE pump < 5')$$,
    $$mts_apply('narrow', 'narrow')$$,
    $$mts_apply('wear', 'wide', since => 70)$$]) call;

SET mtsmine.pushdown = always;
SELECT is_empty($$SELECT FROM mts_apply('wide', 'SELECT * FROM wide WHERE false')$$, 'no rows');
SELECT throws_like($$SELECT mts_train('m', 'SELECT * FROM wide WHERE false', order_by => 'ts', group_by => 'pump',
                                      label => 'state', length => 20)$$, '%has no reading with a time');
SELECT throws_like($$SELECT mts_train('m', 'narrow', order_by => 'ts', group_by => 'pump', label => 'state',
                                      sensor => 'sensor', value => 'value', channels => 'x, z', length => 20)$$,
                   '%has no row of the sensor "z"');

-- Repeated times are judged over the whole table.
SELECT same($$SELECT * FROM mts_apply('wide', 'SELECT greatest(pump, 2) AS pump, ts, x, y FROM wide')$$);
SET mtsmine.pushdown = always;
SELECT throws_like($$SELECT mts_apply('wide', 'SELECT pump / 2 AS pump, ts, x, y FROM wide')$$,
                   '% of the times in the query have several rows that differ, as has key %');
SELECT same($$SELECT * FROM mts_apply('wide', 'SELECT to_json(pump) AS pump, ts, x, y FROM wide')$$);

-- A request to score, made by hand, and then with each of its bytes changed but for the model's.
CREATE FUNCTION field(n integer) RETURNS bytea LANGUAGE sql
RETURN (SELECT string_agg(substr(int4send(n), i, 1), '' ORDER BY i DESC) FROM generate_series(1, 4) i);
CREATE FUNCTION field(bytes bytea) RETURNS bytea LANGUAGE sql RETURN field(length(bytes)) || bytes;
CREATE TABLE request AS
SELECT field(1) || field(4) || field(4)
       || (SELECT string_agg(field(word::bytea), '')
           FROM unnest('{ts,pump,x,y,UTC,ISO,postgres,1,hex}'::text[]) word)
       || field(field(0) || field(mts_load('wide')) || field(1) || '\x00000000d0127341'::bytea
                || field(0) || field(0) || field(1) || field(0) || field(0)) AS bytes;
CREATE TABLE one AS SELECT * FROM wide WHERE pump = 1;
CREATE FUNCTION is_handled(request bytea) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT mts_read_part(request, ROW(ts, pump, x, y)) FROM one) IS NOT NULL;
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE <> 'XX000';
END
$$;
SELECT lives_ok('SELECT mts_read_part(bytes, ROW(ts, pump, x, y)) FROM one, request', 'a sound request');
SELECT is_empty($$SELECT at, byte FROM request, generate_series(0, length(bytes) - 1) at, unnest('{0,1,2,127,255}'::int[]) byte
                  WHERE (at < 90 OR at >= length(bytes) - 32) AND NOT is_handled(set_byte(bytes, at, byte))$$,
                'damaged requests');

-- The same for the jobs of training: a census, the first rows, a list of windows, and their values.
CREATE FUNCTION words(VARIADIC words text[]) RETURNS bytea LANGUAGE sql
RETURN (SELECT string_agg(field(word::bytea), '') FROM unnest(words) word);
CREATE TABLE jobs AS
SELECT job, field(1) || field(job) || field(4) || words('ts', 'pump', 'x', 'y', 'UTC', 'ISO', 'postgres', '1', 'hex')
            || field(arguments) AS bytes, length(arguments) AS n_arguments
FROM (VALUES ('\x0000000080842e41'::bytea, '\x00000000d0127341'::bytea, '\xffffffffffffffff'::bytea)) v (second, length, highest),
     LATERAL (SELECT words('ts') || field(1) || words('pump') || field(0) || field(1) || words('x')
                     || field(1) || words('pump') || field(1) || words('y') || field(0),
                     words('ts') || field(1) || words('pump') || field(0) || field(1) || words('x') || field(0) || second
                     || field(1) || second || length || length || field(1) || words('pump') || field(1) || words('1') || field(1)
     ) a (columns, cutting),
     LATERAL (VALUES (0, columns), (1, columns || field(50) || highest), (2, cutting), (3, cutting || highest || field(1))
     ) j (job, arguments);
SELECT lives_ok(format('SELECT mts_read_part(%L, ROW(ts, pump, x, y)) FROM one', bytes), 'a sound request of job ' || job)
FROM jobs;
SELECT is_empty($$SELECT job, at, byte FROM jobs, generate_series(length(bytes) - n_arguments, length(bytes) - 1) at,
                                            unnest('{0,1,2,127,255}'::int[]) byte
                  WHERE NOT is_handled(set_byte(bytes, at, byte))$$, 'damaged requests of training');

-- Rows with one real end in four bytes of padding. The reply has 21 bytes before the first of 50 rows.
SELECT is(ARRAY(SELECT DISTINCT substr(reply, 21 + 32 * i + 29, 4) FROM generate_series(0, 49) i), '{"\\x00000000"}',
          'the rows that are sent show no other memory')
FROM (SELECT mts_read_part(bytes, ROW(ts, pump, x, y)) FROM one, jobs WHERE job = 1) r (reply);

-- The text of a key is a user's function, which here pushes every model out of the cache.
CREATE TYPE tag AS ENUM ('one');
CREATE FUNCTION tag_text(tag) RETURNS text LANGUAGE sql AS $$
    SELECT count(mts_describe(model))
    FROM (SELECT mts_fit('stem', series, label, jsonb_build_object('seed', seed))
          FROM generate_series(1, 1024) seed, (VALUES ('[1,2,3]'::mts, 1), ('[3,2,1]', 2)) r (series, label)
          GROUP BY seed) m (model);
    SELECT count(*)::text FROM pg_backend_memory_contexts WHERE name = 'mtsmine model';
$$;
CREATE CAST (tag AS text) WITH FUNCTION tag_text;
SET mtsmine.pushdown = always;
SELECT is(ARRAY(SELECT DISTINCT key FROM mts_apply('wide', $$SELECT 'one'::tag AS pump, ts, x, y FROM one$$)), '{1025}',
          'a part keeps its model beside a full cache');

SELECT throws_like($$SELECT mts_read_part('', ROW(1))$$, '%is not one that this version makes');
SELECT throws_like('SELECT mts_read_part(bytes, ROW(ts, pump)) FROM one, request', '%names 4 columns, but the rows have 2');
SELECT throws_like('SELECT mts_read_part(bytes, CASE WHEN i = 0 THEN ROW(1) ELSE ROW(ts, x) END) FROM one, request',
                   '%must have the same columns');

SELECT * FROM finish();
ROLLBACK;
