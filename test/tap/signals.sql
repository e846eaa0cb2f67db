-- Signal functions, against formulas and plain SQL.
SELECT plan(68);
SET TimeZone = 'UTC';
SET client_min_messages = warning;
SELECT setseed(0.5);

CREATE FUNCTION worst(a mts, b mts) RETURNS float8
RETURN (SELECT max(CASE WHEN (x.value IS NULL) <> (y.value IS NULL) THEN 'Infinity'
                        ELSE abs(x.value - y.value) END)
        FROM mts_unnest(a) x FULL JOIN mts_unnest(b) y USING (channel, step));
CREATE FUNCTION tone(n int, frequency float8, size float8 DEFAULT 1) RETURNS mts
RETURN (SELECT array_agg(size * sin(2 * pi() * frequency * i) ORDER BY i)::mts
        FROM generate_series(0, n - 1) i);
CREATE FUNCTION second_of(seconds float8) RETURNS timestamptz
RETURN timestamptz '2027-02-01 00:00Z' + seconds * interval '1 s';

CREATE TABLE noise AS SELECT i, 5 + random() ^ 3 + i / 500.0 AS x FROM generate_series(0, 199) i;
CREATE TABLE one AS SELECT array_agg(x ORDER BY i)::mts AS s FROM noise;

-- Welch's density by the definition of the transform, at even, odd and prime sizes.
SELECT cmp_ok(worst(mts_spectrum(s, n, 10), (
    SELECT array_agg(density ORDER BY k)::mts
    FROM (SELECT k, avg(power) * CASE WHEN k = 0 OR 2 * k = n THEN 1 ELSE 2 END / (10 * 0.375 * n) AS density
          FROM (SELECT k, sum(y * cos(2 * pi() * k * j / n)) ^ 2 + sum(y * sin(2 * pi() * k * j / n)) ^ 2 AS power
                FROM (SELECT start, i - start AS j,
                             (x - avg(x) OVER (PARTITION BY start)) * sin(pi() * (i - start) / n) ^ 2 AS y
                      FROM generate_series(0, 200 - n, n - n / 2) start
                      JOIN noise ON i BETWEEN start AND start + n - 1) tapered,
                     generate_series(0, n / 2) k
                GROUP BY k, start) periodograms
          GROUP BY k) bins)), '<', 1e-13::float8, 'the spectrum with segments of ' || n)
FROM one, unnest(ARRAY[16, 45, 53, 200]) n;
SELECT is(count(DISTINCT mts_spectrum(s, n)), 40::bigint, 'plans that were dropped are made again')
FROM one, generate_series(1, 2), generate_series(20, 59) n;
SELECT is(mts_spectrum('[1]'), NULL, 'one step has no spectrum');
SELECT throws_ok($$SELECT mts_spectrum('[1,2]', 300000)$$, '54000');

-- Twice through a Butterworth filter, a sine keeps its phase and is scaled by 1 / (1 + w^8).
SELECT cmp_ok(worst(mts_slice(mts_filter(tone(2000, 0.07), low, high), 900, 1100),
                    mts_slice(tone(2000, 0.07, 1 / (1 + w ^ 8)), 900, 1100)),
              '<', 1e-10::float8, format('the gain of the filter from %s to %s', low, high))
FROM (VALUES (NULL::float8, 0.06::float8), (0.08, NULL), (0.075, 0.2)) edges (low, high),
     tan(pi() * 0.07) f, tan(pi() * low) l, tan(pi() * high) h,
     coalesce((f * f - l * h) / (f * (h - l)), f / h, l / f) w;
SELECT throws_ok($$SELECT mts_filter('[1,2,3]', high => 60, rate => 100)$$, '22023',
                 'high is 60, but must be below the Nyquist frequency 50, half of the rate 100');
SELECT throws_ok($$SELECT mts_filter('[1,2,3]', 0.3, 0.2)$$, '22023');
SELECT throws_ok($$SELECT mts_filter('[1,2,3]')$$, '22023');

-- Two sines beat.  The last two lengths take more than one transform.
SELECT cmp_ok(greatest(-min, max), '<', 1e-8::float8, 'the envelope of ' || n || ' steps')
FROM unnest(ARRAY[100, 101, 262146, 262147]) n,
     LATERAL (SELECT array_agg(sin(20 * a) + sin(23 * a))::mts AS s,
                     array_agg(2 * abs(cos(1.5 * a)))::mts AS beat
              FROM (SELECT 2 * pi() * generate_series(0, n - 1) / n AS a) angles) waves,
     mts_inspect(mts_envelope(s) - beat);

SELECT cmp_ok(worst(mts_smooth(s, n, how), (
    SELECT array_agg(y ORDER BY i)::mts
    FROM (SELECT a.i, CASE how WHEN 'mean' THEN avg(b.x)
                               ELSE percentile_cont(0.5) WITHIN GROUP (ORDER BY b.x) END AS y
          FROM noise a JOIN noise b ON b.i - a.i BETWEEN -(n / 2) AND (n - 1) / 2 GROUP BY a.i) windows)),
    '<', 1e-13::float8, format('a moving %s of %s', how, n))
