-- Sparklines and SVG pictures. An SVG is always read through an XML parser, so it must be well formed.

-- Other server encodings. These come first, since the plan lasts for one connection.
\set home :DBNAME
CREATE DATABASE pictures_latin1 ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0;
CREATE DATABASE pictures_ascii ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0;
\connect pictures_latin1
CREATE EXTENSION mtsmine;
SELECT mts_svg(mts_rename('[1]', '{läuft}')) AS latin1, mts_sparkline('[1,2,3,4,5,6,7,8]') AS plain \gset
\connect pictures_ascii
CREATE EXTENSION mtsmine;
SELECT mts_svg(mts_rename('[1]', ARRAY[E'läuft\xff'])) AS ascii \gset
\connect :home

SELECT plan(94);

CREATE FUNCTION found(svg text, path text) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT value FROM xmltable(XMLNAMESPACES('http://www.w3.org/2000/svg' AS s),
                                        path PASSING xmlparse(DOCUMENT svg) COLUMNS value text PATH '.'));
CREATE FUNCTION names(svg text) RETURNS text[] LANGUAGE sql
RETURN found(svg, '//s:text[@font-weight and not(@font-size)]');
CREATE FUNCTION ticks(svg text) RETURNS text LANGUAGE sql
RETURN array_to_string(found(svg, '//s:text[@font-size=11 and @text-anchor="middle"]'), '|');
CREATE FUNCTION lines(svg text) RETURNS text[] LANGUAGE sql
RETURN found(svg, '//s:path[@class="mts-line"]/@d');
CREATE FUNCTION bands(svg text) RETURNS integer LANGUAGE sql
RETURN cardinality(found(svg, '//s:rect[@fill-opacity]'));

SELECT is(mts_sparkline(series::mts, width), expected, format('%s in %s', series, width)) FROM (VALUES
    ('[1,2,3,4,5,6,7,8]', 60, '▁▂▃▄▅▆▇█'), ('[1,null,8]', 60, '▁ █'), ('[7,7,7]', 60, '▅▅▅'),
    ('[3]', 60, '▅'), ('[]', 60, ''), ('[null,null]', 60, '  '), ('[1,2]', 1, '█'),
    ('[-1.7e308,0,1.7e308]', 60, '▁▅█'), ('[0,5e-324]', 60, '▁█'),
    ('[0,0,0,9,0,0,0,-9,0,0]', 5, '▅█▅▁▅'), ('[[1,2],[2,1]]', 60, E'1 ▁█\n2 █▁'),
    ('{"channels":["温度","a\nb"],"values":[[1,2],[2,1]]}', 60, E'温度 ▁█\na b  █▁')
) cases (series, width, expected);

SELECT is(mts_sparkline(mts_agg(t, v)), '▁▁█' || repeat(' ', 11) || '█▁', 'a gap is blank')
FROM unnest('{1,2,3,15,16}'::int[], '{0,0,1,1,0}'::int[]) u (t, v);
SELECT is(mts_sparkline(mts_agg(t, v)), '▁▁████▁', 'a short pause is not')
FROM unnest('{1,2,3,6,7}'::int[], '{0,0,1,1,0}'::int[]) u (t, v);
SELECT is(mts_sparkline(mts_agg(t + 0.2 * sin(t), t)), '▁▂▃▄▅▆▇█', 'jitter merges no readings')
FROM generate_series(1, 8) t;
SELECT throws_ok(format($$SELECT mts_sparkline('[1]', %s)$$, width), '22023') FROM unnest('{0,-1,10001}'::int[]) width;

SELECT ok(cardinality(found(svg, '/s:svg')) = 1 AND svg !~* 'nan|inf', series) FROM unnest(ARRAY[
    '[]', '[[],[]]', '[1]', '[7,7,7]', '[null,null]', '[1e300,-1e300]', '[-1.7e308,1.7e308]', '[0,5e-324]',
    '[[[1,2],[3,4]],[[5,6],[7,8]]]']) series, mts_svg(series::mts) svg;
SELECT ok(svg !~* 'nan|inf' AND ticks(svg) <> '', 'an axis as wide as float8')
FROM (SELECT mts_svg(mts_agg(t, 1)) AS svg FROM unnest('{-1.7e308,1e308,1.7e308}'::float8[]) t) s;
SELECT is(mts_svg(NULL), NULL, 'no series, no picture');

SELECT is(regexp_replace(array_to_string(lines(mts_svg('[1,2,null,3,null,4,5]')), '|'), '[0-9. ]', '', 'g'),
          'MLMML|Mh', 'missing values break the line, and a lone reading is a dot');
SELECT is(regexp_replace((lines(mts_svg(mts_agg(t, t))))[1], '[0-9. ]', '', 'g'), 'MLLML', 'so does a gap')
FROM unnest('{1,2,3,15,16}'::int[]) t;

