-- mts_segments on series whose changes are known, as people save them.
SET client_min_messages = warning;
SELECT plan(19);
SELECT setseed(0.3);

CREATE FUNCTION noise() RETURNS float8 LANGUAGE sql RETURN random() + random() + random() - 1.5;

-- A sine that is a sawtooth of the same mean and variance in every second 1000 steps.
CREATE FUNCTION wave(i int) RETURNS float8 LANGUAGE sql
RETURN CASE i / 1000 % 2 WHEN 0 THEN sin(2 * pi() * i / 40) ELSE (i % 40 - 19.5) / 16.3 END + noise() / 10;

-- The changes, to the nearest 100 steps.
CREATE FUNCTION changes(s mts, k bigint DEFAULT NULL) RETURNS int[] LANGUAGE sql
RETURN ARRAY(SELECT round(first, -2)::int FROM mts_segments(s, k) WHERE segment > 1);

CREATE TABLE log AS
SELECT i, to_timestamp(i) AS ts, wave(i) AS shape, noise() AS steady,
       noise() + CASE WHEN i >= 3000 THEN 9 WHEN i >= 1000 THEN 1 ELSE 0 END AS level
FROM generate_series(0, 3999) i;
CREATE TABLE waves AS SELECT mts_agg(ts, shape) AS s FROM log;

SELECT is(changes(s), '{1000,2000,3000}', 'changes of shape') FROM waves;
SELECT is(array_agg(state), '{1,2,1,2}', 'states recur') FROM waves, mts_segments(s);
SELECT is(count(*), 4::bigint, 'length may be an interval') FROM waves, mts_segments(s, length => '40 s');
SELECT is(changes(mts_agg(ts, level)), '{1000,3000}', 'changes of level') FROM log;
SELECT is(changes(mts_agg(ts, level), 2), '{3000}', 'a smaller k keeps the greater change') FROM log;
SELECT ok(cardinality(c) = 5 AND c @> '{1000,3000}', 'a greater k adds to the changes')
FROM (SELECT changes(mts_agg(ts, level), 6) AS c FROM log) t;
SELECT is(changes(mts_agg(ts, shape * 1e-200, steady * 1e300, 7)), '{1000,2000,3000}', 'units do not matter')
FROM log;
SELECT is(changes(mts_agg(ts, steady, CASE WHEN i NOT BETWEEN 500 AND 1500 THEN noise() END)), '{}',
          'a hole in one channel is no change') FROM log;
SELECT is(changes(mts_agg(ts, steady)), '{}', 'nor is a gap') FROM log WHERE i NOT BETWEEN 500 AND 1500;
SELECT is(changes(mts_agg(ts, steady + (i >= 1000)::int, (i / 1000.0) ^ 4)) @> '{1000}', true,
          'a channel that drifts hides no shift') FROM log;
SELECT is(array_agg(first), '{1,41,61}', 'no segment straddles a shift')
FROM mts_segments((SELECT mts_agg(i, (i BETWEEN 41 AND 60)::int * 9 + i % 2) FROM generate_series(1, 101) i));

CREATE TABLE uneven AS
SELECT mts_agg(ts, level) AS s, count(*) AS n, count(*) FILTER (WHERE i < 3000) AS before
FROM log WHERE random() < 0.8 AND i NOT BETWEEN 1500 AND 2000 OR i IN (2999, 3000);
SELECT results_eq('SELECT first, last, start_time FROM uneven, mts_segments(s) ORDER BY segment DESC LIMIT 1',
                  'SELECT before + 1, n, to_timestamp(3000) FROM uneven', 'places are the caller''s own');
SELECT is(sum(last - first + 1)::bigint, min(n), 'each step is in one segment') FROM uneven, mts_segments(s, 40);

SELECT results_eq($$SELECT first, last, score FROM mts_segments('[5,5,null]', 2)$$,
                  'VALUES (1::bigint, 3::bigint, NULL::float8)', 'what cannot be split is one segment');
SELECT is_empty('SELECT * FROM mts_segments(NULL)', 'NULL has no segments');
SELECT throws_ok('SELECT mts_segments(s, 0) FROM waves', '22023');
SELECT throws_ok('SELECT mts_segments(s, 1001) FROM waves', '54000');
SELECT throws_ok('SELECT mts_segments(s, length => 4001) FROM waves', '22023');
SELECT throws_ok('SELECT mts_segments(array_fill(0, ''{101,9}'')::mts)', '54000');

SELECT * FROM finish();