FROM one, unnest(ARRAY[1, 4, 31, 500]) n, unnest(ARRAY['mean', 'median']) how;
SELECT is(mts_slice(mts_smooth('[1,1e300,1,1,1,1]', 3), 4, 6), '[1,1,1]', 'a huge value leaves no trace');
SELECT is(mts_diff('[1,4,null,6]'), '[null,3,null,2]');

SELECT cmp_ok(abs(got - expected), '<', 1e-11::float8, 'the statistic ' || name)
FROM one, mts_stats(s) t,
     (SELECT avg(x) AS m, stddev_pop(x) AS d, sqrt(avg(x * x)) AS r, max(x) AS top FROM noise) n,
     LATERAL (VALUES ('mean', t.mean, m), ('std', t.std, d), ('rms', t.rms, r), ('crest', crest, top / r),
         ('median', median, (SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY x) FROM noise)),
         ('skewness', skewness, (SELECT avg(((x - m) / d) ^ 3) FROM noise)),
         ('kurtosis', kurtosis, (SELECT avg(((x - m) / d) ^ 4) - 3 FROM noise)),
         ('slope', slope, (SELECT regr_slope(x, i) FROM noise)),
         ('autocorrelation', autocorrelation, (SELECT sum((a.x - m) * (b.x - m)) / (200 * d * d)
                                               FROM noise a JOIN noise b ON b.i = a.i + 1))
     ) pairs (name, got, expected);
SELECT cmp_ok(abs(period - 37.3), '<', 0.01::float8, 'a period between two bins, of size ' || size)
FROM unnest('{1e-200, 1, 1e200}'::float8[]) size, mts_stats(tone(500, 1 / 37.3, size));
SELECT results_eq($$SELECT mean, std, skewness, period FROM mts_stats('[0.1,0.1,null,0.1]')$$,
                  $$VALUES (0.1::float8, 0::float8, NULL::float8, NULL::float8)$$, 'a flat channel');

-- A slow and a fast sine, read unevenly, with a gap after which the level is far higher.
CREATE TABLE log AS
SELECT second_of(t) AS ts, t, sin(2 * pi() * t) + 100 * (t > 50)::int AS slow, sin(2 * pi() * 9 * t) AS fast
FROM (SELECT i / 100.0 + random() * 0.008 + 60 * (i >= 1000)::int AS t
      FROM generate_series(0, 1999) i WHERE random() > 0.05) times;
CREATE TABLE uneven AS
SELECT mts_agg(ts, 'x', slow + fast) AS s, mts_agg(ts, 'x', slow) AS slow,
       mts_agg(ts, 'x', slow + fast) FILTER (WHERE t < 50) AS early FROM log;

SELECT cmp_ok(rms, '<', 0.08::float8, 'a filter goes by times, and not across a gap')
FROM uneven, mts_stats(mts_filter(s, high => 3) - slow);
SELECT is(mts_filter(s, high => 3) * 0 + 1, s * 0 + 1, 'it keeps the names and the axis') FROM uneven;
SELECT cmp_ok(abs(peak_frequency - 1), '<', 0.01::float8, 'frequencies are in hertz')
FROM uneven, mts_stats(slow);
SELECT cmp_ok(max, '<', 5::float8, 'the jump across a gap is in no ' || name)
FROM uneven, LATERAL (VALUES ('spectrum', mts_spectrum(s)), ('difference', mts_diff(s)),
                             ('mean', mts_smooth(s, 50) - s)) results (name, r), mts_stats(r);
SELECT cmp_ok(worst(mts_smooth(s, '0.2 s'), (
    SELECT mts_agg(ts, 'x', y) FROM (
        SELECT ts, avg(slow + fast) OVER (ORDER BY ts RANGE BETWEEN '0.1 s' PRECEDING AND '0.099999 s' FOLLOWING) AS y
        FROM log) means)), '<', 1e-11::float8, 'an interval is elapsed time') FROM uneven;
SELECT cmp_ok(worst(mts_filter((array_fill(1, '{30}') || array_fill(NULL::int, '{20}') || '{7,7,null,7}'::int[])::mts, high => 0.1),
                    (array_fill(1, '{30}') || array_fill(NULL::int, '{20}') || '{7,7,null,7}'::int[])::mts),
              '<', 1e-12::float8, 'many missing values are a gap, and all stay missing');

