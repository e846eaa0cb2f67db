-- Spans that the caller gives to mts_svg. The picture is read through an XML parser.
SET timezone = 'Asia/Tokyo';
SELECT plan(11);

CREATE FUNCTION found(svg text, path text) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT value FROM xmltable(XMLNAMESPACES('http://www.w3.org/2000/svg' AS s),
                                        path PASSING xmlparse(DOCUMENT svg) COLUMNS value text PATH '.'));
CREATE FUNCTION bands(svg text, attribute text) RETURNS text[] LANGUAGE sql
RETURN found(svg, '//s:rect[@fill-opacity]/@' || attribute);

CREATE TABLE t AS
SELECT mts_agg(to_timestamp(i), (i BETWEEN 41 AND 60)::int * 9 + i % 2) AS s FROM generate_series(1, 101) i;
CREATE TABLE marked AS
SELECT s, (SELECT jsonb_agg(g) FROM mts_segments(s) g) AS spans FROM t;

SELECT is(round(w[1]::numeric / w[2]::numeric, 2), round(39 / 19.0, 2), 'bands are as wide as their spans')
FROM marked, bands(mts_svg(s, spans), 'width') w;
SELECT ok(f[1] = f[3] AND f[1] <> f[2], 'a state has one colour') FROM marked, bands(mts_svg(s, spans), 'fill') f;
SELECT is(mts_svg(s, spans => '{"first": 3, "last": 9}'),
          mts_svg(s, spans => '[{"start_time": "1970-01-01 00:00:02.5Z", "end_time": "1970-01-01 09:00:09"}]'),
          'times mark the same as steps') FROM t;
SELECT is(cardinality(bands(mts_svg(mts_slice(s, 50, 101), spans), 'x')), 2, 'a slice shows its own spans') FROM marked;
SELECT ok('</text><script>&' = ANY (found(mts_svg(s, spans => '{"first": 1, "last": 2, "label": "</text><script>&"}'),
                                          '//s:text')), 'a label stays text') FROM t;
SELECT is(mts_svg(s, NULL::jsonb), mts_svg(s), 'no spans') FROM t;
SELECT is(mts_svg(s, spans => '[{"first": null, "last": null}, {"first": 1e30, "last": 1e31}]'), mts_svg(s),
          'spans with no step are left out') FROM t;
SELECT throws_ok($$SELECT mts_svg(s, spans => '[{"first": 1}]') FROM t$$, '22023');
SELECT throws_ok($$SELECT mts_svg(s, spans => '7') FROM t$$, '22023');
SELECT throws_ok($$SELECT mts_svg(s, spans => '[[1, 2]]') FROM t$$, '22023');
SELECT throws_ok($$SELECT mts_svg(s, to_jsonb(array_fill(1, '{10001}'))) FROM t$$, '54000');

SELECT * FROM finish();
