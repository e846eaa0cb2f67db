-- mts_agg, mts_agg_binned and mts_pivot.
SELECT plan(73);

CREATE DOMAIN celsius AS real;
CREATE TABLE few (t int, x float8, name text);
INSERT INTO few VALUES (3, 30, 'b'), (1, 10, 'a'), (2, NULL, 'B'), (NULL, 99, 'c'), (1, 10, 'a');

SELECT is(mts_agg(t, x)::text, '{"time":[1,2,3],"values":[[10,null,30]]}', 'orders, and counts repeats once') FROM few;
SELECT is(mts_agg(t, 'x', x, 'y', t), '{"channels":["x","y"],"time":[1,2,3],"values":[[10,null,30],[1,2,3]]}', 'names') FROM few;
SELECT is(mts_agg(t, ARRAY[x, t]), mts_agg(t, x, t), 'an array') FROM few;
SELECT is(mts_shape(mts_agg(t, ARRAY[[x, t, t], [t, x, x]])), '{2,3,3}', 'an array with a shape') FROM few;
SELECT is(mts_agg(date '2027-01-01', 1::int2, 2::int8, 0.1, true, 0.5::celsius)::text,
    '{"time":["2027-01-01T00:00:00"],"values":[[1],[2],[0.1],[1],[0.5]]}', 'types');
SELECT is(mts_agg(1, a, b)::float8[], '{{1},{2}}', 'rows at one time fill each other in')
FROM (VALUES (1, NULL), (NULL, 2)) v (a, b);
SELECT is(mts_agg(t, x), NULL, 'no rows with a time') FROM few WHERE t IS NULL;
SELECT results_eq('SELECT mts_channels(mts_agg(t, name, x)) FROM few WHERE t > 1 GROUP BY name ORDER BY 1',
    $$VALUES ('{B}'::text[]), ('{b}')$$, 'names may differ between groups');
SELECT results_eq(
    $$SELECT (mts_agg(t, 'x', t) OVER (ORDER BY t DESC ROWS 1 PRECEDING))::float8[] FROM generate_series(1, 3) t$$,
    $$VALUES ('{3}'::float8[]), ('{2,3}'), ('{1,2}')$$, 'a moving frame');
SELECT results_eq(
    'SELECT (mts_pivot(t, t % 2, t) OVER (ORDER BY t))::float8[] FROM generate_series(1, 3) t',
    $$VALUES ('{1}'::float8[]), ('{{NULL,2},{1,NULL}}'), ('{{NULL,2,NULL},{1,NULL,3}}')$$, 'a growing frame');

SELECT throws_ok($$SELECT mts_agg(timestamp '2027-01-01 08:00', 'x', x) FROM few WHERE t > 0$$, '22000',
    'channel x has two values at 2027-01-01 08:00:00: 10 and 30');
SELECT throws_ok(format('SELECT %s FROM few', call), code, NULL, 'refuses ' || call) FROM (VALUES
    ('mts_agg(t, name, x)', '22000'), ('mts_agg(t, array_fill(x, ARRAY[coalesce(t, 1)]))', '22000'),
    ('mts_agg(t, ''{}''::int[])', '22000'), ('mts_agg(t, ''x'', x, ''x'', x)', '22023'),
    ('mts_agg(t, NULL::text, x)', '22023'), ('mts_agg(t, ''x'', x, t)', '42804'),
    ('mts_agg(t, x, ''y'', x)', '42804'), ('mts_agg(t, name)', '42804'), ('mts_agg(name, x)', '42804'),
    ('mts_agg(t, ARRAY[x], ARRAY[x])', '42804'), ('mts_agg(t, ARRAY[name])', '42804'),
    ('mts_agg(t, ''Infinity''::float8)', '22003'), ('mts_agg(''NaN''::float8, x)', '22003'),
    ('mts_agg(''infinity''::timestamp, x)', '22008'),
    ('mts_agg(1798761600000000000 + t, x)', '22003'), ('mts_agg(1798761600000000000.0 + t, x)', '22003'),
    ('mts_agg_binned(t, t, x)', '22023'), ('mts_agg_binned(0, t, x)', '22023'),
    ('mts_agg_binned(NULL, t, x)', '22023'), ('mts_agg_binned(''1 s'', t, x)', '22023'),
    ('mts_agg_binned(5, now(), x)', '22023'), ('mts_agg_binned(''1 month'', now(), x)', '22023'),
    ('mts_agg_binned(1e-300, t, x)', '22003'), ('mts_pivot(t, x, name)', '42804'),
    ('mts_pivot(1, ''a'', x)', '22000')
) bad (call, code);

SELECT is(mts_pivot(t, name, x)::text,
    '{"channels":["B","a","b"],"time":[1,2,3],"values":[[null,null,null],[10,null,null],[null,null,30]]}',
    'a pivot is in byte order') FROM few;
