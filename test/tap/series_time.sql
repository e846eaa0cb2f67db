-- Windows, tails, bins and advice on readings that are unevenly timed.
SELECT plan(140);
SET TimeZone = 'UTC';
SET client_min_messages = warning;

CREATE FUNCTION second_of(seconds float8) RETURNS timestamptz
RETURN timestamptz '2027-02-01 00:00Z' + seconds * interval '1 s';
CREATE FUNCTION rounded(s mts, places integer DEFAULT 6) RETURNS numeric[]
RETURN (SELECT array_agg(round(value::numeric, places) ORDER BY channel, step) FROM mts_unnest(s));

-- Every distortion gives the windows of the even log: each has the rows of its own second.
CREATE TABLE logs AS
SELECT distortion, seed, uneven_series(distortion, seed, 1200) AS s FROM distortions, generate_series(1, 3) seed;
SELECT bag_eq(
    format($$SELECT seed, start_time, end_time FROM logs, mts_windows(s, '800 ms', '160 ms', %L)
             WHERE distortion = %L$$, align, distortion),
    format($$SELECT seed, min(ts), max(ts)
             FROM generate_series(1, 3) seed, uneven_times(%L, seed, 1200), generate_series(0, 4) earlier
             WHERE i / 8 - earlier BETWEEN 0 AND 145 GROUP BY seed, i / 8 - earlier$$, distortion),
    format('%s: windows from the %s', distortion, align))
FROM distortions, unnest('{start,end}'::text[]) align WHERE (distortion, align) <> ('rate change', 'end');
SELECT is(bool_and(mts_tail(s, '800 ms') = (SELECT mts_pivot(ts, channel, smooth_signal(channel, taken))
                                            FROM uneven_times(distortion, seed, 1200) WHERE i >= 1160)),
    true, distortion || ': the tail')
FROM logs GROUP BY distortion;
SELECT cmp_ok(max(abs(coalesce(value, 9) - smooth_signal(channel::int,
        extract(epoch FROM time - '2027-01-01') * 50 + (width - 1) / 2.0))), '<', 0.05::float8,
    format('%s: bins of %s steps', distortion, width))
FROM logs, unnest('{1,5}'::int[]) width, mts_unnest(mts_resample(s, width * interval '20 ms'))
WHERE time BETWEEN '2027-01-01' AND '2027-01-01 00:00:23.8' GROUP BY distortion, width;
SELECT is(array_agg(DISTINCT (step BETWEEN '19.99 ms' AND '20.01 ms', gaps)::text), '{"(t,0)"}',
    distortion || ': one step, and no gap')
FROM logs, mts_inspect(s) GROUP BY distortion;
SELECT is(count(*) FILTER (WHERE a IS DISTINCT FROM b) < 0.1 * count(*), true, distortion || ': events')
FROM logs, unnest(string_to_array(mts_sce(mts_select(s, 1))::text, ' '),
                  string_to_array(mts_sce(uneven_series('even', 1, 1200, 1))::text, ' ')) e (a, b)
GROUP BY distortion;
SELECT is(length(mts_sparkline(s, 40)) - length(replace(mts_sparkline(s, 40), ' ', '')),
    length(mts_sparkline(even, 40)) - length(replace(mts_sparkline(even, 40), ' ', '')),
    distortion || ': a picture without holes')
FROM logs, uneven_series('even', 1, 1200) even WHERE seed = 1;

-- A model of the even log gives the windows of each distorted one about the same values.
CREATE TABLE fitted AS
SELECT mts_fit_regressor('rocket', series, smooth_signal(1, first + 19), '{"features": 500}') AS model
FROM mts_windows(uneven_series('even', 1, 1200), 40, 4);
SELECT cmp_ok(avg(coalesce(abs(mts_predict_value(model, w.series) - mts_predict_value(model, e.series)), 9)),
    '<', 0.05::float8, distortion || ': predictions')
FROM fitted, logs, mts_windows(s, '800 ms') WITH ORDINALITY w
JOIN mts_windows(uneven_series('even', 1, 1200), 40) WITH ORDINALITY e USING (ordinality) GROUP BY distortion;

