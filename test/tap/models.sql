-- Models as values: what does not depend on the method.
SELECT plan(73);

CREATE TABLE waves AS
SELECT i AS id, wave(i % 3, i) AS series, chr(97 + i % 3) AS label, i % 3 AS kind FROM generate_series(1, 60) i;
CREATE TABLE fitted AS SELECT mts_fit('stem', series, label) AS model FROM waves;

-- Labels come back as label::text.
CREATE TYPE mood AS ENUM ('calm', 'tense');
CREATE FUNCTION labels_returned(labels anyarray) RETURNS text[] LANGUAGE sql AS $$
    WITH rows AS (SELECT n, wave(n::int, i) AS series, label
                  FROM unnest(labels) WITH ORDINALITY l (label, n), generate_series(1, 5) i),
         m AS (SELECT mts_fit('stem', series, label) AS model FROM rows)
    SELECT array_agg(mts_predict(model, wave(n, 1)) ORDER BY n) FROM m, generate_series(1, cardinality(labels)) n
$$;
SELECT is(labels_returned('{Walk,walk,läuft,01,1,""}'::text[]), '{Walk,walk,läuft,01,1,""}', 'text labels');
SELECT is(labels_returned('{9007199254740993,9007199254740992}'::bigint[]), '{9007199254740993,9007199254740992}', 'large integers');
SELECT is(labels_returned('{t,f}'::boolean[]), '{true,false}', 'booleans');
SELECT is(labels_returned('{tense,calm}'::mood[]), '{tense,calm}', 'an enum');
SELECT is(labels_returned('{a,bc}'::char(4)[]), '{a,bc}', 'padded characters');

-- auto's rules and STEM's sample.
SELECT is(max(feature), 100::real, 'a perfect rule has its full height, with labels ' || direction)
FROM (SELECT direction, mts_fit('auto', array_fill((i % 3 = 2)::int, '{8}')::mts, direction * (i % 3), '{"features":1000}') AS model
      FROM generate_series(1, 300) i, unnest('{1,-1}'::int[]) direction GROUP BY direction) m,
     unnest(mts_transform(model, '[1,1,1,1,1,1,1,1]')) feature
GROUP BY direction;
SELECT ok(bool_or(substring(description FROM '^latest value above ([0-9.]+)')::float8 BETWEEN 30000 AND 60000), 'a rule on a glitchy channel is in its unit')
FROM (SELECT mts_fit('auto', ARRAY[0, 1, CASE WHEN i <= 6 THEN 60000 WHEN i <= 12 THEN 30000 ELSE i % 7 END]::mts, i <= 6, '{"features":1000}') AS model
      FROM generate_series(1, 1000) i) m, mts_features(model);
CREATE TABLE late_start AS
SELECT label, array_agg(CASE WHEN t <= 20500 THEN 0 WHEN label THEN t % 4 ELSE -t % 4 END ORDER BY t)::mts AS series
FROM unnest('{t,f}'::boolean[]) label, generate_series(1, 24000) t GROUP BY label;
SELECT ok(bool_or(description = 'U U U'), 'long rows are mined beyond their start')
FROM (SELECT mts_fit('stem', series, label, '{"scales":1,"percentiles":33}') AS model FROM late_start, generate_series(1, 100)) m, mts_features(model);

CREATE TABLE doublets AS
SELECT id, sign, (array_fill(0, ARRAY[at]) || ARRAY[sign, -sign] || array_fill(0, ARRAY[100000 - at]))::mts AS series
FROM generate_series(1, 50) id, LATERAL (SELECT 1 - id % 2 * 2, 1 + abs(hashint4(id)) % 99000) d (sign, at);
SELECT is(avg((mts_predict(model, series) = sign::text)::int), 1.0, 'an event that occurs once in each long row is mined')
FROM (SELECT mts_fit('stem', series, sign) AS model FROM doublets WHERE id <= 40) m, doublets WHERE id > 40;

SELECT is(string_agg(mts_predict(model, wave(kind, 99, 24, 1)), '' ORDER BY kind), 'abc', 'a glitch at the first step of row ' || glitchy)
FROM (SELECT glitchy, mts_fit('stem', CASE id WHEN glitchy THEN (-1e9::float8 || a[2:])::mts ELSE a::mts END, label) AS model
      FROM generate_series(1, 3) glitchy, waves, LATERAL (SELECT wave(kind, id, 24, 1)::float8[]) w (a) GROUP BY glitchy) m,
     generate_series(0, 2) kind
