-- Rare labels, confidence on unseen devices, unfamiliar series, intervals and bounds.
BEGIN;
SELECT plan(28);
SET client_min_messages = warning;
SELECT setseed(0.1) \gset

CREATE FUNCTION noise() RETURNS float8 LANGUAGE sql VOLATILE RETURN sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random());

-- A faint second tone marks a fault in 3% of the rows.
CREATE TABLE tones AS
SELECT id, label, ARRAY(SELECT sin(t / 3.0 + a) + 0.4 * (label = 'fault')::int * sin(t * 1.3 + b) + 0.5 * noise()
                        FROM generate_series(1, 60) t)::mts AS series
FROM (SELECT id, 7 * random() AS a, 7 * random() AS b, CASE id % 33 WHEN 0 THEN 'fault' ELSE 'ok' END AS label
      FROM generate_series(1, 5000) id) s;
CREATE TABLE said AS
SELECT options, label = 'fault' AS fault, mts_predict(model, series) = 'fault' AS said,
       (mts_predict_proba(model, series) ->> 'fault')::float8 AS p
FROM (SELECT options, mts_fit('rocket', series, label, options::jsonb || '{"features":840}') AS model
      FROM tones, unnest(ARRAY['{}', '{"class_weight":"none"}', '{"class_weight":"balanced"}', '{"class_weight":{"fault":9}}']) options
      WHERE id <= 1500 GROUP BY options) m, tones
WHERE id > 1500;
SELECT cmp_ok(2.0 * count(*) FILTER (WHERE fault AND said) / sum(fault::int + said::int), '>=',
              (SELECT max(f1) - 0.08 FROM (SELECT 2.0 * sum(fault::int) OVER w / (count(*) OVER w + sum(fault::int) OVER ()) AS f1
                                           FROM said WHERE options = '{}' WINDOW w AS (ORDER BY p DESC)) t),
              'a rare label gets nearly the best F1 of any threshold') FROM said WHERE options = '{}';
SELECT cmp_ok(abs(avg(p) / avg(fault::int) - 1), '<', 0.3::float8, 'and its probabilities add up to its frequency') FROM said WHERE options = '{}';
SELECT is(count(*) FILTER (WHERE said <> (p > threshold)), 0::bigint, options || ' is a threshold on the probability')
FROM said JOIN (VALUES ('{"class_weight":"none"}', 0.5), ('{"class_weight":"balanced"}', 45 / 1500.0), ('{"class_weight":{"fault":9}}', 0.1)) t (options, threshold)
USING (options) GROUP BY options;
SELECT is(count(DISTINCT total), 1::bigint, 'weights change no probability') FROM (SELECT round(sum(p::numeric), 6) AS total FROM said GROUP BY options) t;
SELECT throws_ok(format($$SELECT mts_fit('stem', series, label, '{"class_weight":%s}') FROM tones$$, bad), '22023', NULL, 'class_weight ' || bad)
FROM unnest(ARRAY['{"fault":0}', '{"fault":"high"}', '3']) bad;

-- Each device has levels of its own that hide its label, so only known devices can be told apart.
CREATE TABLE devices AS
SELECT d, 'c' || d % 2 AS label, (SELECT ARRAY[array_agg(a + 0.9 * (d % 2) + sin(f * t + i) + 0.1 * random()), array_agg(b + 0 * t + 0.1 * random())]
                                  FROM generate_series(1, 30) t)::mts AS series
FROM (SELECT d, 6 * random() AS a, 6 * random() AS b, 0.3 + 2 * random() AS f FROM generate_series(1, 240) d) own, generate_series(1, 10) i;
CREATE VIEW known AS SELECT * FROM devices WHERE d <= 40;
SELECT version FROM mts_train('devices', 'known', group_by => 'd', deploy => 'always', options => '{"features":2000}') \gset
SELECT cmp_ok(avg(greatest((p ->> 'c0')::float8, (p ->> 'c1')::float8)) - avg((mts_predict('devices', series) = label)::int), '<', 0.12::float8,
              'confidence on unseen devices is near the accuracy')
FROM devices, mts_predict_proba('devices', series) p WHERE d > 40;