-- Logs of each kind at full size.
CREATE TABLE named (name, s) AS
SELECT 'three sensors', mts_pivot(second_of(i + k * 0.003), k, sin(i + k))
FROM generate_series(0, 3599) i, generate_series(1, 3) k
UNION ALL SELECT 'twenty sensors', mts_pivot(second_of(i * 3600 + k), k, sin(i + k))
FROM generate_series(0, 47) i, generate_series(1, 20) k
UNION ALL SELECT 'two sensors', mts_pivot(second_of(i + k * 0.3), k, sin(i + k))
FROM generate_series(0, 599) i, generate_series(0, 1) k
UNION ALL SELECT 'rounded', mts_agg(second_of(round(i / 400.0, 3)), i) FROM generate_series(0, 39999) i
UNION ALL SELECT 'packets', mts_agg(second_of(i / 8 + i % 8 * 0.001), sin(i / 3.0)) FROM generate_series(0, 4799) i
UNION ALL SELECT 'big packets', mts_agg(second_of(i / 50 + i % 50 * 0.001), sin(i)) FROM generate_series(0, 4999) i
UNION ALL SELECT 'bursts', mts_agg(second_of(i / 20 * 3600 + i % 20), sin(i)) FROM generate_series(0, 399) i
UNION ALL SELECT 'rates', mts_agg(second_of(i * 60), sin(i / 229.0))
FROM generate_series(0, 14399) i WHERE i % 15 = 0 OR i >= 12960
UNION ALL SELECT 'jitter', mts_agg(second_of(i + 0.005 * noise(1, i)), i) FROM generate_series(1, 3600) i
UNION ALL SELECT 'binned', mts_agg_binned('1 s', second_of(i + 0.005 * noise(1, i)), i) FROM generate_series(1, 3600) i
UNION ALL SELECT 'silence', mts_agg(second_of(i), i) FROM generate_series(0, 282) i WHERE i < 40 OR i >= 280
UNION ALL SELECT 'strays', mts_agg(CASE i WHEN 0 THEN '1970-01-01' WHEN 601 THEN '2038-01-19'
                                   ELSE second_of(i + 0.005 * noise(1, i)) END, sin(i)) FROM generate_series(0, 601) i
UNION ALL SELECT 'heater', mts_agg(second_of(h * 3600 + (i >= 0)::int * (3000 + i * 10)), (i >= 0)::int * (1999 + i % 2 * 2))
FROM generate_series(0, 5) h, generate_series(-1, 59) i
UNION ALL SELECT 'valve', mts_agg(second_of(h * 3600), pct) FROM (VALUES (0, 0), (2, 80), (10, 0), (12, 80)) v (h, pct)
UNION ALL SELECT 'wind', mts_agg(second_of(i * 300), 'deg', CASE i % 2 WHEN 0 THEN 354 ELSE 8 END) FROM generate_series(0, 5) i
UNION ALL SELECT 'counter', mts_agg(t, CASE WHEN t < 6 THEN 900 + t ELSE t - 6 END) FROM generate_series(0, 11) t
UNION ALL SELECT 'code', mts_agg(t, CASE t WHEN 13 THEN -999 ELSE 20 END) FROM generate_series(0, 29) t
UNION ALL SELECT 'frozen', mts_agg(t, CASE WHEN t BETWEEN 300 AND 371 THEN 15 ELSE 15 + noise(1, t) END)
FROM generate_series(1, 720) t
UNION ALL SELECT 'clean', mts_agg(second_of(t), sin(t / 9.0), 360 * abs(noise(1, t)), (noise(2, t) > 0)::int)
FROM generate_series(1, 720) t;
CREATE FUNCTION log_of(text) RETURNS mts RETURN (SELECT s FROM named WHERE name = $1);

SELECT is((SELECT array[count(*), min(last - first + 1), max(last - first + 1)] FROM mts_windows(log_of(name), length)),
    expected::bigint[], format('%s: windows of %s', name, length))
FROM (VALUES ('three sensors', '1 min', '{60,180,180}'), ('twenty sensors', '1 day', '{2,480,480}'),
    ('two sensors', '30 s', '{20,60,60}'), ('rounded', '1 s', '{100,400,400}'), ('packets', '5 s', '{120,40,40}'),
    ('big packets', '5 s', '{20,250,250}'), ('bursts', '10 s', '{40,10,10}'), ('rates', '2 h', '{120,8,120}'),
    ('jitter', '60 s', '{60,60,60}'), ('binned', '60 s', '{60,60,60}'), ('strays', '60 s', '{10,60,60}')
) cases (name, length, expected);
SELECT is(count(*), 60::bigint) FROM mts_windows(mts_resample(log_of('jitter'), '1 s'), '60 s');
SELECT is(log_of('binned'), mts_agg(second_of(i), i), 'jitter at the edges of bins') FROM generate_series(1, 3600) i;
SELECT is(mts_range(mts_agg_binned('1 min', second_of(i * 60 + 58), i)), tstzrange(second_of(0), second_of(5940), '[]'),
    'readings that are always late stay in their bins') FROM generate_series(0, 99) i;