GROUP BY glitchy;
SELECT cmp_ok(avg(abs((mts_predict_proba(model, wave(0, 1000 + i)) -> 'true')::float8 - 0.5)), '<', 0.1::float8, 'copies of rows do not make noise look certain')
FROM (SELECT mts_fit('rocket', wave(0, i), i % 2 = 0, '{"features":840}') AS model
      FROM generate_series(1, 200) i, generate_series(1, 2)) m, generate_series(1, 50) i;

-- Rows.
SELECT ok(mts_fit('stem', series, label) = (SELECT model FROM fitted), 'NULL series and labels are skipped')
FROM (SELECT series, label FROM waves UNION ALL VALUES (NULL::mts, 'z'), ('[1]', NULL)) r;
SELECT is(mts_fit('stem', series, label), NULL, 'no rows give NULL') FROM waves WHERE false;
SELECT is(mts_describe(mts_fit_features('stem', series)) ->> 'task', 'features', 'unsupervised') FROM waves;
SELECT is(mts_predict(mts_fit('stem', series, label, jsonb_build_object('head', head, 'scale', scale)), wave(1, 0)), 'b', head || ' with ' || scale)
FROM waves, unnest('{ridge,svm,knn}'::text[]) head, unnest('{channel,shared,series}'::text[]) scale GROUP BY head, scale;
SELECT is(mts_describe(mts_refit(m.model, series, label, '{"seed":4}')) -> 'options' @> '{"seed":4,"max_length":2}', true, 'a refit keeps the options')
FROM (SELECT mts_fit('stem', series, label, '{"max_length":2}') AS model FROM waves) m, waves;

