-- mts_train and mts_cross_validate: splits, promotion, sources and errors.
SET client_min_messages = warning;
SELECT plan(87);

CREATE TABLE examples AS
SELECT i, i / 2 % 10 AS device, wave(i % 2, i) AS series, i % 2 AS label, i % 2 * 10.0 + i % 7 / 7.0 AS wear
FROM generate_series(1, 200) i;
CREATE FUNCTION sizes(metrics jsonb) RETURNS text LANGUAGE sql
RETURN concat_ws(' ', metrics ->> 'split', metrics -> 'training_rows', metrics -> 'overlapping_rows', metrics -> 'rows');

-- Splits
SELECT is((version, deployed, sizes(metrics), live_metrics)::text, '(1,t,"content 160 0 40",)')
FROM mts_train('m', 'examples', 'stem');
SELECT is(sizes(metrics), 'group 160 0 200', 'few groups are all tested') FROM mts_train('split', 'examples', 'stem', group_by => 'device');
SELECT is(sizes(metrics), 'group 160 0 200') FROM mts_train('split', 'examples', 'stem', group_by => 'device, label');
SELECT is(sizes(metrics), 'order 160 0 40') FROM mts_train('newest', 'examples', 'stem', order_by => 'i');
SELECT is(mts_describe('newest') -> 'rows', '160', 'the stored model is the one that was measured');
SELECT is(metrics - '{split,training_rows,overlapping_rows,unscored_rows,skipped_rows,folds}'::text[],
          (SELECT mts_score(label, mts_predict('newest', series)) FROM examples WHERE i > 160))
FROM mts_models WHERE name = 'newest';
SELECT ok(deployed) FROM mts_train('all', 'examples', 'stem', options => '{"refit": true, "seed": 3}');
SELECT is(mts_load('all'), mts_fit('stem', series, label, '{"seed": 3}'), 'refit uses every row') FROM examples;

CREATE VIEW shuffled_rows AS SELECT * FROM examples ORDER BY md5(i::text);
SELECT is(version, 1) FROM mts_train('again', 'shuffled_rows', 'stem');
SELECT is((a.model, a.metrics, a.seen), (m.model, m.metrics, m.seen), 'row order changes nothing')
FROM mts_models a, mts_models m WHERE a.name = 'again' AND m.name = 'm';

-- Windows of 24 steps that start 6 apart, on each of two devices; the second's clock is far ahead.
CREATE VIEW windows AS
SELECT i, device, label,
       mts_set_time(series, timestamptz '2027-01-01' + (i * 6 + device * 9999) * interval '1 s', '1 s') AS series
FROM (SELECT i, i / 101 AS device, label, series FROM examples) e;
CREATE VIEW same_clock AS SELECT i, device, label,
       mts_set_time(wave(label, i + 1000 * device), timestamptz '2027-01-01' + (i * 6 + 600 * device * (1 - i / 41)) * interval '1 s', '1 s') AS series
FROM (SELECT i, i % 2 AS label, device FROM generate_series(1, 50) i, generate_series(0, 1) device) e;
SELECT is(sizes(metrics), 'axis 157 3 40', 'windows that overlap held-out ones are dropped')
FROM mts_train('split', 'windows', 'stem');
SELECT is(sizes(metrics), 'order 77 3 20', 'but only those of the same group')
FROM mts_train('split', 'same_clock', 'stem', group_by => 'device', order_by => 'i');
CREATE VIEW recordings AS SELECT mts_set_time(series, 0, 1) AS series, label FROM examples;
SELECT is(sizes(metrics), 'content 160 0 40', 'axes that all start alike say nothing of overlap')
FROM mts_train('split', 'recordings', 'stem');
CREATE VIEW runs AS SELECT series, label, i % 6 AS run FROM examples;
SELECT is(metrics -> 'labels' ?& '{0,1}', true, 'runs of one label each leave every label on both sides')
FROM mts_train('runs', 'runs', 'stem', group_by => 'run');
SELECT ok(live, 'six runs are enough when all are tested') FROM mts_models WHERE name = 'runs';
CREATE VIEW fewer_runs AS SELECT series, label, i % 4 AS run FROM examples;
SELECT alike(reason, 'not deployed: %within luck%only 4 runs%', 'but four prove nothing')
FROM mts_train('runs', 'fewer_runs', 'stem', group_by => 'run');

