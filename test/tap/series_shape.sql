-- Describing, cutting and resampling series, and reading .ts files.
SELECT plan(106);

CREATE TABLE one AS
SELECT mts_set_time(mts_rename('[[1,2,3,4,5],[6,7,8,9,10]]', '{x,y}'), timestamptz '2027-01-01', '1 s') AS s;

SELECT is((mts_length(s), mts_shape(s), mts_channels(s))::text, '(5,"{2,5}","{x,y}")', 'describes') FROM one;
SELECT is(mts_range(s), '[2027-01-01,2027-01-01 00:00:04]', 'the range') FROM one;
SELECT ok(mts_range('[1]') IS NULL AND mts_channels('[1]') IS NULL, 'or NULL');

CREATE FUNCTION values_of(call text) RETURNS float8[] LANGUAGE plpgsql AS $$
DECLARE
    result mts;
BEGIN
    EXECUTE format('SELECT %s FROM one', call) INTO result;
    RETURN result::float8[];
END $$;

SELECT is(values_of(call), expected::float8[], call) FROM (VALUES
    ($$mts_select(s, 'y')$$, '{6,7,8,9,10}'), ('mts_select(s, 1)', '{1,2,3,4,5}'),
    ($$mts_tail(mts_select(s, '{y,x}'), 1)$$, '{{10},{5}}'), ($$mts_tail(mts_select(s, '{2,1}'), 1)$$, '{{10},{5}}'),
    ($$mts_tail(mts_select(s, ARRAY['y']), '2')$$, '{9,10}'), ($$mts_tail(mts_select(s, ARRAY[2]), '2 s')$$, '{9,10}'),
    ('mts_tail(s, 6)', NULL), ($$mts_tail(s, interval '1 day')$$, NULL),
    ('mts_slice(s, -9223372036854775808, 1)', '{{1},{6}}'), ('mts_slice(s, 5, 9223372036854775807)', '{{5},{10}}'),
    ('mts_slice(s, 3, 2)', NULL), ('mts_slice(s, 6, 7)', NULL), ($$mts_slice(s, 'empty')$$, NULL),
    ($$mts_slice(s, '(2027-01-01 00:00:01,2027-01-01 00:00:03]')$$, '{{3,4},{8,9}}'),
    ($$mts_slice(s, '[2027-01-01 00:00:01,2027-01-01 00:00:03)')$$, '{{2,3},{7,8}}'),
    ($$mts_slice(s, '(,2027-01-01]')$$, '{{1},{6}}'), ($$mts_slice(s, '[2028-01-01,infinity]')$$, NULL),
    ($$mts_reshape(mts_tail(s, 1), '{1,2}')$$, '{{{5},{10}}}'),
    ($$mts_resample(s, '2 s')$$, '{{1.5,3.5,5},{6.5,8.5,10}}'),
    ($$mts_resample(mts_tail(s, 2), '250 ms')$$, '{{4,4.25,4.5,4.75,5},{9,9.25,9.5,9.75,10}}'),
    ($$mts_resample('{"time":[0,1,2,6],"values":[null,1,2,6]}', 1)$$, '{NULL,1,2,3,4,5,6}'),
    ($$mts_resample('{"time":[0,1,2,6],"values":[0,1,2,6]}', 1, 3)$$, '{0,1,2,NULL,NULL,NULL,6}'),
    ($$mts_resample('{"time":[0,1,2,20],"values":[0,1,2,6]}', 5)$$, '{1,NULL,NULL,NULL,6}'),
    ($$mts_resample('{"time":[0,2],"values":[[1e308,-1e308],[null,null]]}', 1)$$, '{{1e308,0,-1e308},{NULL,NULL,NULL}}'),
    ($$mts_resample('[]', '1 s')$$, '{}')
) cases (call, expected);