SELECT is(mts_channels(mts_pivot(1, true, 1)) || mts_channels(mts_pivot(1, 'a'::char(3), 1)), '{true,a}', 'sensor::text');
SELECT is(mts_shape(mts_pivot(i % 2, i / 2, i)), '{50000,2}', 'many sensors') FROM generate_series(0, 99999) i;
SELECT throws_ok('SELECT mts_pivot(i, i, i) FROM generate_series(1, 10001) i', '54000');

SELECT is(mts_agg_binned(10, t, x)::text, '{"time":[-10,0,30],"values":[[1,3,5]]}', 'bins')
FROM (VALUES (-1, 1), (0, 2), (0, 2), (0, 4), (9, NULL), (31, 5)) v (t, x);
SELECT is(mts_agg_binned(0.1, i / 10.0, i)::float8[], array_agg(i::float8), 'a decimal starts its own bin')
FROM generate_series(-500, 500) i;
SELECT is(mts_agg_binned(100, i, 0.1, 1.7e308)::float8[], '{{0.1},{1.7e308}}', 'means stay flat and finite')
FROM generate_series(1, 99) i;
SELECT is(lower(mts_range(mts_agg_binned('7 days', t, 1))), date_bin('7 days', min(t), 'epoch'), 'bins start from 1970')
FROM (VALUES (timestamptz '1969-05-05 10:00+02')) v (t);

-- Against plain SQL, and under every plan.  Odd times lie in one partition and even in another.
CREATE TABLE readings (part int, device int, ts timestamptz, x float8, y numeric) PARTITION BY LIST (part);
CREATE TABLE even PARTITION OF readings FOR VALUES IN (0);
CREATE TABLE odd PARTITION OF readings FOR VALUES IN (1);
CREATE TABLE vacant PARTITION OF readings FOR VALUES IN (2);
SELECT setseed(0.2);
INSERT INTO readings
SELECT i % 2, device, timestamptz '2027-01-01' + i * interval '1 s', random(), round(random()::numeric, 3)
FROM generate_series(1, 40) device, generate_series(1, 500) i ORDER BY random();
ANALYZE readings;
CREATE VIEW built AS
SELECT device, mts_agg(ts, 'x', x, 'y', y) AS wide, mts_agg(ts, ARRAY[x]) FILTER (WHERE device > 1) AS filtered,
    mts_agg_binned('7 s', ts, x) AS binned, mts_pivot(ts, round(y, 1), x, '1 min') AS pivoted
FROM readings GROUP BY device;

SET max_parallel_workers_per_gather = 0;
CREATE TABLE serial AS TABLE built;
SELECT bag_eq('SELECT device, wide::float8[] FROM serial',
    'SELECT device, ARRAY[array_agg(x ORDER BY ts), array_agg(y::float8 ORDER BY ts)] FROM readings GROUP BY device');
SELECT bag_eq('SELECT device, time, round(value::numeric, 10) FROM serial, mts_unnest(binned)',
    $$SELECT device, date_bin('7 s', ts, 'epoch'), round(avg(x)::numeric, 10) FROM readings GROUP BY 1, 2$$);
SELECT bag_eq('SELECT device, time, channel, round(value::numeric, 10) FROM serial, mts_unnest(pivoted) WHERE value > 0',
    $$SELECT device, date_trunc('minute', ts), round(y, 1)::text AS sensor, round(avg(x)::numeric, 10) FROM readings GROUP BY 1, 2, 3$$);
SELECT is(array_agg(device), '{1}', 'a FILTER empties one group') FROM serial WHERE filtered IS NULL;

CREATE FUNCTION plan_of(query text) RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT json) ' || query INTO plan;
    RETURN plan -> 0 -> 'Plan';
END $$;

SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0.02;
SET min_parallel_table_scan_size = 0;
SET enable_partitionwise_aggregate = on;
SELECT alike(plan_of('TABLE built')::text, '%"Partial Mode": "Partial"%', 'the plan is parallel');
CREATE TABLE parallel AS TABLE built;
SELECT bag_eq('TABLE parallel', 'TABLE serial', 'and gives the serial result');
CREATE TABLE nothing AS SELECT mts_agg(ts, x) AS wide, mts_pivot(ts, device, x) AS narrow FROM readings WHERE x > 1;
SELECT ok(wide IS NULL AND narrow IS NULL, 'or NULL without rows') FROM nothing;
SELECT throws_ok('CREATE TABLE renamed AS SELECT mts_agg(ts, part::text, x) FROM readings WHERE device = 1', '22000');
RESET ALL;

-- Memory, for groups of 32 bytes a row.  The executor's own entry for a group is counted too.
SET max_parallel_workers_per_gather = 0;
SET enable_sort = off;
SET work_mem = '64MB';
SELECT cmp_ok((plan_of(format(
        'SELECT mts_agg(i, 0.5::float8, i, i) FROM generate_series(1, 200000) i GROUP BY i %% %s', groups
    )) ->> 'Peak Memory Usage')::int, '<=', (2 * 200000 * 32 + 64 * groups) / 1024,
    format('%s groups hold under twice their rows', groups))
