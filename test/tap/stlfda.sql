-- STLFDA through SQL: its options, its choices, its words and awkward tensors.
SELECT plan(57);
SELECT setseed(0.5);

-- Uniform noise, plus a bump of the given height in some channels and steps.
CREATE FUNCTION bump(channels int, steps int, at_channels int4range, at_steps int4range, height float8)
RETURNS mts LANGUAGE sql VOLATILE RETURN ARRAY(
    SELECT ARRAY(SELECT random() + height * (c <@ at_channels AND t <@ at_steps)::int
                 FROM generate_series(1, steps) t)
    FROM generate_series(1, channels) c)::mts;

-- Odd rows train and even rows test.
CREATE TABLE examples (name text, id int, series mts, label text);

CREATE FUNCTION fit(name text, options jsonb DEFAULT '{}') RETURNS bytea LANGUAGE sql RETURN (
    SELECT mts_fit('stlfda', series, label, options) FROM examples e
    WHERE e.name = fit.name AND id % 2 = 1);

CREATE FUNCTION accuracy(name text, options jsonb DEFAULT '{}') RETURNS numeric LANGUAGE sql RETURN (
    WITH m AS MATERIALIZED (SELECT fit(name, options) AS model)
    SELECT avg((mts_predict(model, series) = label)::int) FROM m, examples e
    WHERE e.name = accuracy.name AND id % 2 = 0);

CREATE FUNCTION chosen(name text, options jsonb DEFAULT '{}') RETURNS jsonb LANGUAGE sql
RETURN mts_describe(fit(name, options)) -> 'options';

CREATE VIEW signs AS
SELECT id, CASE WHEN id <= 20 THEN 2 ELSE -2 END AS sign, (id <= 20)::text AS label
FROM generate_series(1, 40) id;

INSERT INTO examples
SELECT name, id, series, label FROM signs, LATERAL (VALUES
    ('plain', mts_rename(bump(4, 20, '[2,2]', '[5,7]', sign), '{a,b,c,d}')),
    ('clip', mts_reshape(bump(20, 6, '[7,8]', '[3,4]', sign), '{4,5}')),
    ('order 5', mts_reshape(bump(24, 4, '[1,2]', '[1,2]', sign), '{2,3,2,2}')),
    ('modes of 1', mts_reshape(bump(3, 1, '[1,1]', '[1,1]', sign), '{1,3,1}')),
    ('one value', bump(1, 1, '[1,1]', '[1,1]', sign)),
    ('long', bump(2, 4000, '[1,1]', '[3001,3040]', sign)),
    ('wide', bump(768, 3, '[100,140]', '[1,3]', sign)),
    ('unequal', bump(2, 10 * (2 + id % 3), '[1,1]', int4range(1, 2 * (2 + id % 3)), sign))
) v(name, series);

SELECT is(accuracy(name, options), 1.0, format('%s tensors with %s', name, options))
FROM (SELECT DISTINCT name FROM examples) n,
     unnest('{"{}", "{\"preset\":\"paper\", \"max_dims\":2}", "{\"flatten\":true}"}'::jsonb[]) options
ORDER BY name;

SELECT is(accuracy('plain', options), 1.0, options::text) FROM unnest(ARRAY[
    '{"preset":"paper"}', '{"head":"ridge"}', '{"head":"svm"}', '{"regularization":0, "dims":1}',
    '{"scale":"channel"}', '{"normalize":true, "sweeps":9}', '{"shifts":2, "shift_range":0.1}'
]::jsonb[]) options;

-- Options
SELECT is(chosen('clip', '{"preset":"paper"}') -> 'dims', '[4,5,6]', 'the preset leaves small modes whole');
SELECT is(chosen('modes of 1', '{"dims":2}') -> 'dims', '[2]', 'one number passes over modes of size 1');
SELECT is(cardinality(mts_transform(fit('clip', '{"dims":[2,3,4]}'), series)), 24, 'dims set the features')
FROM examples WHERE name = 'clip' AND id = 1;
SELECT ok(abs((SELECT sum(x * x) FROM unnest(mts_transform(fit('clip', '{"normalize":true}'), series)) x) - 1) < 1e-5,
          'a normalised projection has length 1')
FROM examples WHERE name = 'clip' AND id = 1;

SELECT throws_ok($$SELECT fit('clip', '{"dims":[2,6,2]}')$$, '22023',
                 'option "dims" asks for shape 2x6x2, but the tensors have shape 4x5x6');
SELECT throws_ok($$SELECT fit('clip', '{"sparsity":[2,2]}')$$, '22023',
                 'option "sparsity" has 2 numbers, but tensors of shape 4x5x6 have 3 modes');
SELECT throws_ok($$SELECT fit('long', '{"dims":[2,300]}')$$, '54000', NULL, 'too many dims');
SELECT throws_like($$SELECT mts_predict(fit('clip'), mts_reshape(series, '{5,4}')) FROM examples WHERE name = 'clip'$$,
                   '%5x4%4x5%', 'a series of another shape');
SELECT throws_like($$SELECT mts_fit('stlfda', CASE id WHEN 9 THEN mts_reshape(series, '{2,10}') ELSE series END, label)
                     FROM examples WHERE name = 'clip'$$, '%2x10%', 'training rows of two shapes');