SELECT throws_ok(format('SELECT %s FROM one', call), code, NULL, 'refuses ' || call) FROM (VALUES
    ($$mts_select(s, 'z')$$, '22023'), ('mts_select(s, 3)', '22023'), ($$mts_select(s, '{}')$$, '22023'),
    ($$mts_select(s, '{x,x}')$$, '22023'), ($$mts_select(mts_rename(s, '{1,3}'), '2')$$, '22023'),
    ($$mts_rename(s, '{a}')$$, '22023'), ($$mts_rename(s, '{a,NULL}')$$, '22023'),
    ($$mts_reshape(s, '{2,5}')$$, '22023'), ($$mts_reshape(s, '{-1,-2}')$$, '22023'),
    ($$mts_reshape(s, '{65536,65536}')$$, '54000'), ($$mts_reshape(s, '{1,1,1,1,2}')$$, '54000'),
    ($$mts_set_time(s, '294276-12-31', '1 day')$$, '22008'), ($$mts_set_time(s, now(), '100000000 days')$$, '22008'),
    ('mts_set_time(s, 1e15, 1e-9)', '22003'), ('mts_set_time(s, now(), 1)', '22023'),
    ('mts_tail(s, 0)', '22023'), ('mts_tail(s, 1.5)', '22023'), ($$mts_tail(s, '1 month')$$, '22023'),
    ($$mts_tail(s, '-1 s')$$, '22023'), ($$mts_tail(s, 'soon')$$, '22007'), ('mts_tail(s, now())', '42804'),
    ($$mts_tail('[1,2]', '1 s')$$, '22023'), ($$mts_slice('[1,2]', '(,)')$$, '22023'),
    ($$mts_resample('[1,2]', 1)$$, '22023'), ($$mts_resample(mts_set_time(s, now(), '1 day'), '1 us')$$, '54000'),
    ($$mts_windows(s, 2, align => 'middle')$$, '22023'), ('mts_windows(s, 2, 0)', '22023')
) bad (call, code);

