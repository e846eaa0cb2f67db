-- Distances, matches and joins: worked examples, axes, channels, caching, errors and cancels.
SET client_min_messages = warning;
SELECT plan(184);

CREATE FUNCTION rounded(distances float8[]) RETURNS numeric[] LANGUAGE sql
RETURN ARRAY(SELECT round(d::numeric, 6) FROM unnest(distances) d);

CREATE TABLE examples (kind text, query mts, series mts, profile numeric[]);
INSERT INTO examples VALUES
    ('flat query', '[7,7,7,7]', '[2,2,2,2,2,9]', '{0,0,2}'),
    ('flat window', '[1,3,2,5]', '[4,4,4,4,1,3,2,5]', '{2,3.876400,2.828427,3.666427,0}'),
    ('spike', '[0.1,0.1,0.1]', '[1e8,0.1,0.1,0.1,0.1]', '{1.732051,0,0}'),
    ('huge', '[1,-1,1]', '[1e200,-1e200,1e200,-1e200]', '{0,3.464102}'),
    ('missing', '[1,2,3]', '[1,2,3,null,5,6,7]', '{0,NULL,NULL,NULL,0}'),
    ('gap', '[1,2,3]', (SELECT mts_agg(t, t) FROM unnest('{1,2,3,50,51,52}'::int[]) t),
     '{0,NULL,NULL,0}'),
    ('all missing', '[1,2,3]', '[null,null,null,null]', '{NULL,NULL}');
INSERT INTO examples
SELECT format('times %s plus %s', gain, level), v[3:6]::mts, v::mts,
       '{2.975775,2.230759,0,3.791540,2.509149}'
FROM (VALUES (1::float8, 0::float8), (1e-9, 0), (1, 1e9), (1e39, 0)) c (gain, level),
     LATERAL (SELECT ARRAY(SELECT x * gain + level FROM unnest('{4,0,1,3,2,5,0,2}'::int[]) x)) a (v);

SELECT at_each_level(44, $$
    SELECT unnest(ARRAY[
        is(rounded(mts_distance_profile(query, series)), profile, name || 'profile'),
        is(rounded(ARRAY(SELECT distance FROM mts_matrix_profile(series, mts_length(query), query))),
           profile, name || 'join'),
        is(query <-> series, best, name || 'operator'),
        is((SELECT distance FROM mts_matches(query, series, 1)), best, name || 'match')])
    FROM examples, format('%s: ', kind) name,
         LATERAL (SELECT min(d)::float8 FROM unnest(profile) d) b (best)$$);

-- The roundings of a long sum of equal values do not cancel.
CREATE TABLE plateaus AS
SELECT array_agg(i / 17000 % 3 * 0.7::float8 + 0.1)::mts AS series FROM generate_series(1, 90000) i;
SELECT at_each_level(4, $$
    SELECT is((mts_distance_profile(mts_slice(series, 801, 800 + n), series, znorm))[801], 0::float8,
              format('%s steps of plateaus match themselves, znorm %s', n, znorm))
    FROM plateaus, unnest('{20000,60000}'::int[]) n, unnest('{t,f}'::bool[]) znorm$$);

SELECT is(mts_distance('[1,2,3]', '[9,1,2,5,9]', znorm => false), 2::float8, 'a raw distance');
SELECT is('[9,1,2,5,9]'::mts <-> '[1,2,4]', '[1,2,4]' <-> '[9,1,2,5,9]'::mts, 'either order');
SELECT is('[1,null,3]'::mts <-> '[1,2,3,4]', NULL, 'an incomplete shape is at no distance');
SELECT is(mts_distance_profile('[1,2,3]', '[1,2,3,null,5,6,7]'), '{0,NULL,NULL,NULL,0}',
          'the array equals its text form');
SELECT is(point '(0,0)' <-> '(3,4)', 5::float8, 'the operator still resolves for points');

SELECT is(mts_distance('{"channels":["x","y"],"values":[[1,2,3],[5,5,9]]}', b, false), d, name)
FROM (VALUES ('{"channels":["y","x"],"values":[[0,5,5,9],[0,1,2,3]]}'::mts, 0::float8, 'by name'),
             ('[[0,1,2,6],[0,5,5,5]]', 5, 'by position, with squares adding up')) v (b, d, name);
SELECT is(distance, 0::float8, 'a join matches channels by name')
FROM mts_matrix_profile('{"channels":["x","y"],"values":[[1,2,3],[5,5,9]]}', 3,
                        '{"channels":["y","x"],"values":[[0,5,5,9],[0,1,2,3]]}');

SELECT results_eq($$SELECT rank, first, last FROM mts_matches('[1,5,1]', '[1,5,1,5,1,0,2,0]', 9)$$,
                  $$VALUES (1, 1::bigint, 3::bigint), (2, 6, 8)$$, 'matches do not overlap');
SELECT is_empty($$SELECT * FROM mts_matches('[1,5,1]', '[1,5,1]', k => 0)$$, 'no matches asked for');
SELECT is(ARRAY(SELECT neighbor FROM mts_matrix_profile('[4,4,4,4,4,4,4]', 3)), '{3,4,1,2,3}',
          'among equals the closest neighbour outside the zone wins, then the earlier');
SELECT is(ARRAY(SELECT neighbor FROM mts_matrix_profile('[1,2,4,3]', 3)), '{NULL,NULL}',
          'too short for a neighbour');