-- Promotion
CREATE VIEW mislabelled AS
SELECT wave(i % 3, i) AS series, CASE WHEN i BETWEEN 3 AND 160 THEN least(i % 3, 1) ELSE i % 3 END AS label, i
FROM generate_series(1, 200) i;
CREATE VIEW throughout AS SELECT wave(i % 3, i) AS series, i % 3 AS label, i FROM generate_series(1, 200) i;
SELECT ok(deployed, reason) FROM mts_train('better', 'mislabelled', 'stem', order_by => 'i');
SELECT ok(deployed AND metrics -> 'balanced_accuracy' > live_metrics -> 'balanced_accuracy', 'a better model goes live')
FROM mts_train('better', 'throughout', 'stem', order_by => 'i');
SELECT alike(reason, 'not deployed: %beats the baseline%worse than version 2%new to both)')
FROM mts_train('better', 'mislabelled', 'stem', order_by => 'i');
SELECT alike(reason, 'deployed: %not worse than version 2%') FROM mts_train('better', 'throughout', 'stem', order_by => 'i');
SELECT alike(reason, 'deployed, as asked: %worse%') FROM mts_train('better', 'mislabelled', 'stem', order_by => 'i', deploy => 'always');
SELECT alike(reason, 'not deployed, as asked: %') FROM mts_train('better', 'throughout', 'stem', deploy => 'never');
SELECT is(mts_version('better'), 5);

CREATE VIEW shuffled_labels AS
SELECT series, hashtext(i || current_setting('test.draw')) & 1 AS label, hashtext(i || current_setting('test.draw')) AS wear
FROM examples WHERE i <= 100;
SELECT is(count(*) FILTER (WHERE c.deployed OR r.deployed), 0::bigint, 'shuffled labels and targets never go live')
FROM (SELECT set_config('test.draw', d::text, false) AS draw FROM generate_series(1, 20) d) d,
     mts_train('luck' || draw, 'shuffled_labels', 'stem') c,
     mts_train('lucky' || draw, 'shuffled_labels', 'stem', target => 'wear') r;
SELECT ok(count(*) > 0, 'though some were above the baseline') FROM mts_models WHERE reason LIKE '%within luck%';
SELECT is(mts_version('luck1'), NULL);
SELECT is(outcome($$SELECT mts_describe('luck1')$$), '55000 model "luck1" has no live version');
SELECT is(deployed, false) FROM mts_train('m', 'shuffled_labels', 'stem');

-- Twelve runs of 20 overlapping windows, of two kinds, with answers that are drawn run by run.
CREATE VIEW shuffled_runs AS
SELECT run, mts_set_time(wave(run % 2, i), i * 6, 1) AS series, wear & 1 AS label, wear
FROM generate_series(0, 239) i, LATERAL (SELECT i / 20 AS run) r, hashtext(run || '/' || current_setting('test.draw')) wear;
SELECT ok(count(*) FILTER (WHERE t.deployed) <= 1, 'those shuffled by run pass about once in fifty times at most')
FROM (SELECT set_config('test.draw', d::text, false) AS draw FROM generate_series(1, 12) d) d,
     (VALUES (NULL, NULL), ('run', NULL), ('run', 'wear')) v(group_by, target),
     mts_train(concat('by run', draw, group_by, target), 'shuffled_runs', 'stem', target => target, group_by => group_by) t;
SELECT ok(count(*) > 0, 'though some would pass row by row') FROM mts_models WHERE name LIKE 'by run%' AND reason LIKE '%only % runs%';

-- Drift: the live model has seen rows up to 180, and after those the labels mean the opposite.
CREATE VIEW until_180 AS SELECT * FROM windows WHERE i <= 180;
SELECT ok(deployed) FROM mts_train('drift', 'until_180', 'stem', options => '{"refit": true}');
CREATE VIEW drifted AS SELECT series, CASE WHEN i BETWEEN 161 AND 183 THEN label ELSE 1 - label END AS label
FROM windows;
SELECT is((live_metrics -> 'rows', live_metrics -> 'accuracy')::text, '(17,0)',
          'the live model is not scored on rows that it saw, nor on windows that overlap them')
FROM mts_train('drift', 'drifted', 'stem');
SELECT is(live_metrics -> 'rows', '17', 'nor when the grouping has changed')
FROM mts_train('drift', 'windows', 'stem', group_by => 'device', order_by => 'i', deploy => 'never');
SELECT alike(reason, 'deployed: %version 1 was trained on all held-out rows%') FROM mts_train('all', 'examples', 'stem');

SELECT is(mts_save('saved', mts_fit('stem', series, label)), 1) FROM throughout;
SELECT alike(reason, 'not deployed: %may have been trained on)') FROM mts_train('saved', 'mislabelled', 'stem', order_by => 'i');
SELECT ok(deployed, 'a saved version is replaced by one that is as good') FROM mts_train('saved', 'throughout', 'stem');