SELECT cmp_ok(count(*), '<=', 1204::bigint, 'a tiny stride across decades repeats no window')
FROM mts_windows(log_of('strays'), '2 s', '1 us', max_gap => 'infinity');
SELECT is(array[count(*), min(last - first + 1), max(last - first + 1)], '{506,60,60}',
    format('%s by %s from the %s', length, stride, align))
FROM (VALUES ('60', '7 s'), ('60 s', '7')) v (length, stride), unnest('{start,end}'::text[]) align,
    mts_windows(log_of('jitter'), length, stride, align)
GROUP BY length, stride, align;

SELECT is(mts_length(mts_tail(log_of(name), length)), expected::bigint, format('%s: a tail of %s', name, length))
FROM (VALUES ('three sensors', '1 s', 3), ('two sensors', '1 s', 2), ('rates', '2 h', 120), ('rates', '14391 min', 2303),
    ('rates', '11 days', NULL), ('silence', '20 s', NULL), ('silence', '4', NULL), ('silence', '3 s', 3),
    ('strays', '5 s', NULL), ('jitter', '200000 days', NULL)) cases (name, length, expected);

-- Clock windows are the groups of date_trunc() that the readings cover, across both clock changes.
CREATE TABLE year AS
SELECT timestamptz '2027-03-01 07:10Z' + i * interval '20 min' AS ts, i FROM generate_series(0, 19000) i;
CREATE FUNCTION check_clock(zone text, unit text) RETURNS text LANGUAGE sql
BEGIN ATOMIC
    SELECT set_config('TimeZone', zone, true);
    SELECT bag_eq(
        format($$SELECT start_time, end_time FROM mts_windows((SELECT mts_agg(ts, i) FROM year), '1 %s', align => 'clock')$$, unit),
        format($$SELECT min(ts), max(ts) FROM year GROUP BY date_trunc(%1$L, ts)
                 HAVING date_trunc(%1$L, min(ts) - interval '20 min') < date_trunc(%1$L, min(ts))
                    AND date_trunc(%1$L, max(ts) + interval '20 min') > date_trunc(%1$L, max(ts))$$, unit),
        format('a window for each %s in %s', unit, zone));
END;
SELECT check_clock(zone, unit)
FROM unnest('{America/New_York,Europe/Berlin,Asia/Kathmandu}'::text[]) zone, unnest('{hour,day,week}'::text[]) unit;
SELECT is(array_agg(start_at), '{0.3,0.6,0.9}', 'multiples of the stride on an axis of numbers')
FROM mts_windows(mts_set_time('[1,2,3,4,5,6,7,8,9,10,11,12]', 0.1, 0.1), 3, align => 'clock');
SELECT throws_ok($$SELECT mts_windows('[1,2]', 1, align => 'clock')$$, '22023');

-- Resampling.
SELECT is(rounded(mts_resample(mts_agg(second_of(i * 0.7), i * 0.7), '0.5 s')), '{0,0.5,1,1.5,2,2.5,3,3.5,4}',
    'a lone reading is not moved') FROM generate_series(0, 6) i;
SELECT cmp_ok(max(abs(value - sin(2 * pi() * 5 * (step - 1) / 50))), '<', 0.06::float8, 'from 52 Hz to 50')
FROM mts_unnest((SELECT mts_resample(mts_agg(second_of(i / 52.0), sin(2 * pi() * 5 * i / 52)), '20 ms')
                 FROM generate_series(0, 519) i));
SELECT is(rounded(mts_resample(mts_agg(i * 13, i * 13), 15)), ARRAY(SELECT generate_series(0, 195, 15.0)),
    'a steady meter') FROM generate_series(0, 16) i;
SELECT is(rounded(mts_resample(mts_agg(i + 0.5, i * i), 3)), '{1.666667,16.666667}', 'even readings give their plain mean')
FROM generate_series(0, 5) i;
SELECT is(rounded(mts_resample(mts_agg(t, (t >= 80)::int), 100), 1), '{0.2}', 'a mean is weighted by time')
FROM generate_series(0, 99) t WHERE t % 5 = 0 OR t >= 75;
SELECT is(count(value), count(*), name || ': no hole')
FROM (VALUES ('packets', '125 ms'), ('rates', '5 min'), ('three sensors', '1 s')) v (name, width),
    mts_unnest(mts_resample(log_of(name), width)) GROUP BY name;
