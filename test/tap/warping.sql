-- mts_dtw, warped matches and mts_embed. The unit tests compare their numbers with brute force.
SET client_min_messages = warning;
SELECT plan(29);

SELECT is(mts_dtw('[0,1,1,2]', '[0,1,2,2]', 0.25, false), 0::float8, 'a step of warp absorbs a delay');
SELECT is(mts_dtw('[0,1,1,2]', '[0,1,2,2]', 0, false), 1::float8, 'without warp, the distance is Euclidean');
SELECT is(mts_dtw('[1,5]', '[1,1,5,5]', 0, false), 0::float8, 'and the shorter series is stretched');
SELECT cmp_ok(mts_dtw('[1e300,3e300,2e300]', '[1e-300,3e-300,2e-300]'), '<', 1e-14::float8, 'units do not matter');
SELECT is(mts_dtw('[7,7,7,7]', '[1,-1,1,-1]'), 2::float8, 'a flat series is at the root of the length');
SELECT is(mts_dtw(mts_rename('[[1,2,4],[3,1,2]]', '{a,b}'), mts_rename('[[3,1,2],[1,2,4]]', '{b,a}')), 0::float8,
          'channels are matched by name');
SELECT is(mts_embed('[1,1,3,3]', 2), ARRAY[-sqrt(2), sqrt(2)]::real[], 'an embedding has the scaled means of pieces');
SELECT is(mts_embed('[[1,3],[5,5]]', 5), '{-1,1,0,0,0}', 'and zeros where there are more pieces than steps');

SELECT ok(mts_dtw(s, '[1,2,3]') IS NULL AND mts_dtw('[1,2,3]', s) IS NULL AND mts_embed(s) IS NULL,
          format('a series with %s costs only its row', what))
FROM (VALUES ('a missing value', '[1,null,3]'::mts), ('no step', mts_slice('[1,2,3]', 5, 6)),
             ('a gap', (SELECT mts_agg(to_timestamp(i + i / 20 * 1000), sin(i)) FROM generate_series(0, 39) i))) v (what, s);

SELECT alike(outcome('SELECT ' || call), message, call)
FROM (VALUES ($$mts_dtw('[1,2]', '[1,2]', 10)$$, '22023 warp must be from 0 to 1, not 10'),
             ($$mts_dtw('[1,2]', '[1,2]', 'NaN')$$, '22023 warp must be from 0 to 1%'),
             ($$mts_matches('[1,2,3]', '[1,2,3]', warp => -0.1)$$, '22023 warp must be from 0 to 1, not -0.1'),
             ($$mts_matches('[1,null,3]', '[1,2,3]', warp => 0.1)$$, '22000 the query has a missing value%'),
             ($$mts_dtw('[1,2]', '[[1,2],[3,4]]')$$, '22000 %different numbers of channels%'),
             ($$mts_embed('[1,2]', -1)$$, '22023 dims must be from 2 to 16000, not -1'),
             ($$mts_embed('[[1,2],[3,4]]', 3)$$, '22023 %which makes 4, not 3')) v (call, message);

-- A rough curve that never repeats, and 128 steps of it from step 2001, run a tenth faster.
CREATE FUNCTION curve(t float8) RETURNS float8 LANGUAGE sql
RETURN (SELECT sum(sin(t * 0.01 * 1.31 ^ i + i * i) / 1.1 ^ i) FROM generate_series(0, 17) i);
CREATE TABLE log AS
SELECT (SELECT array_agg(curve(i) ORDER BY i)::mts FROM generate_series(1, 4000) i) AS series,
       (SELECT array_agg(curve(2001 + 1.1 * i) ORDER BY i)::mts FROM generate_series(0, 127) i) AS query;

SELECT ok(abs(first - 2001) <= 1 AND abs(last - 2141) <= 1, 'the source of a faster copy comes first, at its own length')
FROM log, mts_matches(query, series, 1, warp => 0.1);
SELECT is(array_agg(distance = mts_dtw(query, mts_slice(series, first, last), 0.2)), '{t,t,t}',
          'the distance of a match is that of mts_dtw')
FROM log, mts_matches(query, series, warp => 0.2);
SELECT is_empty($$SELECT FROM mts_matches('[1,2,3,1]', '[1,2,null,3,1,null,2]', warp => 0.5)$$,
                'no match holds a missing value');

-- With an odd number of steps, a log at half the rate ends with the same reading.
CREATE TABLE evenly AS
SELECT mts_agg(timestamptz '2027-01-01 00:00Z' + i * interval '20 ms', smooth_signal(1, i)) AS series
FROM generate_series(0, 600) i;
SELECT ok(mts_dtw(s, series) < 1 AND (SELECT corr(x, y) > 0.9999 FROM unnest(mts_embed(s), mts_embed(series)) e (x, y))
          AND abs(extract(epoch FROM m.start_time - timestamptz '2027-01-01 00:00:08Z')) < 0.1,
          format('readings are placed by their times: %s', distortion))
FROM evenly, distortions, uneven_series(distortion, 1, 601, 1) s,
     mts_matches(mts_slice(series, 401, 520), s, 1, warp => 0.1) m;

SELECT is(mts_dtw(series, mts_slice(series, 1, 300) * 2, 0.3), mts_dtw(mts_slice(series, 1, 300), series, 0.3),
          'the order of the two does not matter') FROM evenly;
SELECT lives_ok($$CREATE INDEX ON log (mts_embed(series), mts_dtw(series, query))$$, 'both can be indexed');

SELECT * FROM finish();