CREATE VIEW wider AS SELECT wave(label, i, channels => 3) AS series, label FROM examples;
SELECT alike(reason, 'deployed: %version 1 cannot score the held-out rows: %channels%') FROM mts_train('m', 'wider', 'stem');
SELECT alike(reason, 'not deployed: RMSE%another task%') FROM mts_train('m', 'examples', 'stem', target => 'wear');
SELECT ok(deployed AND (metrics ->> 'rmse')::float8 < 1, reason) FROM mts_train('wear', 'examples', 'stem', target => 'wear');
CREATE VIEW biased AS SELECT series, wear + CASE WHEN i <= 160 THEN 2 ELSE 0 END AS wear, i FROM examples;
SELECT alike(reason, 'not deployed: RMSE%beats%worse than version 1%')
FROM mts_train('wear', 'biased', 'stem', target => 'wear', order_by => 'i');

CREATE VIEW one_short AS SELECT CASE i WHEN 200 THEN mts_slice(series, 1, 3) ELSE series END AS series, label, i FROM examples;
SELECT is((metrics -> 'rows', metrics -> 'unscored_rows', deployed)::text, '(39,1,t)')
FROM mts_train('short', 'one_short', 'stem', order_by => 'i');
CREATE VIEW quiet_end AS SELECT * FROM examples WHERE i <= 100 OR label = 0;
SELECT alike(reason, 'deployed: %on 60 held-out rows%', 'a quiet end is made up for by the fifth before it')
FROM mts_train('quiet', 'quiet_end', 'stem', order_by => 'i');

-- A version that was damaged by hand
SELECT is(array_agg(mts_save('edited', mts_load('m'))), '{1,2}') FROM generate_series(1, 2);
UPDATE mts_models SET model = '\x0102' WHERE name = 'edited' AND version = 1;
SELECT alike(outcome(call), '%not an mtsmine model', call)
FROM unnest(ARRAY[$$SELECT mts_deploy('edited', 1)$$, $$SELECT mts_rollback('edited')$$]) call;
SELECT is(mts_version('edited'), 2);

-- Cross-validation
SELECT is(array_agg(sizes(metrics) ORDER BY fold), array_fill('group 160 0 40'::text, '{5}'))
FROM mts_cross_validate('examples', 'stem', group_by => 'device');
SELECT is(array_agg(sizes(metrics) ORDER BY fold), '{"axis 130 3 67","axis 128 6 66","axis 130 3 67"}')
FROM mts_cross_validate('windows', 'stem', folds => 3);
SELECT ok(bool_and((metrics ->> 'r2')::float8 > 0.9 AND fit_seconds > 0))
FROM mts_cross_validate('examples', 'stem', target => 'wear', folds => 2);
CREATE VIEW rare AS SELECT series, label, CASE i WHEN 1 THEN 'rare' ELSE label::text END AS three, i = 1 AS two
FROM examples WHERE i <= 20;
SELECT is(sum((metrics ->> 'rows')::int), 20::bigint, 'a class of one row, among ' || label)
FROM unnest('{two,three}'::text[]) label, mts_cross_validate('rare', 'stem', label => label) GROUP BY label;
SELECT is(version, 1) FROM mts_train('rare', 'rare', 'stem', label => 'two');

-- Sources
CREATE SEQUENCE reads;
CREATE VIEW counted AS SELECT series, label FROM examples WHERE nextval('reads') > 0;
SET work_mem = '64kB';
SELECT is(version, 1) FROM mts_train('counted', 'counted', 'stem', options => '{"refit": true}');
SELECT is(count(*), 5::bigint) FROM mts_cross_validate('counted', 'stem');
RESET work_mem;
SELECT is(currval('reads'), 400::bigint, 'each call reads its source once');

CREATE VIEW holes AS SELECT series::float8[], label FROM examples UNION ALL VALUES (NULL::float8[], 1), ('{1}', NULL);
SELECT is(version, 1) FROM mts_train('holes', 'holes', 'stem');
SELECT is(mts_load('holes'), mts_load('again'), 'NULLs are skipped, and arrays are cast');

CREATE SCHEMA "My Schema";
CREATE TYPE site AS ENUM ('north', 'south');
CREATE TABLE "My Schema"."a.b" AS
SELECT series AS "x""; --", label = 1 AS "Label", device AS "Device, %s", (enum_range(NULL::site))[i % 2 + 1] AS "Site",
       date '2027-01-01' + i AS day