SELECT is(rounded(mts_resample(log_of(name), width, kinds => kinds::jsonb), 1), expected::numeric[],
    format('%s by %s as %s', name, width, kinds))
FROM (VALUES ('heater', '1 h', NULL, '{NULL,NULL,NULL,NULL,NULL,NULL}'),
    ('heater', '2 h', '{"*": "held"}', '{333.3,333.3,333.3}'),
    ('valve', '1 h', '{"1": "held"}', '{0,0,80,80,80,80,80,80,80,80,0,0,80}'),
    ('counter', '4', '{"*": "counter"}', '{4,3,3}'),
    ('wind', '10 min', '{"deg": "angle", "*": "held"}', '{1,1,1}'),
    ('wind', '150 s', '{"deg": "angle"}', '{354,1,8,1,354,1,8,1,354,1,8}')) cases (name, width, kinds, expected);
SELECT is(rounded(mts_resample('{"time":[0,1,2,3],"values":[350,340,-1,330]}', 1, kinds => '{"*": "angle"}'), 1), '{350,340,359,330}',
    'one negative angle does not change the range of the others');
SELECT is(mts_length(mts_resample(log_of('strays'), '1 s')), 602::bigint, 'stray dates cost no bins');
SELECT throws_ok(format($$SELECT mts_resample(log_of('wind'), '1 h', kinds => %L)$$, kinds), '22023', NULL, kinds)
FROM unnest(ARRAY['"angle"', '{"deg": 1}', '{"deg": "round"}', '{"dir": "angle"}']) kinds;

SELECT is(mts_sce('{"time":[1,2,3,100,101],"values":[1,2,3,90,88]}')::text, 'U U S D', 'nothing moves across a gap');

-- Slices.
SELECT is(mts_slice(log_of('silence'), '2027-02-01 00:00:38'::timestamptz, second_of(280))::float8[], '{38,39,280}');
SELECT is(mts_slice(log_of('silence'), second_of(2), second_of(1)), NULL);
SELECT is(mts_slice(log_of('counter'), within::numrange)::float8[], expected::float8[], 'a slice within ' || within)
FROM (VALUES ('[4,6]', '{904,905,0}'), ('(4,6)', '{905}'), ('(,0.5]', '{900}'), ('[11,NaN]', '{5}'), ('(11,)', NULL),
    ('empty', NULL)) cases (within, expected);
SELECT is(mts_slice(log_of('silence'), '2027-02-01 00:00:38', '2027-02-01 00:01')::float8[], '{38,39}', 'bare times');
SELECT is(mts_slice(log_of('silence'), '2', ' 3')::float8[], '{1,2}', 'bare steps');
SELECT is(mts_slice(log_of('counter'), '[4,6)')::float8[], '{904,905}', 'a bare range of numbers');
SELECT throws_ok($$SELECT mts_slice(log_of('wind'), numrange(1, 2))$$, '22023');

-- Advice.
SELECT matches((SELECT string_agg(array_to_string(notes, '; '), '') FROM mts_inspect(log_of(name))), expected, name)
FROM (VALUES ('clean', '^$'), ('wind', '"deg": "angle"'), ('counter', '"counter"'), ('valve', '"held"'),
    ('heater', '"held"'), ('code', '^-999 .*nullif'), ('frozen', '^frozen at 15 for 72 readings from 300$'),
    ('packets', 'packets'), ('rates', 'factor of 15$'), ('jitter', 'jitter'), ('strays', '1970[^ ]* is a likely stray')
) cases (name, expected);
SELECT results_eq($$SELECT readings, missing, step, gaps, round(coverage::numeric, 3), min, max
                    FROM mts_inspect(log_of('silence'))$$,
    $$VALUES (43::bigint, 0::bigint, interval '1 s', 1::bigint, round(43 / 283.0, 3), 0::float8, 282::float8)$$);
SELECT results_eq($$SELECT readings, missing, step, min, notes FROM mts_inspect('[[null,null],[3,3]]')$$,
    $$VALUES (0::bigint, 2::bigint, NULL::interval, NULL::float8, '{no readings}'::text[]),
             (2, 0, NULL, 3, '{constant at 3}')$$);
SELECT is(readings, 0::bigint) FROM mts_inspect('[]');

SELECT * FROM finish();