CREATE FUNCTION results_at(level text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('mtsmine.simd', level, true);
    RETURN (SELECT concat(t, mts_spectrum(s), mts_envelope(s), mts_filter(s, 2, 5), mts_scale(s))
            FROM uneven, mts_stats(s) t);
END $$;
SELECT ok(results_at(current_setting('mtsmine.simd')) = results_at('baseline'), 'the same bits without wide vectors');

SELECT is(1 - '[1,null,3]'::mts * 2 / 4 + '[1,1,1]'::mts, '[1.5,null,0.5]');
SELECT is('[1,2]'::mts / '[0,4]'::mts, '[null,0.5]');
SELECT throws_ok($$SELECT '[1]'::mts / 0$$, '22012');
SELECT throws_ok($$SELECT '[1e300]'::mts * 1e300$$, '22003');
SELECT throws_ok($$SELECT '[1,2]'::mts + '[1,2,3]'::mts$$, '22000',
                 'the series have different lengths: 2 and 3 steps');
SELECT throws_ok($$SELECT mts_set_time('[1,2]', 0, 1) + mts_set_time('[1,2]', 0, 5)$$, '22000');
SELECT is(mts_agg(1, 'x', 5, 'y', 7) - mts_agg(1, 'y', 1, 'x', 2), mts_agg(1, 'x', 3, 'y', 6),
          'channels are matched by name');
SELECT is(mts_scale('[[1,3],[2,2]]'), '[[-1,1],[0,0]]');
SELECT is(mts_scale('[6]', '[0,4]'), '[2]');
SELECT is(mts_magnitude('[[3,3,3],[0,null,8]]'), ARRAY[3, 5, sqrt(73)]::mts);
SELECT is(mts_stack(mts_agg(1, 'x', 5), mts_agg(2, 'x', 6)),
          (SELECT mts_agg(t, 'x', a, 'x_2', b) FROM (VALUES (1, 5, NULL), (2, NULL, 6)) v (t, a, b)),
          'stacking merges two axes');

-- The aggregates, in any order and in parallel.
CREATE TABLE pieces AS SELECT w.series FROM uneven, mts_windows(early, 40, 1) w;
CREATE TABLE wide AS
SELECT mts_set_time(ARRAY[(random() - 0.5) * 10 ^ (random() * 30), random(), 0.1]::mts, n, 1) AS series
FROM generate_series(1, 3000) n;
CREATE TABLE serial AS SELECT mts_mean(series ORDER BY random()) AS mean, mts_concat(series ORDER BY random()) AS whole FROM wide;

SELECT is((SELECT mts_concat(series ORDER BY random()) FROM pieces), early, 'overlapping windows join up') FROM uneven;
SELECT cmp_ok(abs((mean::float8[])[1] / (SELECT avg((series::float8[])[1]::text::numeric) FROM wide) - 1),
              '<', 1e-13::float8, 'the mean') FROM serial;
SELECT is(mts_mean(s), '[1,5,null]', 'large terms cancel, and missing ones do not count')
FROM unnest('{"[1e20,5,null]", "[3,null,null]", NULL, "[-1e20,5,null]"}'::mts[]) s;
SELECT is(mts_concat(s ORDER BY s DESC), '[3,4,1]') FROM unnest('{"[1]", "[3,4]"}'::mts[]) s;
SELECT throws_ok($$SELECT mts_concat(s) FROM one$$, '22000');
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
CREATE TABLE parallel AS SELECT mts_mean(series) AS mean, mts_concat(series) AS whole FROM wide;
CREATE TABLE nothing AS SELECT mts_mean(nullif(series, series)) AS mean, mts_concat(nullif(series, series)) AS whole FROM wide;
SELECT results_eq('SELECT mts_send(mean), mts_send(whole) FROM parallel',
                  'SELECT mts_send(mean), mts_send(whole) FROM serial', 'the same bytes in parallel');
SELECT ok(mean IS NULL AND whole IS NULL, 'no rows give NULL') FROM nothing;

-- With the extension's schema on the path or not, other expressions resolve alike.
CREATE FUNCTION outcome(expression text, path text) RETURNS text LANGUAGE plpgsql SET search_path = pg_catalog AS $$
DECLARE
    result text;
BEGIN
    PERFORM set_config('search_path', path, true);
    EXECUTE format('SELECT pg_typeof(%s)', expression) INTO result;
    RETURN result;
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE;
END $$;
SELECT is_empty($$
    WITH operands AS (
        SELECT unnest(ARRAY['NULL', '''2''', '2', '2.5']) AS operand
        UNION ALL
        SELECT 'NULL::' || unnest('{int2, int8, real, float8, money, text, date, time, interval, timestamptz,
                                    jsonb, inet, point, pg_lsn, int4range, float8[], oid, bool}'::text[]))
    SELECT e FROM operands a, operands b, unnest('{+, -, *, /}'::text[]) op,
                  concat_ws(' ', a.operand, op, b.operand) e
    WHERE outcome(e, 'pg_catalog') <> outcome(e, current_setting('search_path'))
$$, 'the operators change no other expression');

SELECT * FROM finish();