CREATE TABLE long AS
SELECT array_agg(CASE WHEN t = 333333 THEN 100 WHEN t = 777777 THEN -100 WHEN t % 7 > 0 THEN sin(t) END)::mts AS s
FROM generate_series(1, 1000000) t;
SELECT cmp_ok(length(mts_svg(s)), '<', 40000, 'a million points make a small file') FROM long;
SELECT is(count(*) FILTER (WHERE abs(y - middle) > 50), 2::bigint, 'that keeps both spikes')
FROM (SELECT m[1]::float8 AS y, avg(m[1]::float8) OVER () AS middle
      FROM long, regexp_matches((lines(mts_svg(s)))[1], '[V ]([0-9.]+)', 'g') m) points;
SELECT is(translate(mts_sparkline(s), '▄▅', ''), '█▁', 'and so does the sparkline') FROM long;

SELECT is(ticks(mts_svg('[4,5,6]')), 'step|1|2|3', 'steps');
SELECT is(ticks(mts_svg(mts_set_time(series::mts, start, step))), expected, format('ticks from %s by %s', start, step))
FROM (VALUES
    ('[1,2]', '0.25', '0.3', '0.25|0.30|0.35|0.40|0.45|0.50|0.55'),
    ('[1]', '2027-01-01T08:00:01', '1 s', '08:00:01|1 Jan 2027'),
    ('[1]', '2027-01-01T08:00:01.25', '1 s', '08:00:01.250000|1 Jan 2027'),
    ('[1,2]', '2027-01-01T08:00:00', '2 s', '08:00:00.0|1 Jan 2027|08:00:00.5|08:00:01.0|08:00:01.5|08:00:02.0'),
    ('[1,2]', '1969-12-31T23:35:00', '50 min', '23:40|31 Dec 1969|23:50|00:00|1 Jan 1970|00:10|00:20'),
    ('[1,2]', '2026-12-20T00:00:00', '37 days', '21 Dec|2026|28 Dec|4 Jan|2027|11 Jan|18 Jan|25 Jan'),
    ('[1,2]', '2026-10-20T00:00:00', '150 days', 'Nov|2026|Dec|Jan|2027|Feb|Mar'),
    ('[1,2]', '1985-06-01T00:00:00', '17000 days', '1990|2000|2010|2020|2030')
) cases (series, start, step, expected);

CREATE FUNCTION ticks_between(first timestamptz, last timestamptz) RETURNS text LANGUAGE sql
RETURN (SELECT ticks(mts_svg(mts_agg(t, 1))) FROM (VALUES (first), (last)) v (t));
SET timezone = 'America/New_York';
SELECT is(ticks_between('2014-11-02 04:00Z', '2014-11-02 09:00Z'),
          '00:00|2 Nov 2014|01:00|01:00|02:00|03:00|04:00', 'hours run evenly as the clocks go back');
SELECT is(ticks_between('2014-03-07', '2014-03-12'), '7 Mar|2014|8 Mar|9 Mar|10 Mar|11 Mar|12 Mar',
          'days start at midnight as they go forward');
SELECT isnt(ticks_between(first, last), '', format('ticks from %s to %s', first, last)) FROM (VALUES
    (timestamptz '4714-11-24 00:00Z BC', timestamptz '294276-12-31 23:59Z'),
    ('4714-11-24 00:00Z BC', '4714-11-30 00:00Z BC'), ('294276-10-01 00:00Z', '294276-12-31 23:59Z'),
    ('294276-12-31 20:00Z', '294276-12-31 23:59Z')) ends (first, last);
RESET timezone;