FROM examples;
SET search_path = '';
SELECT deployed AS odd_deployed FROM public.mts_train('odd', '"My Schema"."a.b"', 'stem', 'x"; --', 'Label',
    group_by => '"Device, %s", Site', order_by => 'DAY') \gset
SELECT public.mts_predict('odd', series) AS odd_label, public.mts_prune('odd', 0) FROM public.examples WHERE i = 1 \gset
RESET search_path;
SELECT is((:'odd_deployed'::text, :'odd_label'::text)::text, '(t,true)', 'names stay text, and search_path plays no part');

CREATE ROLE training_job;
REVOKE TEMP ON DATABASE :DBNAME FROM PUBLIC;
GRANT SELECT, INSERT, UPDATE ON mts_models TO training_job;
GRANT SELECT ON examples TO training_job;
ALTER TABLE examples ENABLE ROW LEVEL SECURITY;
CREATE POLICY half ON examples USING (i <= 100);
SET ROLE training_job;
SELECT is(sizes(metrics), 'content 80 0 20', 'row security applies') FROM mts_train('policed', 'examples', 'stem');
SELECT is(outcome($$SELECT mts_train('policed', 'rare')$$), '42501 permission denied for view rare');
RESET ROLE;
SELECT is(created_by, 'training_job') FROM mts_models WHERE name = 'policed';

-- Errors
CREATE VIEW awkward AS SELECT series, label, 1 AS one, NULL::int AS nothing, i::text AS words FROM examples;
CREATE VIEW crowded AS SELECT mts_set_time(series, i / 1000.0, 1) AS series, label FROM examples;
SELECT alike(outcome('SELECT ' || call), expected, call) FROM (VALUES
    ($$mts_train('e', 'examples', label => 'lable')$$, '42703 "examples" has no column "lable"'),
    ($$mts_train('e', 'examples', group_by => 'device, sit')$$, '42703 "examples" has no column "sit"'),
    ($$mts_train('e', 'examples', group_by => '')$$, '42703 "examples" has no column ""'),
    ($$mts_train('e', 'examples', order_by => 'i, device')$$, '22023 order_by takes one column%'),
    ($$mts_train('e', 'examples', 'stemm')$$, '22023 unknown method "stemm"'),
    ($$mts_train('e', 'examples', deploy => 'yes')$$, '22023 deploy cannot be "yes"'),
    ($$mts_train('e', 'examples', options => '{"refit": 1}')$$, '22023 option "refit" cannot be 1'),
    ($$mts_train('e', 'examples', options => '[]')$$, '22023 options must be a JSON object%'),
    ($$mts_train('e', NULL)$$, '22004 the argument "source" must not be NULL'),
    ($$mts_train('e', 1)$$, '42P01 there is no table or view with OID 1'),
    ($$mts_train('e', 'awkward', label => 'words')$$, '22000 the labels look like a continuous target%'),
    ($$mts_train('e', 'awkward', label => 'one')$$, '22000 all 200 rows of public.awkward have the label "1"'),
    ($$mts_train('e', 'awkward', label => 'nothing')$$, '22000 public.awkward has no row with both%'),
    ($$mts_train('e', 'awkward', group_by => 'one')$$, '22000 validation needs at least 2 groups, but the source has 1'),
    ($$mts_train('e', 'awkward', group_by => 'label')$$, '22000 after the split by group, all 100 training rows have%'),
    ($$mts_train('e', 'awkward', order_by => 'nothing')$$, '22004 the column of order_by is NULL%'),
    ($$mts_train('e', 'awkward', order_by => 'words')$$, '42804 %is of type text'),
    ($$mts_train('e', 'crowded')$$, '22000 nothing is left to train on%'),
    ($$mts_cross_validate('examples', folds => 1)$$, '22023 %at least 2 folds, not 1'),
    ($$mts_cross_validate('examples', group_by => 'device', folds => 11)$$, '22000 validation needs at least 11 groups%')
) t(call, expected);
SET mtsmine.fit_memory = '64kB';
SELECT alike(outcome($$SELECT mts_train('e', 'examples')$$), '54000 %');
RESET mtsmine.fit_memory;
SELECT is_empty($$SELECT FROM mts_models WHERE name = 'e'$$);
SELECT ok((mts_train('default', 'examples')).deployed, 'the default method');
SELECT is(count(*), 1::bigint, 'expanding the result trains once')
FROM (SELECT (mts_train('star', 'examples', 'stem')).*) t WHERE version = 1;
SELECT is(mts_version('star'), 1);

SELECT * FROM finish();
