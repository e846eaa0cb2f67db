-- GRU-CM through SQL. What holds for every method is tested in methods.sql.
SELECT plan(31);
SELECT setseed(0.4);

-- Every sensor carries a wave of the given period, under noise.
CREATE FUNCTION tone(period float8, sensors text[], steps int DEFAULT 24) RETURNS mts
LANGUAGE sql AS $$
    SELECT mts_pivot(t, sensor, sin(2 * pi() * (t / period + phase)) + random() - 0.5)
    FROM random() phase, unnest(sensors) sensor, generate_series(1, steps) t
$$;
CREATE FUNCTION hit_rate(model bytea, source regclass) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
    result float8;
BEGIN
    EXECUTE format('SELECT avg((mts_predict($1, series) = label)::int) FROM %s', source)
        INTO result USING model;
    RETURN result;
END
$$;
-- A setting of mts_describe, wherever it stands.
CREATE FUNCTION fact(model bytea, name text) RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_path_query_first(mts_describe(model), ('strict $.**.' || name)::jsonpath,
                                  silent => true)
$$;

CREATE TABLE kinds (label text, period float8);
INSERT INTO kinds VALUES ('fast', 4), ('slow', 12);
CREATE TABLE fleet AS
SELECT label, tone(period, string_to_array((ARRAY['a,b', 'b,c', 'c,d', 'd,a,b'])[i % 4 + 1], ','),
                   20 + i % 9) AS series
FROM kinds, generate_series(1, 60) i;
CREATE TABLE new_sets AS
SELECT label, tone(period, string_to_array((ARRAY['a,c', 'b', 'a,b,c,d'])[i % 3 + 1], ',')) AS series
FROM kinds, generate_series(1, 30) i;
CREATE TABLE fitted AS SELECT mts_fit('grucm', series, label) AS model FROM fleet;

-- Sets of sensors
SELECT cmp_ok(hit_rate(model, 'new_sets'), '>=', 0.95::float8, 'sets that it never saw') FROM fitted;
SELECT is(fact(model, 'channels'), '["a", "b", "c", "d"]', 'the union of the names') FROM fitted;
SELECT is(mts_transform(model, mts_select(s, ARRAY['c', 'a'])),
          mts_transform(model, mts_select(s, ARRAY['a', 'unknown', 'c'])),
          'order and unknown sensors change nothing')
FROM fitted, tone(4, '{a,c,unknown}') s;
SELECT throws_ok($$SELECT mts_predict(model, tone(4, '{x,y}')) FROM fitted$$, '22000', NULL,
                 'no known sensor');
SELECT cmp_ok(hit_rate(mts_fit('grucm', series, label, options), 'new_sets'), '>=', 0.9::float8,
              options::text)
FROM fleet, unnest(ARRAY[
    '{"conditioning": "none", "epochs": 30}', '{"conditioning": "embedding", "epochs": 30}',
    '{"layers": 2, "hidden": 19, "readout": "last", "epochs": 30}',
    '{"one_set_batches": true, "vector_rate": 0.01, "batch_size": 13, "epochs": 30}'
]::jsonb[]) options GROUP BY options;

-- Only the set of sensors tells these apart, since an absent sensor reads as its mean.
CREATE TABLE sets_alone AS
SELECT label, series FROM generate_series(1, 20), (VALUES
    ('one', '{"channels": ["a"], "values": [[1, 1, 1]]}'::mts),
    ('two', '{"channels": ["a", "b"], "values": [[1, 1, 1], [2, 2, 2]]}')) v (label, series);
SELECT is(hit_rate(mts_fit('grucm', series, label,
                           jsonb_build_object('conditioning', conditioning, 'hide', 0)),
                   'sets_alone'), expected, conditioning || ' on sets alone')
FROM sets_alone, (VALUES ('gnn', 1::float8), ('embedding', 1), ('none', 0.5)) v (conditioning, expected)
GROUP BY conditioning, expected;

SELECT is(mts_transform(model, '[[1, 2, 3], [7, 7, 7]]'), mts_transform(model, '[[1, 2, 3], [0, 9, 4]]'),
          'a sensor that was constant in training has no say')
FROM (SELECT mts_fit('grucm', ARRAY[[i, 2, 3], [7, 7, 7]]::mts, i > 2) AS model
      FROM generate_series(1, 4) i) f;

-- Training
SELECT cmp_ok((fact(model, 'loss') -> -1)::float8, '<', (fact(model, 'loss') -> 0)::float8 / 2,
              'the loss falls') FROM fitted;
SELECT is(jsonb_array_length(fact(mts_fit('grucm', series, label, '{"epochs": 7, "validation": 0}'),
                                  'loss')), 7, 'a loss for each epoch') FROM fleet;
SELECT ok(fact(model, 'layers') = '3' AND fact(model, 'hidden') = '128'
          AND fact(model, 'batch_size') = '64' AND fact(model, 'learning_rate') = '0.0001'
          AND cardinality(mts_transform(model, tone(4, '{a}'))) = 128, 'the paper preset')
FROM (SELECT mts_fit('grucm', series, label, '{"preset": "paper", "epochs": 1}') AS model FROM fleet) f;

CREATE TABLE wild AS
SELECT mts_fit('grucm', series, label, '{"learning_rate": 1000, "epochs": 30}') AS model FROM fleet;
SELECT cmp_ok(fact(model, 'reduced_learning_rate')::float8, '<=', 1::float8, 'divergence lowers the rate')
FROM wild;
SELECT cmp_ok(hit_rate(model, 'new_sets'), '>=', 0.9::float8, 'and training recovers') FROM wild;