SELECT is(names(mts_svg(mts_rename('[1,2]', ARRAY[name]))), ARRAY[coalesce(shown, name)], 'a name stays text')
FROM (VALUES ('</text><script>&amp;"''%s]]>\', NULL), ('läuft 温度 🚶', NULL), (E'a\x01b\nc\x7f', 'a b c '),
             (U&'\FFFF', U&'\FFFD'), (repeat('é', 100000), repeat('é', 77) || '...')) cases (name, shown);

CREATE TABLE one AS SELECT mts_rename('[[1,2],[3,4],[5,6]]', '{x,y,z}') AS s;
SELECT is(names(svg), expected::text[], 'channels ' || expected) FROM one, LATERAL (VALUES
    (mts_svg(s, NULL), '{x,y,z}'), (mts_svg(s, NULL, NULL), '{x,y,z}'), (mts_svg(s, NULL, 'y'), '{y}'),
    (mts_svg(s, channels => '{z,x}'), '{z,x}'), (mts_svg(s, NULL, 3), '{z}'),
    (mts_svg(s, NULL::bytea, ARRAY[2, 1]), '{y,x}'), (mts_svg(s, NULL, ARRAY['x']), '{x}'),
    (mts_svg('[[1],[2],[3]]', NULL, '{3}'), '{channel 3}')) cases (svg, expected);
SELECT throws_ok($$SELECT mts_svg(s, NULL, 'w') FROM one$$, '22023', 'the series has no channel "w"');

-- Only the last of n channels tells the labels apart, by a bump or a dip.
CREATE FUNCTION bump(sign integer, seed integer, n integer) RETURNS mts LANGUAGE sql
RETURN (SELECT array_agg(ARRAY(SELECT CASE WHEN c = n THEN sign * exp((t - 12 - seed % 9) ^ 2 / -8.0) ELSE 0 END::float8
                               FROM generate_series(1, 32) t))::mts FROM generate_series(1, n) c);
CREATE TABLE bumps AS
SELECT seed, sign, bump(sign, seed, 2) AS s, CASE sign WHEN 1 THEN '<up> & away' ELSE 'down' END AS label
FROM generate_series(1, 10) seed, unnest('{1,-1}'::int[]) sign;
CREATE TABLE sample AS SELECT s FROM bumps WHERE seed = 1 AND sign = 1;
CREATE TABLE fitted AS
SELECT method, mts_fit(method, mts_rename(s, '{"a, b",b}'), label) AS model
FROM bumps, (SELECT method FROM mts_options() WHERE option = 'class_weight') methods GROUP BY method;

SELECT alike((found(svg, '/s:svg/s:title'))[1], 'Predicted: <up> & away (probability %', method || ' is captioned')
FROM fitted, sample, mts_svg(s, model) svg;
SELECT is(found(svg, '//s:text[contains(., "–")]'), ARRAY(
              SELECT first || '–' || last FROM (SELECT * FROM mts_explain(model, s)
                  WHERE rank <= 3 OR first IS NOT NULL ORDER BY rank LIMIT 5) e WHERE first IS NOT NULL),
          method || ' lists the spans of mts_explain')
FROM fitted, sample, mts_svg(s, model) svg;
SELECT ok(strpos(array_to_string(found(mts_svg(s, model), '//s:text[@x=44]'), ' '), e.description) > 0,
          'a long description is wrapped, not cut')
FROM fitted, sample, mts_explain(model, s) e WHERE method = 'sjs' AND rank = 1;
SELECT ok(bands(mts_svg(s, model, 2)) > 0, 'spans follow channels by position') FROM fitted, sample WHERE method = 'sjs';
SELECT is(bands(mts_svg(mts_select(mts_rename(s, '{"a, b",b}'), '{2,1}'), model, 'b')), bands(mts_svg(s, model, 2)),
          method || ' follows them by name') FROM fitted, sample;
SELECT mts_save('bumps', model) AS version FROM fitted WHERE method = 'stem' \gset
SELECT is(ARRAY[mts_svg(s, 'bumps'), mts_svg(s, 'bumps', '2'), mts_svg(s, 'bumps', ARRAY[2])],
          ARRAY[mts_svg(s, model), mts_svg(s, model, 2), mts_svg(s, model, 2)], 'a model by name')
FROM fitted, sample WHERE method = 'stem';
SELECT alike(mts_svg(s, (SELECT mts_fit_regressor('stem', s, 100 + sign) FROM bumps)), '%<title>Predicted: 10%',
             'a regressor is captioned with its value') FROM sample;
SELECT throws_ok($$SELECT mts_svg('[[1,2],[1,2],[1,2]]', model) FROM fitted$$, '22000');
SELECT throws_ok($$SELECT mts_svg('[1]', '\x00'::bytea)$$, '22P03');

CREATE TABLE wide AS SELECT sign, seed, bump(sign, seed, 200) AS s FROM generate_series(1, 4) seed, unnest('{1,-1}'::int[]) sign;
SELECT ok(cardinality(names(svg)) = 32 AND 'channel 200' = ANY (names(svg)) AND svg LIKE '%32 of 200 channels%',
          'of many channels, those with evidence are shown')
FROM (SELECT mts_svg(bump(1, 1, 200), mts_fit('stem', s, sign)) AS svg FROM wide) p;
SELECT throws_ok($$SELECT mts_svg(s, NULL, ARRAY(SELECT generate_series(1, 33))) FROM wide$$, '54000');
SELECT alike(mts_sparkline(bump(1, 1, 200)), E'%\n(64 of 200 channels)', 'a sparkline says what it leaves out');

SELECT is(names(:'latin1'), '{läuft}', 'a name in LATIN1');
SELECT is(:'plain'::text, '_.:-=+*#', 'which has no block characters');
SELECT is(names(:'ascii'), ARRAY[U&'läuft\FFFD'], 'bytes in SQL_ASCII');

SELECT is(ARRAY[mts_svg(s, channels => ARRAY['y']), mts_svg(s, channels => 2),
                mts_svg(s, channels => ARRAY[2])],
    array_fill(mts_svg(s, channels => 'y'), '{3}'), 'every form of channels works without a model')
FROM mts_rename('[[1,2],[4,3]]', '{x,y}') s;

SELECT * FROM finish();