CREATE TABLE moves AS
SELECT id, kind, ARRAY(SELECT 1 + 0.3 * kind * sin(t * (0.2 + 0.15 * kind) + id) + 0.05 * random() FROM generate_series(1, 50) t) AS v
FROM generate_series(1, 40) id, generate_series(1, 3) kind;
CREATE TABLE models AS
SELECT method, mts_fit(method, v::mts, kind) AS model FROM moves, unnest('{auto,rocket,sjs,stem,stlfda,grucm}'::text[]) method
WHERE id <= 25 GROUP BY method;
CREATE TABLE strange AS
SELECT s::mts AS series FROM moves,
     LATERAL (VALUES (ARRAY(SELECT 9.81 * x FROM unnest(v) x)), (array_fill(v[1], '{50}')), (array_fill(-999, '{50}')),
                     (ARRAY(SELECT 1 + 0.45 * noise() FROM unnest(v)))) spoiled (s) WHERE id > 37;
SELECT ok((SELECT max(mts_anomaly(model, v::mts)) FROM moves WHERE id > 25) < 1
          AND (SELECT bool_and(mts_anomaly(model, series) > 1 AND mts_predict(model, series) IS NOT NULL
                               AND (mts_predict_proba(model, series) ->> mts_predict(model, series))::float8 < 0.5) FROM strange),
          method || ': other units, a dead sensor and noise get a label, an alarm and little confidence') FROM models;
SELECT cmp_ok(mts_anomaly(mts_fit_features('rocket', v::mts), array_fill(0, '{50}')::mts), '>', 1::float8, 'an unsupervised model knows too') FROM moves;
SELECT cmp_ok(max(mts_anomaly(model, v::mts)), '<', 1::float8, 'a fine-tuning forgets no earlier row')
FROM moves, (SELECT mts_refit(model, v::mts, kind) AS model FROM models, moves WHERE method = 'grucm' AND id > 30 AND kind = 1) m;

-- The target is the level, capped at 8, and its noise grows with it.
CREATE TABLE levels AS
SELECT id, level, least(greatest(level + 0.1 * level * noise(), 0.001 * random()), 8) AS target,
       ARRAY(SELECT level + 0.1 * random() FROM generate_series(1, 12))::mts AS series
FROM (SELECT id, 10 * random() AS level FROM generate_series(1, 3000) id) s;
CREATE TABLE regressor AS SELECT mts_fit_regressor('auto', series, target, '{"features":400}') AS model FROM levels WHERE id <= 1000;
SELECT cmp_ok(abs(avg((target BETWEEN low AND high)::int) - coverage), '<',
              3 * sqrt(coverage * (1 - coverage) * (1.0 / 1000 + 1.0 / 2000)), 'intervals cover ' || coverage)
FROM regressor, levels, unnest('{0.5,0.9}'::numeric[]) coverage, mts_predict_interval(model, series, coverage) WHERE id > 1000 GROUP BY coverage;
SELECT cmp_ok(avg(high - low) FILTER (WHERE level BETWEEN 5 AND 6), '>', 2 * avg(high - low) FILTER (WHERE level BETWEEN 1 AND 2),
              'and are narrower where the model is surer') FROM regressor, levels, mts_predict_interval(model, series);
SELECT is(ARRAY[min(least(low, mts_predict_value(model, series))), max(greatest(high, mts_predict_value(model, series)))], '{0,8}',
          'nothing is negative, or past the cap') FROM regressor, levels, mts_predict_interval(model, series);
SELECT is((low, high), (0::float8, 8::float8), 'far from the training rows, anything is possible')
FROM regressor, mts_predict_interval(model, ARRAY(SELECT 40 + 0.1 * random() FROM generate_series(1, 12))::mts);
SELECT is((low, high, mts_anomaly(model, '[]')), (NULL::float8, NULL::float8, NULL::float8), 'bad data get neither')
FROM regressor, mts_predict_interval(model, '[]');
SELECT throws_ok(format('SELECT mts_predict_interval(model, series, %L) FROM regressor, levels', bad), '22023', NULL, 'a coverage of ' || bad)
FROM unnest('{90,NaN}'::text[]) bad;
SELECT throws_ok('SELECT mts_predict_interval(model, series) FROM models, strange', '22023', 'the model is a classifier, not a regressor');
SELECT ok(low BETWEEN -2 AND -1 AND high BETWEEN 1 AND 2, head || ' has intervals: those of the noise itself, for a target that is only noise')
FROM (SELECT head, mts_fit_regressor('stem', series, noise(), jsonb_build_object('head', head, 'neighbors', 30)) AS model
      FROM levels, unnest('{knn}'::text[]) head WHERE id <= 400 GROUP BY head) m,
     mts_predict_interval(model, (SELECT series FROM levels WHERE id = 1), 0.85);

SELECT * FROM finish();
ROLLBACK;