SELECT is(mts_describe(mts_fit_regressor('stem', series, kind, '{"preset":"paper"}')) #>> '{options,head}', 'ridge', 'a preset can regress')
FROM waves;
CREATE TABLE fleet AS SELECT mts_rename(series, ARRAY['x', 'y' || id % 2]) AS series, label FROM waves;
SELECT ok(mts_describe(mts_refit(m.model, series, label, '{"features":1000,"epochs":1}')) @> '{"method":"auto","fitted_by":"grucm"}',
          'auto hands a fleet to grucm, and a refit takes the options of both')
FROM (SELECT mts_fit('auto', series, label, '{"features":1000}') AS model FROM fleet) m, fleet;
CREATE TABLE recordings AS
SELECT kind, w.first > 100 AS later, w.series FROM generate_series(1, 24) kind, mts_windows(wave(kind, kind, 140), 20, 4) w;
SELECT cmp_ok(avg((mts_predict_proba(m.model, series) -> kind::text)::float8), '>', 0.8::float8, head || ' learns from one recording a label')
FROM (SELECT head, mts_fit('auto', series, kind, jsonb_build_object('head', head, 'features', 1000)) AS model
      FROM recordings, unnest('{ridge,knn}'::text[]) head WHERE NOT later GROUP BY head) m, recordings
WHERE later GROUP BY head;

SELECT matches(outcome('SELECT ' || call || ' FROM waves, fitted'), expected, call) FROM (VALUES
    ($$mts_fit('stem', series, 'a'::text)$$, '^22000 all 60 rows have the label "a"'),
    ($$mts_fit('stem', series, id / 7.0)$$, '^22000 the labels look like a continuous target'),
    ($$mts_fit('stam', series, label)$$, '^22023 unknown method "stam"'),
    ($$mts_fit(NULL, series, label)$$, '^22004'),
    ($$mts_fit('stem', series, label, '{"sead":1}')$$, '^22023 method "stem" has no option "sead"'),
    ($$mts_fit('stem', series, label, '{"seed":1.5}')$$, '^22023 option "seed" cannot be 1.5'),
    ($$mts_fit('stem', series, label, '{"seed":1e400}')$$, '^22023 option "seed" cannot be'),
    ($$mts_fit('stem', series, label, '{"scales":[]}')$$, '^22023 option "scales" cannot be'),
    ($$mts_fit('stem', series, label, '{"scales":{"a":1}}')$$, '^22023 option "scales" cannot be'),
    ($$mts_fit('stem', series, label, '[1]')$$, '^22023 options must be a JSON object'),
    ($$mts_fit('stem', series, label, jsonb_build_object('seed', id))$$, '^22023 the options differ'),
    ($$mts_fit('stem', wave(kind, id, 24, 1 + id % 2), label)$$, '^22000 the series has . channels?, but'),
    ($$mts_fit('stem', mts_rename(series, ARRAY['x', label]), label)$$, '^22000 the series has no channel'),
    ($$mts_fit('stem', '[[1,2],[null,null]]', label)$$, '^22000 channel "2" has only missing values'),
    ($$mts_fit('stem', '[null,null]', label)$$, '^22000 none of the 60 rows can be learned from: 60 with no values'),
    ($$mts_fit('stem', '[]', label)$$, '^22000 none of the 60 rows can be learned from: 60 with no values'),
    ($$mts_fit('stem', '[1e308,-1e308]', label)$$, '^22000 none .* 60 with a value too large'),
    ($$mts_fit('stem', mts_set_time(series, now(), (1 + 9 * (kind % 2)) * interval '1 s'), kind % 2)$$, '^22000 all 40 rows have the label "0", after leaving out 20'),
    ($$mts_fit_regressor('stem', series, 'Infinity')$$, '^22003'),
    ($$mts_fit_regressor('stem', series, kind, '{"head":"svm"}')$$, '^0A000'),
    ($$mts_predict_value(model, series)$$, '^22023 the model is a classifier, not a regressor'),
    ($$mts_explain(model, series, 'z')$$, '^22023 the model has no label "z"'),
    ($$mts_predict('\x00'::bytea, series)$$, '^22P03')
) cases (call, expected);

SELECT is(ARRAY[mts_check(model, mts_set_time(wave(0, 0), now(), interval '55 ms')), mts_check(model, mts_set_time(wave(0, 0), now(), interval '20 ms'))],
          ARRAY[NULL, 'the series has 10 steps, but the model needs at least 12'], 'a model counts steps at its own rate')
FROM (SELECT mts_fit('stem', mts_set_time(series, now(), interval '50 ms'), label) AS model FROM waves) m;

-- Damage, with the good model in the cache.
CREATE TABLE small AS SELECT mts_fit('stem', series, label, '{"features":8,"scales":[1]}') AS model FROM waves;
SELECT is(mts_check(model, wave(0, 0)), NULL, 'the small model is good') FROM small;
SELECT is(array_agg(DISTINCT left(outcome(format('SELECT mts_predict(%L::bytea, %L)', damaged, wave(0, 0))), 5)), '{22P03}',
          'cut at every length, and each byte changed')
FROM small, generate_series(0, length(model) - 1) at,
     LATERAL (VALUES (substr(model, 1, at)), (set_byte(model, at, get_byte(model, at) # 4))) d (damaged);

-- The cache.
CREATE TABLE twins AS
SELECT prefix, mts_fit('stem', series, prefix || label) AS model FROM waves, unnest('{x,y}'::text[]) prefix GROUP BY prefix;
SELECT ok(bool_and(mts_predict((SELECT model FROM twins WHERE prefix = p), series) = p || label), 'models of equal size alternate by row')
FROM waves, LATERAL (SELECT chr(120 + id % 2)) s (p);
CREATE FUNCTION predict_through_a_variable() RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    m bytea;
    s mts := wave(0, 0);
BEGIN
    FOR m IN SELECT model || ''::bytea FROM twins, generate_series(1, 2) i ORDER BY i, prefix LOOP
        RETURN NEXT mts_predict(m, s);
    END LOOP;
END
$$;
SELECT is(ARRAY(SELECT predict_through_a_variable()), '{xa,ya,xa,ya}', 'a PL/pgSQL variable changes');

CREATE FUNCTION backend_bytes(after bigint) RETURNS numeric LANGUAGE sql
RETURN (SELECT sum(total_bytes) + 0 * after FROM pg_backend_memory_contexts);
SELECT cmp_ok(max(bytes) - min(bytes), '<', 200000::numeric, 'memory is level over 100,000 predictions')
FROM (SELECT CASE WHEN length(mts_predict(model, mts_slice(series, 1 + i % 2, 24))) = 1 AND i % 25000 = 0 THEN backend_bytes(i) END AS bytes
      FROM fitted, waves, (SELECT generate_series(1, 100000) i) g WHERE id = 1 OFFSET 0) s;

-- Memory and cancel.
SET mtsmine.fit_memory = '1MB';
SELECT matches(outcome($$SELECT mts_fit('rocket', wave(i % 2, i), i % 2, '{"features":10000}') FROM generate_series(1, 200) i$$),
               '^54000 fitting needs at least \d{4,} kB of memory, but mtsmine.fit_memory is 1024 kB', 'a fit too big is refused');
SELECT matches(outcome($$SELECT mts_fit('stem', series, label) FROM waves, generate_series(1, 1000000)$$), '^54000', 'as rows arrive');
SELECT matches(outcome($$SELECT mts_fit('stem', series, label), mts_fit('stem', series, kind) FROM waves, generate_series(1, 35)$$),
               '^54000', 'a statement''s fits count together');
RESET mtsmine.fit_memory;

CREATE TABLE big AS SELECT wave(i % 3, i, 300) AS series, i % 3 AS label FROM generate_series(1, 50) i;
SET statement_timeout = '300ms';
SELECT matches(outcome($$SELECT mts_fit('rocket', series, label) FROM big, generate_series(1, 200)$$), '^57014', 'a fit obeys statement_timeout');
RESET statement_timeout;

-- Parallel plans.
CREATE TABLE parted (LIKE waves) PARTITION BY LIST ((id % 3));
CREATE TABLE part0 PARTITION OF parted FOR VALUES IN (0);
CREATE TABLE part1 PARTITION OF parted FOR VALUES IN (1, 2);
CREATE TABLE part_empty PARTITION OF parted FOR VALUES IN (3);
INSERT INTO parted SELECT * FROM waves;
CREATE TABLE serial_scores AS
SELECT mts_score(label, chr(97 + id % 2)) AS score, mts_score_values(id, kind) AS errors FROM waves;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET enable_partitionwise_aggregate = on;
CREATE FUNCTION plan_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    RETURN plan;
END
$$;
CREATE VIEW aggregates AS
SELECT mts_fit('stem', series, label) AS model, mts_fit('stem', series, label) FILTER (WHERE id < 0) AS nothing,
       mts_score(label, chr(97 + id % 2)) AS score, mts_score_values(id, kind) AS errors
FROM parted;
SELECT matches(plan_of('TABLE aggregates'), '"Partial"', 'the plan aggregates in parts');
CREATE TABLE in_parallel AS TABLE aggregates;
SELECT ok(p.model = f.model AND nothing IS NULL, 'parts give the serial bytes, and NULL for no rows') FROM in_parallel p, fitted f;
SELECT ok(p.score = s.score AND abs((p.errors -> 'r2')::float8 - (s.errors -> 'r2')::float8) < 1e-12, 'and the serial scores')
FROM in_parallel p, serial_scores s;
RESET ALL;

-- A rescan of hashed groups calls the final and the serial functions again.
SET enable_sort = off;
SET enable_material = off;
SET enable_memoize = off;
CREATE VIEW rescans AS
SELECT count(*) AS n_rows, count(DISTINCT (half, model, score, series)) AS n_different
FROM generate_series(1, 3) k,
     LATERAL (SELECT id % 2 AS half, mts_fit('stem', series, label) AS model, mts_score(label, kind) AS score,
                     mts_agg(id, kind) AS series
              FROM parted GROUP BY 1 LIMIT k + 1) g;
SELECT is((n_rows, n_different), (6::bigint, 2::bigint), 'hashed groups can be rescanned') FROM rescans;
SET enable_partitionwise_aggregate = on;
SELECT is((n_rows, n_different), (6::bigint, 2::bigint), 'and so can their parts') FROM rescans;
RESET ALL;

CREATE TABLE toasted WITH (parallel_workers = 2) AS SELECT series FROM (SELECT wave(0, 0, 500) AS series) w, generate_series(1, 5000);
ANALYZE toasted;
SELECT matches(plan_of('SELECT mts_predict((SELECT model FROM fitted), series) FROM toasted'), 'Gather', 'the recipe for long series gives a parallel plan');

-- Scores, worked by hand.
SELECT is(mts_score(label, predicted), '{"rows":5,"macro_f1":0.25,"accuracy":0.6,"balanced_accuracy":0.375,"baseline":0.8,
    "confusion":{"a":{"a":3,"c":1},"b":{"a":1},"c":{}},
    "labels":{"a":{"rows":4,"precision":0.75,"recall":0.75,"f1":0.75},"b":{"rows":1,"precision":null,"recall":0,"f1":0},
              "c":{"rows":0,"precision":0,"recall":null,"f1":0}}}', 'mts_score')
FROM unnest('{a,a,a,a,b,NULL}'::text[], '{a,a,a,c,a,a}'::text[]) p (label, predicted);
SELECT is(mts_score(true, 'true'::text) -> 'accuracy', '1', 'labels are compared as text');
SELECT is(mts_score_values(1e9 + target, 1e9 + predicted), '{"rows":2,"rmse":5,"mae":4,"r2":0.75,"baseline":10}', 'mts_score_values')
FROM (VALUES (0, 1), (20, 13), (NULL, 3)) p (target, predicted);

SELECT * FROM finish();