-- Windows: 7 readings, a gap, and 4 more.
CREATE TABLE gapped AS
SELECT mts_agg(timestamptz '2027-01-01' + (i + CASE WHEN i > 7 THEN 60 ELSE 0 END) * interval '1 s', i) AS s
FROM generate_series(1, 11) i;
CREATE FUNCTION windows_of(arguments text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    spans text;
BEGIN
    EXECUTE format($q$SELECT string_agg(first || '-' || last, ' ') FROM gapped, mts_windows(s, %s)
        WHERE series = mts_slice(s, first, last) AND mts_range(series) = tstzrange(start_time, end_time, '[]')$q$,
        arguments) INTO spans;
    RETURN spans;
END $$;

SELECT is(windows_of(arguments), expected, 'windows of ' || arguments) FROM (VALUES
    ('3', '1-3 4-6 8-10'), ($$'3'$$, '1-3 4-6 8-10'), ($$'3 s', align => 'end'$$, '2-4 5-7 9-11'),
    ($$interval '4 s', 2$$, '1-4 3-6 8-11'), ($$4, '3 s'$$, '1-4 4-7 8-11'), ('1, 5', '1-1 6-6 8-8'),
    ($$5, max_gap => '2 min'$$, '1-5 6-10'), ('5, max_gap => 61', '1-5 6-10'), ('5, max_gap => 60', '1-5'),
    ('8', NULL), ('9223372036854775807, 9223372036854775807', NULL), ('NULL', NULL)
) cases (arguments, expected);
SELECT is(count(*), 0::bigint, 'one reading has no window')
FROM mts_windows(mts_set_time('[1]', now(), '1 s'), '5 s');
SELECT results_eq($$SELECT start_time, start_at, end_at FROM mts_windows(mts_set_time('[1,2,3]', 10, 5), 3)$$,
    'VALUES (NULL::timestamptz, 10::float8, 20::float8)');
PREPARE untyped AS SELECT count(*) FROM gapped, mts_windows(s, $1);
SELECT results_eq($$EXECUTE untyped('3 s')$$, 'VALUES (3::bigint)', 'a parameter without a type');
SELECT results_eq($$SELECT step, channel, value FROM mts_unnest('[[1,2],[null,4]]')$$,
    $$VALUES (1::bigint, '1', 1::float8), (1, '2', NULL), (2, '1', 2), (2, '2', 4)$$);

-- Decimal places that are exactly max_gap apart have no gap, however they round.
CREATE TABLE tenths AS
SELECT mts_agg(start + i / 10.0 + 5 * (i / 16), i) AS s
FROM unnest('{0,-7,1700000000}'::int[]) start, generate_series(1, 30) i GROUP BY start;
SELECT is(count(*), 30::bigint) FROM tenths, mts_windows(s, 3, max_gap => 0.1);
SELECT is(count(*), 0::bigint) FROM tenths, mts_windows(s, 3, max_gap => 0.0999);
SELECT is(count(value), 3 * 58::bigint) FROM tenths, mts_unnest(mts_resample(s, 0.05, 0.1));

-- An even axis of decimals takes constant space, and its places equal those of the rows.
SELECT is(pg_column_size(mts_agg(start + i / 50.0, i)), pg_column_size(mts_agg(i, i)))
FROM unnest('{0,-7.001,1700000000}'::numeric[]) start, generate_series(1, 1000) i GROUP BY start;
SELECT is(ARRAY[mts_set_time(mts_agg(i, i), 0.1, 0.1), mts_agg_binned(0.1, i / 10.0 + 0.01, i),
                mts_resample(mts_agg(i / 10.0, i), 0.1)],
    array_fill(mts_agg(i / 10.0, i), '{3}'), 'the third tenth is 0.3')
FROM generate_series(1, 1000) i;
SELECT is(array_agg(at ORDER BY step), '{0.3,0.4,0.5,0.6,0.7}')
FROM mts_unnest(mts_slice(mts_set_time('[1,2,3,4,5,6,7]', 0.1, 0.1), 3, 7));

-- A zoneless log across both clock changes.
SET TimeZone = 'America/New_York';
CREATE TABLE log AS
SELECT day, day + i * interval '10 min' AS ts, i
FROM unnest('{2014-03-09,2014-11-02}'::timestamp[]) day, generate_series(1, 30) i;
SELECT is(count(*), 20::bigint, 'each window joins back to its own last row')
FROM (SELECT mts_agg(ts, i) AS s FROM log GROUP BY day) d
CROSS JOIN mts_windows(s, '30 min') w JOIN log ON ts::timestamptz = w.end_time AND i = w.last;
SELECT is(array_agg(i - w.last), array_fill(0::bigint, '{20}'), 'and to no other, by its zoneless time')
FROM (SELECT mts_agg(ts, i) AS s FROM log GROUP BY day) d
CROSS JOIN mts_windows(s, '30 min') w JOIN log ON ts = mts_last_timestamp(w.series);
SELECT is(count(*) FILTER (WHERE mts_slice(s, during) IS DISTINCT FROM
    (SELECT mts_agg(ts, 'i', i, 'j', -i) FROM log WHERE ts::timestamptz <@ during)), 0::bigint,
    'a slice has the rows whose cast times lie in its range')
FROM (SELECT mts_agg(ts, 'i', i, 'j', -i) AS s FROM log) d, log a, log b,
    unnest('{[],()}'::text[]) bounds,
    tstzrange(least(a.ts::timestamptz, b.ts::timestamptz),
              greatest(a.ts::timestamptz, b.ts::timestamptz), bounds) during;
SELECT is(count(*) FILTER (WHERE mts_range(w.series) <>
    (SELECT tstzrange(min(time), max(time), '[]') FROM mts_unnest(w.series))), 0::bigint,
    'a range reaches from the earliest cast time to the latest')
FROM (SELECT mts_agg(ts, i) AS s FROM log) d, mts_windows(s, 4, 1) w;
SELECT is(mts_length(mts_slice(s, mts_range(s))), 2::bigint, 'also at the ends of time')
FROM (SELECT '{"time":["4000-01-01T00:00:00 BC","294276-12-30T00:00:00"],"values":[1,2]}'::mts) d(s);
SELECT throws_ok('SELECT mts_last_timestamp(s) FROM one', '22023');
RESET TimeZone;

-- Parts of a long stored series equal those of one in memory, and cost few pages.
CREATE VIEW computed AS
SELECT mts_agg(timestamptz '2027-01-01' + (i + i % 2 / 4.0) * interval '1 s', 'x', i / 3.0, 'y', -i) AS s
FROM generate_series(1, 100000) i
UNION ALL
SELECT mts_set_time(mts_pivot(i % 20, 'sensor ' || i / 20, i), timestamptz '2027-01-01', '1 s')
FROM generate_series(0, 19999) i;
CREATE TABLE stored AS TABLE computed;
SELECT bag_eq(format(parts, 'stored'), format(parts, 'computed'), 'slices of TOAST')
FROM (VALUES ($$SELECT mts_shape(s), mts_channels(s), mts_range(s), mts_slice(s, 3, 9) a, mts_tail(s, 7) b,
    mts_tail(s, '9 s'), mts_slice(s, '[2027-01-01 00:00:05,2027-01-01 00:10)') FROM %s$$)) q (parts);
CREATE FUNCTION pages_for(call text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE format('EXPLAIN (ANALYZE, BUFFERS, FORMAT json) SELECT %s FROM stored LIMIT 1', call) INTO plan;
    RETURN (plan -> 0 -> 'Plan' ->> 'Shared Hit Blocks')::int + (plan -> 0 -> 'Plan' ->> 'Shared Read Blocks')::int;
END $$;
SELECT cmp_ok(pages_for(call) * 10, '<', pages_for('mts_hash(s)'), call || ' reads few pages')
FROM unnest(ARRAY['mts_length(s)', 'mts_range(s)', 'mts_tail(s, 100)', 'mts_slice(s, 5000, 5100)']) call;

SET search_path = '';
SELECT public.mts_sce(public.mts_tail(public.mts_agg(i, 'x', i), '2')) AS events
FROM pg_catalog.generate_series(1, 3) i \gset
RESET search_path;
SELECT is(:'events'::text, 'U', 'no search_path is needed');

-- .ts files
SELECT is((SELECT string_agg(concat_ws(' ', id, series, label), '; ') FROM mts_parse_ts(file)), expected, what)
FROM (VALUES
    (E'@CLASSLABEL false\r\n@DATA\r\n1,?,3:4,5,6\r\n', '1 [[1,null,3],[4,5,6]]', 'CRLF and capitals'),
    (E'\uFEFF# note\n@classLabel true Banana\n@data\n1,2:Banana\n\n 3 , NaN,-1e2 : läuft ', '1 [1,2] Banana; 2 [3,null,-100] läuft', 'a byte order mark, blanks and labels'),
    (E'@targetLabel true\r@classLabel false\r@data\r1,2:0.25', '1 [1,2] 0.25', 'a target'),
    (E'@classLabel false\n@data\n1,2::3', '1 [[1,2],[null,null],[3,null]]', 'short channels'),
    (E'@data\n', NULL, 'no rows'),
    (E'@timeStamps true\n@classLabel true up\n@data\n(2024-05-01 08:00:00,1.5),(2024-05-01 08:01:00,2.5):up',
        '1 {"time":["2024-05-01T08:00:00","2024-05-01T08:01:00"],"values":[[1.5,2.5]]} up', 'timestamps'),
    (E'@timeStamps true\n@data\n(2,1),(0,?):(1,5)', '1 {"time":[0,1,2],"values":[[null,null,1],[null,5,null]]}', 'channels at different times')
) cases (file, expected, what);
SELECT throws_ok(format('SELECT mts_parse_ts(%L)', file), '22P02', message) FROM (VALUES
    (E'@dimensions 3\n@classLabel true a\n@data\n1,2:3,4:a', 'line 4 of the .ts file has 2 channels before its label, but should have 3'),
    (E'@data\n1,2\n1,x2', 'line 3 of the .ts file has "x2" where a finite number should be'),
    (E'@data\n1,\n2', 'line 2 of the .ts file has "" where a finite number should be'),
    (E'@data\n1,inf', 'line 2 of the .ts file has "inf" where a finite number should be'),
    (E'@classLabel true a\n@data\n1,2', 'line 3 of the .ts file has no label: "1,2"'),
    (E'@equalLength true\n@seriesLength 3\n@data\n1,2', 'line 4 of the .ts file has 2 values in channel 1, but @seriesLength is 3'),
    ('Libras_TRAIN.ts', 'line 1 of the .ts file comes before @data but is no @tag: "Libras_TRAIN.ts"'),
    ('', 'the .ts file has no @data line')
) bad (file, message);

SELECT * FROM finish();
