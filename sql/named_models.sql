CREATE EXTENSION mtsmine;
\set ECHO none
\i test/recipes/pumps.sql
\set ECHO all

SELECT version, deployed, reason FROM mts_train('pump', 'examples', group_by => 'device');
SELECT mts_predict('pump', series), mts_version('pump'), count(*) FROM examples GROUP BY 1 ORDER BY 1;

SELECT fold, metrics -> 'rows' AS rows, metrics -> 'balanced_accuracy' AS score
FROM mts_cross_validate('examples', 'stem', group_by => 'device', folds => 3);

SELECT mts_save('pump', mts_fit('rocket', series, label)) FROM examples;
SELECT mts_rollback('pump');
SELECT version, live, mts_describe(model) ->> 'method' AS method FROM mts_models ORDER BY version;
