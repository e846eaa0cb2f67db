-- What a fine-tuning keeps of the earlier model's answers.
BEGIN;
SELECT plan(5);
SET client_min_messages = warning;
SELECT setseed(0.1) \gset

-- A slightly higher level marks a fault in 4% of the rows.
CREATE TABLE levels AS
SELECT id, CASE id % 25 WHEN 0 THEN 'fault' ELSE 'ok' END AS label,
       ARRAY(SELECT random() + 0.17 * (id % 25 = 0)::int FROM generate_series(1, 16))::mts AS series
FROM generate_series(1, 4000) id;
CREATE TABLE first AS SELECT mts_fit('grucm', series, label) AS model FROM levels WHERE id <= 1500;

-- Of 30 rows none is held out, and of 200 too few faults.
CREATE TABLE tuned AS
SELECT n, mts_refit(model, series, label) AS model FROM first, levels, unnest('{30,200}'::int[]) n
WHERE id BETWEEN 1501 AND 1500 + n GROUP BY n;
SELECT cmp_ok(abs((mts_describe(tuned.model) #>> '{details,thresholds,fault}')::float8
                  - (mts_describe(first.model) #>> '{details,thresholds,fault}')::float8), '<', 1e-9::float8,
              n || ' rows keep the threshold of a rare label') FROM first, tuned;
SELECT cmp_ok(abs(avg((mts_predict_proba(model, series) ->> 'fault')::float8) / avg((label = 'fault')::int) - 1), '<', 0.35::float8,
              n || ' rows leave its probabilities near its frequency') FROM tuned, levels WHERE id > 2000 GROUP BY n;

-- One of three devices is a third of the rows, however few were to be held out.
CREATE VIEW devices AS SELECT id % 3 AS device, id % 2 AS label, series FROM levels WHERE id <= 150;
SELECT FROM mts_train('devices', 'devices', 'grucm', group_by => 'device', deploy => 'always',
                      options => '{"validation":0.02, "epochs":20, "refit":true}') \gset
SELECT cmp_ok(jsonb_array_length(details -> 'loss'), '>', jsonb_array_length(details -> 'validation_loss'),
              'the last epochs learn from a held-out device too')
FROM (SELECT mts_describe('devices') -> 'details' AS details) d;

SELECT * FROM finish();
ROLLBACK;
