-- What is particular to SJS: shapelets that can be seen and found, and joins that are reused.
SELECT plan(29);

-- Even rows have a burst of 12 steps in their second channel.
CREATE TABLE strokes AS
SELECT id, at, CASE id % 2 WHEN 0 THEN 'knock' ELSE 'ok' END AS label,
       mts_agg(timestamptz '2027-01-01' + t * interval '1 s',
               'force', 500 + 10.0 * hashint4(id * 1000 + t) / 2 ^ 31,
               'current', sin(t / 9.0 + id) + 0.2 * hashint4(t - id * 1000) / 2 ^ 31
                   + CASE WHEN id % 2 = 0 AND t - at BETWEEN 0 AND 11 THEN 2 * sin(t - at) ELSE 0 END) AS series
FROM (SELECT id, 10 + id * 37 % 120 AS at FROM generate_series(1, 260) id) s, generate_series(1, 150) t
GROUP BY id, at;

CREATE TABLE models AS
SELECT name, mts_fit('sjs', series, label, options) AS model
FROM strokes, (VALUES ('default', '{}'::jsonb), ('paper', '{"preset":"paper"}')) v(name, options)
WHERE id <= 30 GROUP BY name;

CREATE FUNCTION detail(model bytea, name text) RETURNS float8
RETURN (mts_describe(model) -> 'details' -> name)::float8;

SELECT cmp_ok(avg((mts_predict(model, series) = label)::int), '>=', 0.95, name || ': finds a planted shape')
FROM models, strokes WHERE id > 220 GROUP BY name;

SELECT cmp_ok(avg((channel LIKE '%current%' AND first <= at + 11 AND last >= at AND last - first < 40)::int),
              '>=', 0.9, name || ': the densest evidence is on it')
FROM (SELECT DISTINCT ON (name, id) name, at, e.* FROM models, strokes, mts_explain(model, series, merged => false) e
      WHERE id > 220 AND id % 2 = 0 ORDER BY name, id, contribution / (last - first + 1) DESC) s
GROUP BY name;

SELECT ok(bool_and(e.start_time = timestamptz '2027-01-01' + e.first * interval '1 s'), 'reasons have times')
FROM models, strokes, mts_explain(model, series) e WHERE id = 222;

-- A published shapelet is an excerpt of a training row, and its feature the usual distance over sqrt(length).
CREATE TABLE published AS
SELECT f.* FROM models, mts_features(model) f WHERE name = 'paper' AND feature % 10 = 1;
SELECT cmp_ok(max(nearest), '<', 1e-3::float8, 'patterns are in the user''s units')
FROM (SELECT min(mts_distance(pattern, mts_select(series, mts_channels(pattern)), false)) AS nearest
      FROM published, strokes WHERE id <= 30 GROUP BY feature) s;
SELECT cmp_ok(max(abs((mts_transform(model, series))[feature]
                      - mts_distance(pattern, mts_select(series, mts_channels(pattern))) / sqrt(mts_length(pattern)))),
              '<', 1e-4::float8, 'features agree with mts_distance')
FROM models, published, strokes WHERE name = 'paper' AND id = 222;

SELECT ok(jsonb_typeof(options -> 'length') = 'number' AND jsonb_typeof(options -> 'threshold') = 'number'
          AND options ->> 'head' = 'svm', 'the preset reports what it validated')
FROM (SELECT mts_describe(model) -> 'options' AS options FROM models WHERE name = 'paper') s;

SELECT is(cardinality(mts_transform(mts_fit('sjs', series, label, jsonb_build_object('shapelets', n)), min(series::text)::mts)),
          3 * n, n || ' shapelets give three features each')
FROM strokes, unnest('{1,32,33}'::int[]) n WHERE id <= 8 GROUP BY n;

-- With more rows than key series.
CREATE TABLE earlier AS SELECT mts_fit('sjs', series, label, '{"shapelets":320}') AS model FROM strokes WHERE id <= 200;
CREATE TABLE later AS
SELECT mts_refit(model, series, label) AS refit, mts_fit('sjs', series, label, '{"shapelets":320}') AS fresh
FROM earlier, strokes WHERE id <= 220;
SELECT is(detail(fresh, 'joins_made'), detail(model, 'joins_made'), 'more rows make no more joins') FROM earlier, later;
SELECT cmp_ok(detail(refit, 'cells_joined'), '<', detail(fresh, 'cells_joined') / 3, 'a refit saves two thirds of the cells')
FROM later;
SELECT ok(bool_and(mts_predict(refit, series) = label), 'and predicts as well') FROM later, strokes WHERE id > 220;
SELECT is(detail(mts_refit(model, series, CASE label WHEN 'ok' THEN 'knock' ELSE 'ok' END), 'joins_reused'), 0::float8, 'relabelled rows are joined afresh')
FROM earlier, strokes WHERE id <= 200;

