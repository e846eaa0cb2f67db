-- What must hold for every method.
SELECT plan(117);

CREATE TABLE methods AS SELECT method FROM mts_options() WHERE option = 'class_weight' ORDER BY 1;
CREATE TABLE waves AS
SELECT i AS id, wave(i % 3, i) AS series, chr(97 + i % 3) AS label, i % 3 AS kind
FROM generate_series(1, 30) i;
CREATE TABLE models AS
SELECT method, mts_fit(method, mts_rename(series, '{x,y}'), label) AS model FROM methods, waves GROUP BY method;

CREATE TABLE ramps AS
SELECT '[[1,2,3,4,5,6,7,8,9,10],[0,0,0,0,0,0,0,0,0,0]]'::mts AS series, 'up' AS label FROM generate_series(1, 20)
UNION ALL
SELECT '[[10,9,8,7,6,5,4,3,2,1],[0,0,0,0,0,0,0,0,0,0]]', 'down' FROM generate_series(1, 20);
SELECT is(count(*) FILTER (WHERE mts_predict(model, series) = label), 40::bigint, method || ': singular features')
FROM (SELECT method, mts_fit(method, series, label) AS model FROM methods, ramps GROUP BY method) m, ramps
GROUP BY method;

SELECT ok(abs((mts_predict_proba(mts_fit(method, '[1,3,2,5,4,6,1,2,9,3]', label), '[1,3,2,5,4,6,1,2,9,3]') -> 'a')::float8 - 0.5) < 0.01,
          method || ': nothing to learn gives 0.5')
FROM methods, unnest('{a,a,b,b}'::text[]) label GROUP BY method;

SELECT is(mts_describe(mts_fit(method, series, CASE id WHEN 1 THEN 'alone' ELSE label END)) -> 'labels',
          '["a","alone","b","c"]', method || ': a class of one row')
FROM methods, waves GROUP BY method;

SELECT is(mts_predict(mts_fit(method, wave(kind, id, 20 + id), label), wave(1, 0, 33)), 'b', method || ': unequal lengths')
FROM methods, waves GROUP BY method;

SELECT is(string_agg(mts_predict(model, wave(kind, 99, 24, 1)), '' ORDER BY kind), 'abc', method || ': a glitch of ' || glitch || ' in training')
FROM (SELECT method, glitch,
             mts_fit(method, CASE id WHEN 4 THEN (a[:9] || glitch || a[11:])::mts ELSE a::mts END, label) AS model
      FROM methods, unnest('{65535,-3.4e38}'::float8[]) glitch, waves, LATERAL (SELECT wave(kind, id, 24, 1)::float8[]) w (a)
      GROUP BY method, glitch) m, generate_series(0, 2) kind
GROUP BY method, glitch;

SELECT at_each_level(1, $$
    SELECT is(string_agg(DISTINCT kind || mts_predict(model, wave(kind, 99)), ' '), '0a 1b 2c', 'every method predicts')
    FROM models, generate_series(0, 2) kind$$);

-- Channels, length and rate.
SELECT is(mts_transform(model, mts_select(mts_rename(wave(1, 0, 24, 3), '{x,y,z}'), '{z,y,x}'::text[])),
          mts_transform(model, wave(1, 0)), method || ': channels match by name, else by position')
FROM models;
SELECT is(mts_transform(model, '[[null,1,2,3,null,null,6,7,8,9,10,9,8,7,6,null],[5,5,5,5,5,5,5,5,null,5,5,5,5,5,5,5]]'),
          mts_transform(model, '[[1,1,2,3,4,5,6,7,8,9,10,9,8,7,6,6],[5,5,5,5,5,5,5,5,5,5,5,5,5,5,5,5]]'),
          method || ': missing values are interpolated')
FROM models;
SELECT matches(outcome(format('SELECT mts_predict(%L::bytea, wave(0, 0, %s, %s))', model, 48 / channels, channels)),
               format('^22000 the series has %s channels?, but the training rows have 2', channels),
               method || ': same size, other shape')
FROM models, unnest('{1,3}'::int[]) channels;
SELECT is(mts_check(model, mts_rename(wave(0, 0, 24, 1), '{x}')),
          CASE WHEN method <> 'grucm' THEN 'the series has no channel "y"' END, method || ': an absent channel')
FROM models;
SELECT is(ARRAY[mts_check(model, wave(0, 0, 11)), mts_check(model, wave(0, 0, 12)), mts_check(model, '[[],[]]')],
          ARRAY['the series has 11 steps, but the model needs at least 12', NULL, 'the series has no values'],
          method || ': half the shortest length is the least')
FROM models;
SELECT is(mts_predict(model, array_fill(1e39::float8, '{2,24}')::mts), NULL, method || ': a value beyond float4 has no answer')
FROM models;

-- What was learned.
SELECT is((SELECT count(*) FROM mts_features(model))::int, cardinality(mts_transform(model, wave(0, 0))),
          method || ': one feature row for each element of the transform')
FROM models;
SELECT ok(bool_and(e.label = 'b' AND (e.first IS NULL OR e.first BETWEEN 1 AND e.last AND e.last <= 24)) AND count(e.first) > 0,
          method || ': the evidence lies within the series')
FROM models LEFT JOIN mts_explain(model, wave(1, 0)) e ON true GROUP BY method;

-- The same bytes, however the rows arrive.
SELECT ok(mts_fit(method, mts_rename(series, '{x,y}'), label ORDER BY md5(id::text)) = model, method || ': shuffled rows')
FROM models, waves GROUP BY method, model;
SET mtsmine.threads = 1;
SELECT format('SELECT ok(mts_fit(%L, mts_rename(series, ''{x,y}''), label) = %L::bytea, %L) FROM waves',
              method, model, method || ': one thread')
FROM models \gexec

SELECT is(mts_predict(mts_refit(model, series, label), wave(2, 0)), 'c', method || ': refit')
FROM models, waves GROUP BY method;
SELECT ok(abs(mts_predict_value(mts_fit_regressor(method, series, 1e6 + 10 * kind), wave(2, 0)) - 1000020) < 5,
          method || ': regression in the unit of the target')
FROM methods, waves GROUP BY method;

SELECT * FROM finish();
