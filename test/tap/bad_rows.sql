-- Bad data cost their own row, and a series at another rate is put on the model's grid.
BEGIN;
SELECT plan(23);
SET client_min_messages = warning;

CREATE TABLE waves AS
SELECT id, id % 3 AS kind, mts_rename(wave(id % 3, id), '{x,y}') AS series FROM generate_series(1, 60) id;
CREATE FUNCTION with_dead_y(series mts) RETURNS mts LANGUAGE sql
RETURN mts_rename(ARRAY[mts_select(series, 'x')::float8[], array_fill(NULL::float8, '{24}')]::mts, '{x,y}');

CREATE TABLE one_dead AS
SELECT mts_fit('auto', CASE id WHEN 7 THEN with_dead_y(series) ELSE series END, kind, '{"head":"svm","features":400}') AS model
FROM waves;
SELECT results_eq($$SELECT d ->> 'fitted_by', d #>> '{options,head}', d #>> '{options,features}', d ->> 'rows', d #>> '{details,skipped_rows}'
                    FROM one_dead, mts_describe(model) d$$,
                  $$VALUES (NULL, 'svm', '400', '59', '1')$$, 'one dead channel is a bad row, not a fleet');
SELECT is((SELECT mts_transform(model, wave(0, 0)) FROM one_dead),
          mts_transform(mts_fit('auto', series, kind, '{"head":"svm","features":400}'), wave(0, 0)),
          'and the fit is the one without that row') FROM waves WHERE id <> 7;
SELECT is(mts_describe(mts_refit(model, series, kind)) ->> 'fitted_by', NULL, 'nor is its refit') FROM one_dead, waves;
SELECT is(mts_describe(mts_fit('auto', CASE WHEN id = 7 THEN mts_rename(wave(kind, id, 24, 3), '{x,y,z}') ELSE series END, kind)) -> 'channels',
          '["x", "y"]', 'a channel of one row is ignored') FROM waves;
SELECT is(mts_describe(mts_fit('auto', CASE WHEN id < 5 THEN with_dead_y(series) ELSE series END, CASE WHEN id < 5 THEN 9 ELSE kind END)) ->> 'fitted_by',
          'grucm', 'a dead channel that marks a label is kept') FROM waves;
SELECT is((mts_predict(model, with_dead_y(series)), mts_check(model, with_dead_y(series))),
          (NULL::text, 'channel "y" has only missing values'::text), 'a dead channel predicts NULL') FROM one_dead, waves WHERE id = 1;
SELECT throws_ok($$SELECT mts_predict(model, mts_select(series, 'x')) FROM one_dead, waves$$, '22000', 'the series has no channel "y"',
                 'an absent one is an error');

-- The level of the series is noise a thousand times as large as the shape, which tells the label.
CREATE TABLE drifting AS
SELECT id, id % 2 AS kind, ARRAY(SELECT 1000 * sin(id * 12.9898) + sin(t * (0.4 + id % 2) + id) FROM generate_series(1, 40) t)::mts AS series
FROM generate_series(1, 80) id;
SELECT cmp_ok(avg((mts_predict(model, series) = kind::text)::int), '>=', 0.95, 'knn scales the blocks of auto')
FROM drifting, (SELECT mts_fit('auto', series, kind, '{"head":"knn","features":2000}') AS model FROM drifting WHERE id <= 20) m WHERE id > 20;

CREATE TABLE unsupervised AS SELECT mts_fit_features('rocket', series, '{"features":168}') AS model FROM waves;
SELECT is(ARRAY[mts_describe(mts_refit(model, series, '{"features":336}')) ->> 'features',
                mts_describe(mts_refit(model, series, '{"features":336}'::jsonb)) ->> 'features',
                mts_describe(mts_refit(model, series, NULL, '{"features":336}')) ->> 'features',
                mts_describe(mts_refit(model, series, kind)) ->> 'features'],
          '{336,336,336,168}', 'an unsupervised refit takes options in the place of a label') FROM unsupervised, waves;

-- A smooth signal of 5 s, read at any rate.
CREATE FUNCTION gesture(kind int, id int, hertz float8, keep text DEFAULT '') RETURNS mts LANGUAGE sql
RETURN (SELECT mts_agg(to_timestamp(i / hertz), sin((2 + 2 * kind) * i / hertz + id)) FROM generate_series(0, 5 * hertz::int - 1) i
        WHERE CASE keep WHEN 'gap' THEN i NOT BETWEEN 40 AND 69 WHEN 'lossy' THEN (i * i + id) % 11 <> 3 ELSE true END);
CREATE TABLE at_20_hz AS
SELECT method, mts_fit(method, gesture(id % 3, id, 20), id % 3) AS model
FROM unnest('{auto,rocket,sjs,stem,stlfda,grucm}'::text[]) method, generate_series(1, 60) id GROUP BY method;
SELECT is(count(*) FILTER (WHERE mts_predict(model, series) IS DISTINCT FROM (id % 3)::text), 0::bigint, method || ': other rates and lost rows')
FROM at_20_hz, generate_series(61, 66) id,
     unnest(ARRAY[gesture(id % 3, id, 100), gesture(id % 3, id, 25), gesture(id % 3, id, 14), gesture(id % 3, id, 20, 'lossy')]) series
GROUP BY method;
DELETE FROM at_20_hz WHERE method <> 'auto';
SELECT is((mts_predict(model, s), mts_check(model, s)), (NULL::text, 'the series has a gap of 1.55 s after step 40'::text), 'a gap')
FROM at_20_hz, gesture(0, 1, 20, 'gap') s;
SELECT matches(mts_check(model, gesture(0, 1, 5)), '^channel "1" has 25 readings, under half of the', 'a quarter of the rate') FROM at_20_hz;
SELECT matches(mts_check(model, ARRAY(SELECT CASE WHEN t IN (1, 100) THEN t END FROM generate_series(1, 100) t)::mts),
               '^channel "1" has 2 readings, under half of the 100', 'two readings of a hundred') FROM at_20_hz;
SELECT ok(min(first) >= 1 AND max(last) BETWEEN 101 AND 500, 'evidence lies in the caller''s own steps')
FROM at_20_hz, mts_explain(model, gesture(1, 1, 100));

CREATE TABLE mixed AS
SELECT mts_fit('rocket', CASE id % 10 WHEN 0 THEN gesture(id % 3, id, 100) WHEN 1 THEN gesture(id % 3, id, 20, 'gap')
                                      WHEN 2 THEN gesture(id % 3, id, 2) WHEN 3 THEN '[]' ELSE gesture(id % 3, id, 20) END, id % 3) AS model
FROM generate_series(1, 60) id;
SELECT is(mts_describe(model) #>> '{details,skipped_because}', '6 with no values, 6 with a gap, 6 with under half of the usual readings',
          'training counts what it skips') FROM mixed;
SELECT ok(d ->> 'sampling_step' = '0.05 s' AND (d ->> 'max_length')::int <= 101, 'and resamples faster rows') FROM mixed, mts_describe(model) d;

CREATE VIEW outage AS SELECT CASE WHEN id = 9 THEN '[[null],[null]]' ELSE wave(kind, id) END AS series, kind AS label FROM waves;
SELECT is(deployed, true, 'an empty window does not stop mts_train') FROM mts_train('outage', 'outage', 'stem');
SELECT is(count(*), 5::bigint, 'nor cross-validation') FROM mts_cross_validate('outage', 'stem');

SELECT * FROM finish();
ROLLBACK;