-- Choices: a pulse at any phase, one or two steps wide.
INSERT INTO examples
SELECT 'periodic', id, ARRAY(SELECT random() / 10 + 3 * ((t + 10 - phase) % 10 <= (sign > 0)::int)::int
                             FROM generate_series(0, 9) t)::mts, label
FROM signs, LATERAL (SELECT id / 2 % 10 AS phase) p
WHERE id % 2 = 0 OR (phase + (sign > 0)::int) % 2 = 0;
SELECT is(accuracy('periodic'), 1.0, 'phases that a class never showed are matched');
SELECT is(chosen('periodic') -> 'shifts', '9', 'by shifts');
SELECT is(chosen('periodic', '{"head":"ridge"}') -> 'shifts', '0', 'which a linear head does without');

INSERT INTO examples
SELECT 'timed', id, bump(1, 10, '[1,1]', int4range(5 + sign, 6 + sign), 5), label FROM signs;
SELECT is(chosen('timed') -> 'shifts', '0', 'no shifts where the time is the answer');
SELECT isnt(chosen('plain') -> 'sparsity', '[0,0]', 'sparse where that costs nothing');

-- The channel that matters is in a unit a million times smaller than the others'.
INSERT INTO examples
SELECT shape::text, id, mts_reshape((bump(1, 8, '[1,1]', '[1,8]', sign)::float8[] || ARRAY(
           SELECT ARRAY(SELECT 1e6 * random() FROM generate_series(1, 8) WHERE id + c > 0)
           FROM generate_series(1, 3) c))::mts, shape::int[]), label
FROM signs, unnest('{"{4}", "{2,2}"}'::text[]) shape;
SELECT is(accuracy(shape), 1.0, 'units are balanced in channels of shape ' || shape)
FROM unnest('{"{4}", "{2,2}"}'::text[]) shape;

-- Words
SELECT is(description, expected, 'what ' || name || ' tensors kept')
FROM (VALUES
    ('plain', '{"dims":1, "sparsity":[1,3]}'::jsonb, 'component (1,1): channels b; steps 5-7'),
    ('plain', '{"dims":1, "sparsity":[1,0], "regularization":100}',
     'component (1,1): channels b; steps mostly 5-7'),
    ('clip', '{"dims":1, "sparsity":[1,2,2]}', 'component (1,1,1): rows 2; columns 2-3; steps 3-4'),
    ('clip', '{"dims":1, "sparsity":4, "flatten":true}', 'component (1): rows 2; columns 2-3; steps 3-4'),
    ('order 5', '{"dims":1, "sparsity":[1,1,1,2,2]}',
     'component (1,1,1,1,1): axis 1 at 1; axis 2 at 1; axis 3 at 1; axis 4 at 1-2; steps 1-2')
) v(name, options, expected), mts_features(fit(name, options));

SELECT results_eq(
    $$SELECT channel, first >= 3001 AND last <= 3040 FROM examples,
      mts_explain(fit('long', '{"dims":1, "sparsity":[1,10]}'), series) WHERE name = 'long' AND id = 2$$,
    $$VALUES ('1', true)$$, 'evidence points to the bump among 4,000 steps');
SELECT results_eq(
    $$SELECT first >= 9, last <= 14 FROM
      mts_explain(fit('plain', '{"dims":1, "sparsity":[1,3]}'), bump(4, 40, '[2,2]', '[9,14]', 2))$$,
    $$VALUES (true, true)$$, 'and counts the steps of a longer series');

-- A regressor finds its projection from bins of the target.
CREATE TABLE heights AS
SELECT id, id / 20.0 AS height, bump(3, 12, '[2,2]', '[4,9]', id / 20.0) AS series FROM generate_series(1, 200) id;
SELECT cmp_ok(sqrt(avg((mts_predict_value(model, series) - height) ^ 2)), '<', 0.35::float8, 'regression')
FROM heights, (SELECT mts_fit_regressor('stlfda', series, height) AS model FROM heights WHERE id % 2 = 1) m
WHERE id % 2 = 0;

-- With one row a label, no held-out row has anything to match, so nothing shows that a smaller
-- model would do.
CREATE TABLE recorded AS
SELECT 'c' || label AS label, bump(12, 20, int4range(label % 12 + 1, label % 12 + 2), '[1,20]', 1 + label / 12) AS series
FROM generate_series(1, 24) label;
SELECT results_eq(
    $$SELECT options -> 'dims', options -> 'sparsity'
      FROM (SELECT mts_describe(mts_fit('stlfda', series, label)) -> 'options' AS options FROM recorded) m$$,
    $$VALUES ('[8,8]'::jsonb, '[0,0]'::jsonb)$$, 'a model does not shrink without evidence');

-- The model stops growing with the rows.
CREATE TABLE many AS
SELECT id, id % 2 AS label, bump(1, 6, '[1,1]', '[2,3]', id % 2) AS series FROM generate_series(1, 6000) id;
SELECT is(octet_length(mts_fit('stlfda', series, label, '{"preset":"paper"}')),
          octet_length(mts_fit('stlfda', series, label, '{"preset":"paper"}') FILTER (WHERE id <= 2000)),
          'the size of a model is capped')
FROM many;

SELECT * FROM finish();