SELECT is_empty($$SELECT * FROM mts_matrix_profile(NULL, 3)$$, 'no series, no rows');

SELECT setseed(0.5);
CREATE TABLE log AS
SELECT mts_agg(timestamptz '2027-01-01' + i * interval '1 min',
               CASE WHEN i % 1000 BETWEEN 100 AND 129 AND i < 2000 THEN sin(i % 1000)
                    WHEN i BETWEEN 2500 AND 2529 THEN 9 + random() ELSE random() END) AS series
FROM generate_series(1, 6000) i;
SELECT results_eq(
    $$SELECT first, neighbor, neighbor_time - start_time, distance FROM log, mts_motifs(series, 30, 1)$$,
    $$VALUES (100::bigint, 1100::bigint, interval '1000 min', 0::float8)$$, 'the planted motif');
SELECT ok(first NOT BETWEEN 1071 AND 1129, 'a pair is reported once')
FROM log, mts_motifs(series, 30) WHERE rank = 2;
SELECT ok(abs(first - 2500) < 30, 'the planted discord') FROM log, mts_discords(series, 30, 1);
SELECT results_eq(format('SELECT d.* FROM log, mts_discords(series, %s) d', length),
                  'SELECT d.* FROM log, mts_discords(series, 30) d', 'a length of ' || length)
FROM unnest(ARRAY[$$'30 min'$$, $$interval '30 min'$$, $$'30'$$, '30::bigint']) length;

SET mtsmine.threads = 1;
CREATE TABLE alone AS SELECT p.* FROM log, mts_matrix_profile(series, 20) p;
SET mtsmine.threads = 4;
SELECT results_eq('SELECT p.* FROM log, mts_matrix_profile(series, 20) p', 'TABLE alone',
                  'threads change nothing');

CREATE FUNCTION distances_in_a_loop() RETURNS float8[] LANGUAGE plpgsql AS $$
DECLARE
    query mts;
    result float8[];
BEGIN
    FOR i IN 1..3 LOOP
        query := ARRAY[1, 2, 2 + i];
        result := result || mts_distance(query, '[1,2,3,0]', false);
    END LOOP;
    RETURN result;
END
$$;
SELECT is(distances_in_a_loop(), '{0,1,2}', 'a changed variable is prepared again');
SELECT is(array_agg(mts_distance('[2,4,6]', '[1,2,3]', z) > 0), '{f,t,f}', 'so is a changed znorm')
FROM unnest('{t,f,t}'::bool[]) z;
SELECT is(array_agg(mts_slice(series, 1, n) <-> mts_slice(series, 3, 202)), '{0,0,0,0,0}',
          'one query serves series of any length')
FROM log, unnest('{202,400,6000,210,900}'::int[]) n;

SELECT throws_ok('SELECT * FROM ' || call, state, message, call) FROM (VALUES
    ($$mts_distance_profile('[1,2,3,4]', '[1,2,3]')$$, '22023',
     'the query is 4 steps, but the series has only 3'),
    ($$mts_matches('[null,null]', '[1,2,3]')$$, '22023', 'the query must be at least 3 steps, not 2'),
    ($$mts_distance('[1,2,3]', '[]')$$, '22023', 'the shorter series must be at least 3 steps, not 0'),
    ($$mts_matches('[1,null,3]', '[1,2,3]')$$, '22000',
     'the query has a missing value at step 2 of channel 1'),
    ($$mts_matches((SELECT series FROM examples WHERE kind = 'gap'), '[1,2,3,4,5,6]')$$, '22000',
     'the query has a gap before step 4'),
    ($$mts_matches('[1,2,3]', '[1,2,3]', -1)$$, '22023', 'k cannot be negative, but is -1'),
    ($$mts_motifs('[1,2,3,4]', 2)$$, '22023', 'length must be at least 3 steps, not 2'),
    ($$mts_discords('[1,2,3,4]', 5)$$, '22023', 'length is 5 steps, but the series has only 4'),
    ($$mts_matrix_profile('[1,2,3,4]', 4, '[1,2,3]')$$, '22023',
     'length is 4 steps, but the second series has only 3'),
    ($$mts_distance('[1,2,3]', '[[1,2,3,4],[1,2,3,4]]')$$, '22000',
     'cannot compare series with different numbers of channels: 1 and 2'),
    ($$mts_distance(mts_rename('[1,2,3]', '{x}'), mts_rename('[1,2,3,4]', '{y}'))$$, '22000',
     'only one of the two series has a channel named "x"'),
    ($$mts_discords('[1e200,-1e200,1e200,-1e200]', 3)$$, '22003', NULL),
    ($$mts_distance('[1,2,3]', '[1e300,1e-300,2e-300,0]')$$, '22003', NULL),
    ($$mts_motifs(array_fill(0::real, '{2100000}')::mts, 10)$$, '54000', NULL)
) e (call, state, message);

CREATE TABLE long AS SELECT array_agg(random())::mts AS series FROM generate_series(1, 400000);
CREATE FUNCTION join_is_cancelled(length int) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM long, mts_discords(series, length);
    RETURN false;
EXCEPTION WHEN query_canceled THEN
    RETURN true;
END
$$;
SET statement_timeout = '200ms';
SELECT ok(join_is_cancelled(16), 'a join can be cancelled');
SELECT ok(join_is_cancelled(150000), 'also with a long window');
RESET statement_timeout;

SELECT * FROM finish();