FROM unnest('{2,200,2000}'::int[]) groups;

-- With little memory, groups move their rows to a file.
CREATE TABLE many AS
SELECT i % 30 AS interleaved, i / 2000 AS consecutive, i, random() AS x FROM generate_series(0, 59999) i;
ANALYZE many;
CREATE VIEW grouped AS
SELECT interleaved, consecutive, mts_agg(i, x, -x) AS wide, mts_pivot(i, i % 7, x, 10) AS narrow
FROM many GROUP BY GROUPING SETS (interleaved, consecutive, ());
CREATE TABLE roomy AS TABLE grouped;
SET work_mem = '128kB';
SELECT bag_eq('TABLE grouped', 'TABLE roomy', 'and give the same series');
SELECT ok((plan ->> 'Peak Memory Usage')::int <= 320 AND (plan ->> 'HashAgg Batches')::int = 1,
    key || ' groups hold little of their 1,400 kB, in one pass')
FROM unnest('{interleaved,consecutive}'::text[]) key,
    plan_of('SELECT mts_agg(i, x, -x) FROM many GROUP BY ' || key) plan;
SELECT is(sum(mts_length(s)), 3 * 60000.0, 'also when they are scanned again')
FROM generate_series(1, 3) n, LATERAL (SELECT mts_agg(i, x + n) AS s FROM many GROUP BY interleaved) q;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
CREATE TABLE cramped AS SELECT mts_agg(i, x, -x), mts_pivot(i, i % 7, x, 10) FROM many GROUP BY interleaved;
SELECT bag_eq('TABLE cramped', 'SELECT wide, narrow FROM roomy WHERE interleaved >= 0', 'or in parallel');

SELECT is(mts_agg(i, 'x', i, 'y', NULL),
    '{"channels":["x","y"],"time":[1,2],"values":[[1,2],[null,null]]}', 'a bare NULL is a value')
FROM generate_series(1, 2) i;

-- A lone group moves to the file as well, and is then sorted, merged and packed where it is read.
RESET ALL;
SET work_mem = '64kB';
SELECT is(mts_agg(i, 'x', i * scale, 'y', -i * scale),
    mts_set_time(mts_rename((SELECT ARRAY[array_agg(i * scale), array_agg(-i * scale)] FROM generate_series(1, 9000) i)::mts, '{x,y}'), 1, 1),
    'shuffled and repeated rows in a file, times ' || scale)
FROM (SELECT n * 7919 % 9000 + 1 AS i FROM generate_series(1, 12000) n) r, unnest('{1,0.001,3.141592653589793}'::float8[]) scale
GROUP BY scale;
RESET ALL;

SELECT is(mts_agg_binned(0.1, (i / 10.0)::real, i), mts_agg_binned(0.1, i / 10.0, i), 'a real starts its own bin')
FROM generate_series(-999, 999) i;
SELECT is(mts_pivot(i / 10.0, 'x', i, 0.1::real), mts_pivot(i / 10.0, 'x', i, 0.1), 'a real step is its decimal')
FROM generate_series(-999, 999) i;

CREATE TABLE jittered AS
SELECT i, timestamptz '2027-02-01' + i * interval '1 s' AS tick, (random() - 0.5) * interval '10 ms' AS jitter, sensor
FROM generate_series(1, 200) i, generate_series(1, 5) sensor;
SELECT is(mts_agg_binned('1 s', tick + jitter, i), mts_agg(tick, i), 'a reading that is a little early keeps its bin')
FROM jittered WHERE sensor = 1;
SELECT is(mts_pivot(tick + jitter, sensor, i, '1 s'), mts_pivot(tick, sensor, i), 'also among other sensors') FROM jittered;
SELECT is(mts_agg_binned(10, 10 * i + 9, i), mts_agg(10 * i, i), 'readings that are all late in their bins stay there')
FROM generate_series(1, 200) i;
SELECT is(mts_agg_binned(100, 100 * i + at, at)::float8[], array_fill(50::float8, '{200}'), 'as do readings at both ends of each bin')
FROM generate_series(1, 200) i, unnest('{1,99}'::int[]) at;

CREATE FUNCTION hint_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    EXECUTE query;
    RETURN NULL;
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN hint;
END $$;
SELECT alike(hint_of($$SELECT mts_agg((timestamptz '2026-10-25 00:00Z' + i * interval '1 h') AT TIME ZONE 'Europe/Berlin', i)
    FROM generate_series(0, 1) i$$), '%daylight saving%', 'a repeated hour is named');
SELECT alike(hint_of('SELECT mts_pivot(i, i % 200, i) FROM generate_series(1, 60000) i'), '%Give a step%',
    'sensors that share no time are refused');
SELECT is(mts_shape(mts_pivot(i, i % 200, i, 200)), '{200,300}', 'and a step brings them together')
FROM generate_series(0, 59999) i;

SELECT * FROM finish();
