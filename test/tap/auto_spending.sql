-- auto leaves out the blocks that add nothing, and what is left is a whole model.
SELECT plan(6);

CREATE TABLE waves AS
SELECT id, (id % 2)::text AS label,
       ARRAY(SELECT sin(t * (0.4 + id % 2) + id) + 0.3 * hashint4(id * 1000 + t) / 2 ^ 31
             FROM generate_series(1, 40) t)::mts AS series
FROM generate_series(1, 260) id;

CREATE TABLE models AS
SELECT n, model, mts_describe(model) AS d
FROM unnest('{100,220}'::integer[]) n,
     LATERAL (SELECT mts_fit('auto', series, label, '{"features":2000}') AS model FROM waves WHERE id <= n) m;

CREATE VIEW weights AS
SELECT n, value::float8 AS weight FROM models, jsonb_each_text(d -> 'details') WHERE key LIKE 'weight\_of\_%';

SELECT results_eq('SELECT n, bool_or(weight = 0), round(sum(weight)::numeric, 6) FROM weights GROUP BY n ORDER BY n',
                  'VALUES (100, false, 1.0), (220, true, 1.0)', 'only enough rows drop a block, and the others share its weight');

SELECT cmp_ok((many.d ->> 'features')::integer, '<', (few.d ->> 'features')::integer, 'dropped features are not stored')
FROM models few, models many WHERE few.n = 100 AND many.n = 220;

SELECT is((SELECT count(*) FROM mts_features(model)), (d ->> 'features')::bigint, 'the features that are left are listed')
FROM models WHERE n = 220;

SELECT ok(bool_and(mts_predict(model, series) = label), 'new rows get their labels')
FROM models, waves WHERE n = 220 AND id > 220;

SELECT ok(bool_and(EXISTS (SELECT FROM mts_explain(model, series) WHERE description <> '')), 'and their reasons')
FROM models, waves WHERE n = 220 AND id > 250;

SELECT is(d #>> '{details, trees}', NULL, 'no trees are grown where the ridge makes no mistake') FROM models WHERE n = 220;
