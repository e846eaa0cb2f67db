-- Tables of readings with large times, sensors or columns in the wrong place, and many models at once.
SET client_min_messages = warning;
SELECT plan(13);

-- This comes first, so that the connection's peak of memory is its own.  A window takes 32 kB.
CREATE VIEW slow AS
SELECT i, sin(i) + noise(1, i) / 9 AS x, CASE WHEN i % 7 = 0 THEN noise(2, i) END AS y FROM generate_series(0, 11999) i;
CREATE FUNCTION peak_kb() RETURNS integer RETURN substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::integer;
SELECT deployed FROM mts_train('slow', 'slow', 'detector', order_by => 'i', length => 2000, deploy => 'always') \gset
SELECT peak_kb() AS before \gset
SELECT count(*) AS n_windows FROM mts_apply('slow', 'SELECT * FROM slow WHERE i < 4000', stride => 1) \gset
SELECT CASE WHEN pg_read_file('/proc/self/maps') ~ 'valgrind' THEN skip('Valgrind holds on to freed memory')
            ELSE cmp_ok(peak_kb() - :before, '<', :n_windows * 32 / 4, 'windows with a slow channel are not all held at once') END;

CREATE TABLE log AS
SELECT device, i, worn + noise(device, i) / 4 AS x, worn AS label
FROM generate_series(1, 3) device, generate_series(0, 399) i, LATERAL (SELECT (i / 20 + device) % 2) w (worn);
CREATE FUNCTION train(name text, source text, length integer DEFAULT 10, channels text DEFAULT 'x')
RETURNS TABLE (metrics jsonb, reason text) LANGUAGE sql AS $$
    SELECT metrics, reason
    FROM mts_train(name, source, 'rocket', order_by => 't', group_by => 'device', length => length, stride => 10,
                   channels => channels, options => '{"features": 84}', deploy => 'always')
$$;
CREATE FUNCTION timed(t text) RETURNS text RETURN format('SELECT device, %s AS t, x, label FROM log', t);

CREATE TABLE clocks (name, t) AS VALUES
    ('seconds', '1700000000 + i / 100::float8'), ('decimals', '1700000000 + i / 1000.0'),
    ('microseconds', '1700000000000000 + i * 50'), ('nanoseconds', '1700000000000000000 + i * 1000000');
SELECT count(*) AS n_trained FROM clocks, train(name, timed(t)) \gset
SELECT bag_eq(format('SELECT key, first, last, problem FROM mts_apply(%L, %L)', name, timed(t)),
              'SELECT device::text, i + 1::bigint AS first, i + 10::bigint AS last, NULL::text FROM log WHERE i % 10 = 0',
              format('%s since 1970 give windows of ten readings each', name))
FROM clocks;
SELECT is(count(*), 30::bigint, 'rows long before since are not read, however large their times')
FROM mts_apply('nanoseconds', 'SELECT device, 1700000000000000000 + i * 1000000 AS t, x + 0 / i AS x FROM log',
               since => 1700000000299500000);
SELECT matches(outcome($$SELECT train('fine', timed('1700000000000000 + i'))$$),
               '^22003 the times of the query are too large for a step of 1\M', 'times that float8 can hardly tell apart are named as the cause');

SELECT matches(outcome($$SELECT train('leak', timed('i'), channels => 'x, label')$$),
               '^22023 the column "label" is both the label and a channel', 'the answer is not an input');
SELECT matches(outcome($$SELECT mts_train('leak', 'SELECT *, 1 AS s FROM log', order_by => 'i', group_by => 'device', length => 10,
                                          sensor => 's', value => 'x', target => 'x')$$),
               '^22023 the column "x" is both the target and a channel', 'nor in a narrow table');

CREATE VIEW narrow AS SELECT device, i, 'flow' AS sensor, x, label FROM log;
SELECT deployed FROM mts_train('narrow', 'narrow', 'rocket', order_by => 'i', group_by => 'device', length => 10,
                               sensor => 'sensor', value => 'x', options => '{"features": 84}', deploy => 'always') \gset
CREATE VIEW renamed AS SELECT device, i, 'Flow' AS sensor, x FROM log;
\setenv PGDATABASE :DBNAME
\set here `psql -Xc "SELECT mts_apply('narrow', 'renamed')" 2>&1`
\set in_parts `psql -Xc "SET mtsmine.pushdown = always; SELECT mts_apply('narrow', 'renamed')" 2>&1`
SELECT matches(said, 'NOTICE:  none of the 1200 rows has one of the model''s sensors', 'renamed sensors do not vanish in silence')
FROM unnest(ARRAY[:'here', :'in_parts']) said;

-- The source's query pushes every other model out of the cache.
CREATE TABLE fleet AS
SELECT mts_fit('rocket', wave(i % 2, i, 10, 1), i % 2, jsonb_build_object('features', 84, 'seed', seed)) AS model
FROM generate_series(1, 4) i, generate_series(1, 1030) seed GROUP BY seed;
SELECT count(*) AS n_trained FROM train('busy', timed('i') || ' WHERE i < 200', 20) \gset
SELECT matches(reason, 'than version 1', 'the live version stays loaded while its windows are read')
FROM train('busy', timed('i') || ' WHERE (SELECT count(mts_check(model, ''[1]'')) FROM fleet) > 0');

CREATE TYPE tag AS ENUM ('a');
CREATE FUNCTION tag_text(tag) RETURNS text RETURN (SELECT count(mts_check(model, '[1]'))::text FROM fleet);
CREATE CAST (tag AS text) WITH FUNCTION tag_text;
CREATE TABLE waves AS SELECT wave(i % 2, i) AS series FROM generate_series(1, 2) i;
SELECT mts_fit_features('rocket', series, '{"features": 84}') AS prior FROM waves \gset
SELECT is((SELECT mts_refit(:'prior'::bytea, series, 'a'::tag) FROM waves), (SELECT mts_refit(:'prior'::bytea, series) FROM waves),
          'and so does the model of a refit while a cast runs');
SELECT * FROM finish();
