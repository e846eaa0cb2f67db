-- What a model says of its own errors must not rest on the answers of the rows that it is measured on.
BEGIN;
SELECT plan(11);
SET client_min_messages = warning;
SELECT setseed(0.3) \gset

CREATE TABLE noise AS
SELECT id, (random() < 0.5)::text AS label, random() AS target,
       ARRAY(SELECT ARRAY(SELECT random() + 0 * (id + c) FROM generate_series(1, 60)) FROM generate_series(1, 4) c)::mts AS series
FROM generate_series(1, 500) id;
CREATE TABLE models AS
SELECT head, mts_fit('stlfda', series, label, options) AS classifier, mts_fit_regressor('stlfda', series, target, options) AS regressor
FROM noise, unnest('{knn,ridge}'::text[]) head, jsonb_build_object('head', head, 'dims', '[4,16]'::jsonb) options
WHERE id <= 80 GROUP BY head;
INSERT INTO models
SELECT method || options::text, mts_fit(method, series, label, options), mts_fit_regressor(method, series, target, options)
FROM noise, (VALUES ('auto', '{"features":4000}'::jsonb), ('sjs', '{"shapelets":500}'), ('sjs', '{"extraction":"runs"}')) m (method, options)
WHERE id <= 80 GROUP BY 1;

SELECT cmp_ok(avg((mts_predict_proba(classifier, series) ->> mts_predict(classifier, series))::numeric), '<', 0.62,
              head || ': labels drawn by lot get probabilities near a half') FROM models, noise WHERE id > 80 GROUP BY head;
SELECT cmp_ok(avg((target BETWEEN low AND high)::int), '>', 0.8, head || ': intervals hold new targets')
FROM models, noise, mts_predict_interval(regressor, series) WHERE id > 80 GROUP BY head;

-- Where nothing can be learned, the predictions of rows left out are in the order of their own targets.
SELECT cmp_ok(avg((target BETWEEN low AND high)::int), '>', 0.85, 'so do those of a model that predicts only the mean')
FROM (SELECT mts_fit_regressor('rocket', '[1,2,3,4,5,6,7,8,9]'::mts, target, '{"features":100}') AS model FROM noise WHERE id <= 300) m,
     noise, mts_predict_interval(model, '[1,2,3,4,5,6,7,8,9]') WHERE id > 300;

SELECT * FROM finish();
ROLLBACK;
