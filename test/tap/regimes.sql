-- Operating regimes.
SELECT plan(17);
SELECT setseed(0.25);

-- Three regimes move the sensors by hundreds, and wear by about one.
CREATE FUNCTION engine(wear float8, loads float8[] = '{0, 1, 2}', lost float8 = 0) RETURNS mts
RETURN (SELECT mts_agg(i, 'speed', 1000 + 300 * load + random(), 'flow', 50 * load ^ 2 + random(),
                       'heat', CASE WHEN random() >= lost THEN 500 - 100 * load + wear + random() END,
                       'gear', load + 0.1)
        FROM (SELECT i, loads[1 + floor(random() * cardinality(loads))] AS load
              FROM generate_series(1, 20) i) readings);
CREATE TABLE engines AS
SELECT n, wear, engine(wear) AS series FROM (SELECT n, random() AS wear FROM generate_series(1, 400) n) w;
CREATE TABLE models AS
SELECT method, mts_fit_regressor(method, series, wear, options) AS model
FROM (VALUES ('auto', jsonb '{"features": 400}'), ('grucm', '{"epochs": 15, "hidden": 16}')) m (method, options),
     engines WHERE n <= 300 GROUP BY method, options;
CREATE FUNCTION error(model bytea, series mts, wear float8) RETURNS float8
RETURN abs(mts_predict_value(model, series) - wear);

SELECT results_eq($$
    SELECT round((r #>> '{levels, speed}')::numeric, -1)::int, round((r #>> '{levels, heat}')::numeric)::int,
           round(3 * (r ->> 'share')::numeric)::int
    FROM models, jsonb_array_elements(mts_describe(model) -> 'regimes') r WHERE method = 'auto' ORDER BY 1
$$, 'VALUES (1000, 501, 1), (1300, 401, 1), (1600, 301, 1)', 'the regimes are listed in the units of the readings');

-- Guessing is wrong by 0.25, and the mean of 20 readings by 0.05.
SELECT cmp_ok(avg(error(model, series, wear)), '<', 0.1::float8, method || ' sees the wear')
FROM models, engines WHERE n > 300 GROUP BY method;
SELECT cmp_ok(avg(error(model, engine(wear, lost => 0.15), wear)), '<', 0.1::float8,
              method || ' copes with values missing between regimes')
FROM models, engines WHERE n > 300 GROUP BY method;
SELECT cmp_ok(avg(error(model, mts_select(series, '{flow, heat}'::text[]), wear)), '<', 0.12::float8,
              'grucm copes with absent channels')
FROM models, engines WHERE n > 300 AND method = 'grucm';
SELECT ok(mts_anomaly(model, engine(0.5, '{0.5}')) > 1 AND mts_anomaly(model, engine(0.5, '{1}')) < 1,
          method || ' flags an unknown regime, and not a stay in a known one') FROM models;
SELECT matches(description, '^heat .* deviations.* within its regime$', method || ' names its unit')
FROM models, LATERAL (SELECT description FROM mts_explain(model, engine(1)) LIMIT 1) e;
SELECT is_empty($$
    SELECT description FROM models, mts_features(model)
    WHERE description ~ '^(latest|mean|m..imum).* above|moves over' AND description !~ 'deviations within its regime'
$$, 'and so do its features');

SELECT is(mts_describe(mts_refit(model, engine(wear, '{0}'), wear)) -> 'regimes', mts_describe(model) -> 'regimes',
          'fine-tuning keeps the regimes, also on rows from one')
FROM models, engines WHERE method = 'grucm' AND n <= 60 GROUP BY model;
SELECT throws_ok($$
    SELECT mts_refit(model, series, wear, '{"regimes": false}') FROM models, engines WHERE method = 'grucm'
$$, '22023', 'a refit of "grucm" keeps the model''s regimes');

SELECT ok(mts_describe(mts_fit_regressor('grucm', CASE n % 3 WHEN 0 THEN mts_select(series, '{flow, heat}'::text[])
                                                             WHEN 1 THEN mts_select(series, '{speed, heat, gear}'::text[])
                                                             ELSE series END,
                                         wear, '{"epochs": 1}')) #> '{regimes, 2}' IS NOT NULL,
          'a fleet with differing sensors has them too') FROM engines;
SELECT ok(NOT mts_describe(mts_fit('auto', engine(0, ARRAY[n % 3]), n % 3, '{"features": 200}')) ? 'regimes',
          'regimes that are the label are left in') FROM generate_series(1, 90) n;
SELECT ok(NOT mts_describe(mts_fit_regressor('auto', engine(wear, '{0}'), wear, '{"features": 200}')) ? 'regimes',
          'one mode is no regime') FROM engines WHERE n <= 90;
SELECT ok(NOT mts_describe(mts_fit_regressor('auto', series, wear, '{"features": 200, "regimes": false}')) ? 'regimes',
          'the option turns them off') FROM engines WHERE n <= 90;

SELECT * FROM finish();