CREATE TABLE coin_flips AS
SELECT (i % 2)::text AS label, tone(5, '{a,b}') AS series, i > 300 AS is_test
FROM generate_series(1, 400) i;
CREATE TABLE guesser AS SELECT mts_fit('grucm', series, label) AS model FROM coin_flips WHERE NOT is_test;
SELECT cmp_ok(avg(abs((mts_predict_proba(model, series) -> '0')::float8 - 0.5)), '<', 0.15::float8,
              'random labels leave it unsure') FROM guesser, coin_flips WHERE is_test;

CREATE FUNCTION fit_on(threads int) RETURNS bytea LANGUAGE sql AS $$
    SELECT set_config('mtsmine.threads', threads::text, true);
    SELECT mts_fit('grucm', series, label, '{"hidden": 64, "batch_size": 40, "epochs": 5}')
    FROM (SELECT * FROM fleet ORDER BY random()) shuffled
$$;
SELECT ok(fit_on(1) = fit_on(3), 'the same bytes on any number of threads');

-- Long series
CREATE TABLE long_rows AS
SELECT label, tone(period, '{a}', 3000 + 500 * (i % 3)) AS series, i > 8 AS is_test
FROM kinds, generate_series(1, 12) i;
CREATE VIEW long_test AS SELECT * FROM long_rows WHERE is_test;
SELECT is(hit_rate(mts_fit('grucm', series, label), 'long_test'), 1::float8,
          'frames keep the speed of a wave') FROM long_rows WHERE NOT is_test;
SET mtsmine.fit_memory = '8MB';
SELECT is(hit_rate(mts_fit('grucm', series, label, '{"stride": 1, "hidden": 16, "epochs": 40}'),
                   'long_test'), 1::float8, 'without frames, memory is still bounded')
FROM long_rows WHERE NOT is_test;
SELECT throws_ok($$SELECT mts_fit('grucm', series, label, '{"layers": 8, "hidden": 512}') FROM fleet$$,
                 '54000', NULL, 'a network that is too big');
RESET mtsmine.fit_memory;
SELECT throws_ok($$SELECT mts_fit('grucm', array_fill(i, '{4097, 2}')::mts, i)
                   FROM generate_series(1, 2) i$$,
                 '54000', 'grucm takes at most 4096 sensors, but the rows have 4097');

-- Fine-tuning
CREATE TABLE more_kinds AS
SELECT label, tone(period, '{a,c}') AS series
FROM (TABLE kinds UNION ALL VALUES ('brisk', 7)) k, generate_series(1, 25);
SELECT cmp_ok(hit_rate(mts_refit(model, series, label), 'more_kinds'), '>=', 0.9::float8,
              'a refit learns a label that sorts first') FROM fitted, more_kinds;
SELECT cmp_ok(hit_rate(mts_refit(model, series, label), 'new_sets'), '>=', 0.95::float8,
              'a refit on a few rows forgets nothing')
FROM fitted, (SELECT label, tone(period, '{d}') AS series FROM kinds, generate_series(1, 3)) few;

CREATE FUNCTION confidence(model bytea) RETURNS float8 LANGUAGE sql AS $$
    SELECT avg((mts_predict_proba(model, series) -> label)::float8) FROM new_sets
$$;
SELECT cmp_ok(abs(confidence(mts_refit(model, tone(4, '{d}'), 'fast'::text)) - confidence(model)),
              '<', 0.03::float8, 'a refit on one row keeps the probabilities')
FROM fitted GROUP BY model;
CREATE TABLE ignorant AS
SELECT mts_fit('grucm', series, CASE WHEN random() < 0.5 THEN 'fast' ELSE 'slow' END) AS classifier,
       mts_fit_regressor('grucm', series, 4 + 8 * random()) AS regressor
FROM fleet;
SELECT cmp_ok(confidence(mts_refit(classifier, series, label)), '>', 0.85::float8,
              'an unsure model grows sure on good rows') FROM ignorant, fleet;
SELECT cmp_ok(avg(abs(mts_predict_value(model, series) - period)), '<', 1::float8,
              'and a flat regression regains its slope')
FROM (SELECT mts_refit(regressor, series, period) AS model FROM ignorant, fleet JOIN kinds USING (label)) f,
     new_sets JOIN kinds USING (label);
SELECT throws_ok($$SELECT mts_refit(model, series, label, '{"hidden": 5}') FROM fitted, fleet$$,
                 '22023', NULL, 'a refit keeps the shape');

-- Explanations: the label, or the target, is a bump in steps 21 to 30 of the second of three sensors.
CREATE TABLE bumps AS
SELECT i, i % 2 AS height,
       mts_agg(t, 'a', random(), 'b', random() + 2 * (i % 2) * (t BETWEEN 21 AND 30)::int,
               'c', random()) AS series
FROM generate_series(1, 100) i, generate_series(1, 50) t GROUP BY i;
SELECT results_eq(
    format($$SELECT channel, first, last, contribution > 0
             FROM (SELECT %s('grucm', series, height, '{"hide": 0}') AS model FROM bumps) f, bumps,
                  mts_explain(model, mts_select(series, ARRAY['c', 'b']))
             WHERE i = 1 AND rank = 1$$, fit),
    $$VALUES ('b', 21::bigint, 30::bigint, true)$$, fit || ' is explained by the bump')
FROM unnest(ARRAY['mts_fit', 'mts_fit_regressor']) fit;

SELECT * FROM finish();