SELECT cmp_ok(corr(mts_predict_value(model, series), at), '>', 0.8::float8, 'a regressor learns where the shape is')
FROM (SELECT mts_fit_regressor('sjs', series, at, '{"shapelets":320}') AS model FROM strokes WHERE id <= 200 AND id % 2 = 0) m, strokes
WHERE id > 200 AND id % 2 = 0;

-- Longer than the widest window.
CREATE TABLE long AS SELECT wave(i % 2, i, 20000, 1) AS series, i % 2 AS label FROM generate_series(1, 4) i;
SELECT is(mts_predict(mts_fit('sjs', series, label, options), wave(1, 9, 20000, 1)), '1', 'long series with ' || options::text)
FROM long, unnest(ARRAY['{"shapelets":320}', '{"extraction":"runs","shapelets":20}']::jsonb[]) options GROUP BY options;

-- Long series are read at strides. In noise, one class has a brief knock now and then, and one a slow swell.
CREATE TABLE hours AS
SELECT id, id % 3 AS label, ARRAY(
    SELECT hashint4(id * 100000 + t) / 2 ^ 31 + CASE id % 3
        WHEN 1 THEN CASE WHEN (t + id * 331) % 200 < 12 THEN 3 * sin((t + id * 331) % 200) ELSE 0 END
        WHEN 2 THEN 0.5 * sin(t / 300.0::float8 + id) ELSE 0 END
    FROM generate_series(1, 9000) t)::mts AS series
FROM generate_series(1, 30) id;
CREATE TABLE hourly AS
SELECT method, mts_fit(method, series, label, options) AS model
FROM hours, (VALUES ('sjs', '{"shapelets":640}'::jsonb), ('rocket', '{}')) v(method, options)
WHERE id <= 18 GROUP BY method;
SELECT cmp_ok(avg((mts_predict(model, series) = label::text)::int), '>=', 0.9, method || ' finds brief and slow shapes in long series')
FROM hourly, hours WHERE id > 18 GROUP BY method;

-- A glitch compresses the far end of its channel's scale, which a pattern must undo.
CREATE TABLE glitched AS
SELECT id % 2 AS label, ARRAY(SELECT CASE WHEN id = 1 AND t = 2 THEN 65535 ELSE sin(id + t * (1 + id % 2)) END
                              FROM generate_series(1, 3) t)::mts AS series
FROM generate_series(1, 20) id;
CREATE TABLE excerpts AS
SELECT pattern FROM mts_features((SELECT mts_fit('sjs', series, label, '{"shapelets":320}') FROM glitched))
WHERE description LIKE 'distance%(levels%';
SELECT cmp_ok(abs(max(value) / 65535 - 1), '<', 1e-4::float8, 'a pattern shows a glitch at its own size')
FROM excerpts, unnest(pattern::float8[]) value;

-- A window chosen for short rows says nothing about long ones.
CREATE TABLE sized AS SELECT n, wave(i % 2, i, n, 1) AS series, i % 2 AS label
FROM generate_series(1, 6) i, unnest('{2,200,220}'::int[]) n;
CREATE TABLE by_size AS SELECT n, mts_fit('sjs', series, label, '{"extraction":"runs"}') AS model FROM sized GROUP BY n;
SELECT cmp_ok((mts_describe(mts_refit(model, series, label)) #>> '{options,length}')::int, '>=', 10,
              'a refit on far longer rows chooses its length anew')
FROM by_size m, sized s WHERE m.n = 2 AND s.n = 200;
SELECT is(mts_describe(mts_refit(model, series, label)) #> '{options,length}', mts_describe(model) #> '{options,length}',
          'a refit on slightly longer rows keeps it')
FROM by_size m, sized s WHERE m.n = 200 AND s.n = 220 GROUP BY model;
SELECT cmp_ok((mts_describe(mts_refit(model, series, label, '{"length":"auto"}')) #>> '{options,length}')::int, '>=', 10,
              'a length that was given is not taken for a validated one')
FROM (SELECT mts_fit('sjs', series, label, '{"extraction":"runs","length":4}') AS model FROM sized WHERE n = 200) m, sized
WHERE n = 200;

SELECT is(mts_transform(mts_fit('sjs', series, label, mts_describe(model) -> 'options'), wave(0, 9, n, 1)),
          mts_transform(model, wave(0, 9, n, 1)), 'the options described give the same features at length ' || n)
FROM by_size JOIN sized USING (n) GROUP BY n, model;
SELECT is(mts_predict(mts_fit('sjs', series, label, options), wave(1, 9, 20000, 1)), '1', 'the longest window with ' || options::text)
FROM long, unnest(ARRAY['{"length":4096,"shapelets":32}', '{"length":4096,"extraction":"runs","shapelets":20}']::jsonb[]) options
GROUP BY options;

SELECT * FROM finish();
