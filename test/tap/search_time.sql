-- Searches and joins on uneven readings, in unlike units, and around flat stretches.
SET client_min_messages = warning;
SET timezone = 'UTC';
SELECT plan(21);
SELECT setseed(0.1);

CREATE FUNCTION second(t timestamptz) RETURNS int LANGUAGE sql RETURN extract(epoch FROM t);
CREATE FUNCTION cycle(i int) RETURNS float8 LANGUAGE sql
RETURN sin(2 * pi() * i / 20) + 0.02 * random() + 0.4 * (i BETWEEN 1000 AND 1004)::int;

CREATE TABLE lost AS
SELECT mts_agg(to_timestamp(i), cycle(i)) AS series FROM generate_series(1, 1800) i
WHERE i NOT BETWEEN 500 AND 505 AND i NOT BETWEEN 707 AND 712 AND i NOT BETWEEN 1513 AND 1518;
SELECT is(ARRAY(SELECT second(start_time) BETWEEN 981 AND 1004 FROM mts_discords(s, '20 s', 9, znorm)
                WHERE distance > 0.3),
          '{t}', format('the fault is the only discord, %s, znorm %s', name, znorm))
FROM lost, LATERAL (VALUES ('as read', series), ('resampled', mts_resample(series, '1 s'))) v (name, s),
     unnest('{f,t}'::bool[]) znorm;
SELECT is_empty($$SELECT FROM lost, mts_matrix_profile(series, '20 s', znorm => false)
                  WHERE distance > 0.3 AND second("time") NOT BETWEEN 981 AND 1004$$,
                'no seam stands out in a matrix profile');
SELECT results_eq(
    $$SELECT step, second("time") FROM lost, mts_matrix_profile(series, '20 s')
      WHERE step IN (499, 500) OR step > 1762$$,
    $$VALUES (499::bigint, 499), (500, 506), (1763, 1781)$$, 'a profile has the series'' own steps');
SELECT results_eq(
    $$SELECT first, last, second(start_time), second(end_time), distance
      FROM lost, mts_matches(mts_slice(series, 695, 714), series, 1)$$,
    $$VALUES (695::bigint, 714::bigint, 701, 726, 0::float8)$$, 'so has a match across lost rows');
SELECT is((array_position(p, 0), cardinality(p)), (695, 1757), 'and a distance profile')
FROM lost, mts_distance_profile(mts_slice(series, 695, 714), series) p;

CREATE TABLE turns AS
SELECT mts_pivot(to_timestamp(i) + k * interval '3 ms', 's' || k, cycle(i + k)) AS series
FROM generate_series(0, 1799) i, generate_series(1, 3) k;
SELECT ok(second(start_time) BETWEEN 970 AND 1004 AND second(end_time) - second(start_time) = 29,
          'interleaved sensors have discords of the stated duration')
FROM turns, mts_discords(series, '30 s', 1);
SELECT results_eq(
    $$SELECT first, last FROM turns, mts_matches(mts_slice(series, 2971, 3060), series, 1)$$,
    $$VALUES (2971::bigint, 3060::bigint)$$, 'and matches');

-- Nine days at one reading in 15 minutes, then a day at one a minute; a bump in each part.
CREATE TABLE rates AS
SELECT mts_agg(to_timestamp(60 * i), sin(2 * pi() * i / 1440) + 5 * (i BETWEEN 5000 AND 5200)::int
               + greatest(0, 2 - abs(i % 11520 - 2100) / 45.0)) AS series
FROM generate_series(0, 14399) i WHERE i % 15 = 0 OR i >= 12960;
SELECT ok(second(start_time) / 60 BETWEEN 4880 AND 5200, 'a discord where the rate is low')
FROM rates, mts_discords(series, '2 h', 1);
CREATE TABLE bump AS
SELECT mts_slice(series, tstzrange(to_timestamp(60 * 13500), to_timestamp(60 * 13740))) AS query FROM rates;
SELECT is(ARRAY(SELECT round(second(start_time) / 900.0) * 15
                FROM mts_matches(query, series, 2, false) ORDER BY 1),
          '{1980,13500}', 'a query at the high rate finds its shape at both rates')
FROM rates, bump;
SELECT is(query <-> series, series <-> query, 'in either order') FROM rates, bump;
SELECT is(mts_slice(query, 1, 5) <-> series, NULL, 'a query within one step has no distance')
FROM rates, bump;

CREATE TABLE outage AS
SELECT mts_agg(to_timestamp(i + 1e9 * (i > 300)::int), cycle(i)) AS series FROM generate_series(1, 600) i;
SELECT is_empty(format('SELECT FROM outage, %s WHERE first <= 300 AND last > 300', call),
                'no window bridges a gap: ' || call)
FROM unnest(ARRAY['mts_matches(mts_slice(series, 11, 30), series, 99)', 'mts_discords(series, 20, 99)']) call;

CREATE TABLE units AS
SELECT t, 100 * random() AS pa, 0.02 * random() + 2 * (t BETWEEN 700 AND 719)::int AS mm_s
FROM generate_series(1, 2000) t;
CREATE TABLE unit_discords AS
SELECT gain, d.first, round(d.distance::numeric, 6) AS distance
FROM unnest('{1e-6,1,1e6}'::float8[]) gain,
     mts_discords((SELECT mts_agg(t, 'pa', pa * gain, 'mm_s', mm_s, 'dead', 7) FROM units), 20, 1) d;
SELECT ok(bool_and(first BETWEEN 681 AND 719), 'the vibration is the discord') FROM unit_discords;
SELECT is(count(DISTINCT (first, distance)), 1::bigint, 'whatever the units') FROM unit_discords;

-- An appliance that is off, but for three cycles.
CREATE TABLE appliance AS
SELECT mts_agg(t, (t % 1000 BETWEEN 500 AND 559)::int * (1000 + 800 * sin(t % 1000 / 6.0) + 20 * random()))
       AS series
FROM generate_series(1, 3000) t;
SELECT ok(first % 1000 <= 501 AND last % 1000 BETWEEN 558 AND 700 AND (neighbor - first) % 1000 = 0,
          format('the motif of %s steps is the whole cycle', length))
FROM appliance, unnest('{60,100}'::int[]) length, mts_motifs(series, length, 1);
SELECT is_empty($$SELECT FROM mts_motifs('[4,4,4,4,4,4,4,4]', 3)$$, 'a flat series has no motif');

SELECT * FROM finish();
