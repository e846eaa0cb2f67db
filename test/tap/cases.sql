-- Inputs that are known to break tools of this kind, in every function and at every SIMD level that
-- they reach. The other files hold each one's first test, beside the feature that it concerns.
SET client_min_messages = warning;
SELECT plan(431);

CREATE TABLE methods AS SELECT method FROM mts_options() WHERE option = 'class_weight';
CREATE TABLE waves AS SELECT i AS id, wave(i % 2, i, 12) AS series, i % 2 AS kind FROM generate_series(1, 12) i;

-- Search: flat, small, offset, spiked, huge, incomplete and short series, against exact arithmetic.
CREATE FUNCTION standardized(v numeric[]) RETURNS numeric[] LANGUAGE sql
RETURN (SELECT array_agg(CASE WHEN x IS NULL THEN NULL WHEN spread = 0 THEN 0 ELSE (x - mean) / spread END)
        FROM (SELECT avg(x::numeric(300, 40)), stddev_pop(x::numeric(300, 40)) FROM unnest(v) x) s (mean, spread), unnest(v) x);
CREATE FUNCTION exact_distance(a numeric[], b numeric[]) RETURNS float8 LANGUAGE sql
RETURN (SELECT CASE count((x - y)) WHEN count(*) THEN sqrt(sum((x - y) * (x - y))) END FROM unnest(a, b) p (x, y));

CREATE TABLE searched (kind text, v numeric[], m integer);
INSERT INTO searched VALUES
    ('flat windows', '{2,2,2,2,2,9,4,4,4,4,1,3,2,5}', 4),
    ('a spike', '{1e8,0.1,0.1,0.1,0.1,0.1,0.1,0.1}', 3),
    ('huge values', '{1e200,-1e200,1e200,-1e200,1e200,2e200,0}', 3),
    ('a missing value', '{1,2,3,NULL,5,6,7,1,9}', 3);
INSERT INTO searched
SELECT format('times %s plus %s', gain, shift), ARRAY(SELECT x * gain + shift FROM unnest('{4,0,1,3,2,5,0,2,7,1}'::int[]) x), 4
FROM (VALUES (1e-9, 0), (1, 1e9), (1e39, 0)) c (gain, shift);
INSERT INTO searched
SELECT n || ' steps', ARRAY(SELECT hashint4(t) % 100 FROM generate_series(1, n) t), 3
FROM unnest('{3,4,5,6,7,8,9,10,11,12,15,16,17,18,19,31,32,33,34,35}'::int[]) n;

CREATE TABLE windows AS
SELECT kind, step, standardized(v[step:step + m - 1]) AS z FROM searched, generate_series(1, cardinality(v) - m + 1) step;
CREATE TABLE pairs AS
SELECT kind, a.step AS a, b.step AS b, exact_distance(a.z, b.z) AS exact FROM windows a JOIN windows b USING (kind);
CREATE VIEW found AS
SELECT kind, f.* FROM searched, LATERAL (SELECT v::mts, v[:m]::mts) s (series, query), LATERAL (
    SELECT 'profile', 1::bigint, step, d FROM unnest(mts_distance_profile(query, series)) WITH ORDINALITY p (d, step)
    UNION ALL SELECT 'distance', 1, 1, query <-> series
    UNION ALL SELECT 'matches', 1, first, distance FROM mts_matches(query, series)
    UNION ALL SELECT 'join', 1, step, distance FROM mts_matrix_profile(series, m, query)
    UNION ALL SELECT 'self-join', step, neighbor, distance FROM mts_matrix_profile(series, m)
    UNION ALL SELECT 'motifs', first, neighbor, distance FROM mts_motifs(series, m)
    UNION ALL SELECT 'discords', first, neighbor, distance FROM mts_discords(series, m, znorm => true)
) f (function, a, b, distance);
SELECT at_each_level(27, $$
    SELECT is(array_agg(function) FILTER (WHERE abs(distance - exact) > 1e-6 OR (distance IS NULL) <> (exact IS NULL)), NULL, kind)
    FROM found LEFT JOIN pairs USING (kind, a, b) GROUP BY kind$$);
SELECT matches(outcome(format(call, series)), '^22023 .*(at least 3 steps|has only \d)', format(call, series))
FROM unnest(ARRAY['[]', '[1]', '[1,2]', '[null,null]']) series, unnest(ARRAY[
    $$SELECT mts_distance(%L, '[1,2,3]')$$, $$SELECT mts_distance_profile(%L, '[1,2,3]')$$, $$SELECT mts_matches('[1,2,3]', %L)$$,
    'SELECT mts_matrix_profile(%L, 3)', 'SELECT mts_motifs(%L, 3)', 'SELECT mts_discords(%L, 3)']) call;

SELECT at_each_level(4, $$
    SELECT is(mts_sce(ARRAY(SELECT x * gain + shift FROM unnest('{4,0,0,3}'::int[]) x)::mts)::text, 'D S U',
              format('events, times %s plus %s', gain, shift))
    FROM (VALUES (1e-9, 0), (1, 1e9), (1e39, 0), (1e200, 0)) c (gain, shift)$$);
SELECT is(mts_agg_binned(2, t, x)::float8[], '{1e308,0.1}', 'a bin''s mean neither overflows nor remembers')
FROM unnest('{1e308,1e308,0.1,0.1}'::float8[], '{0,1,2,3}'::int[]) r (x, t);
SELECT is(ARRAY[mts_length(ARRAY[1, NULL, 3]::real[]::mts), mts_length(ARRAY[1, NULL, 3]::int2[]::mts), mts_length(ARRAY[1, NULL, 3]::mts),
                mts_length(ARRAY[1, NULL, 3]::int8[]::mts), mts_length(ARRAY[1, NULL, 3]::numeric[]::mts)],
          '{3,3,3,3,3}', 'a NULL element is a step in every type of array');

-- Fits: every method, as published too, and every head.
CREATE TABLE variants AS
SELECT method, '{}'::jsonb AS options FROM methods
UNION ALL SELECT method, '{"preset": "paper"}' FROM mts_options() WHERE option = 'preset'
UNION ALL SELECT 'stem', jsonb_build_object('head', head) FROM unnest('{svm,knn}'::text[]) head;
CREATE TABLE ramps AS
SELECT series::mts, kind FROM generate_series(1, 20), (VALUES
    ('[[1,2,3,4,5,6,7,8,9,10],[0,0,0,0,0,0,0,0,0,0]]', 0), ('[[10,9,8,7,6,5,4,3,2,1],[0,0,0,0,0,0,0,0,0,0]]', 1)) r (series, kind);

SELECT at_each_level(13, $$
    SELECT is((SELECT count(*) FROM ramps WHERE mts_predict(model, series) = kind::text), 40::bigint,
              format('%s %s: singular features', method, options))
    FROM variants, LATERAL (SELECT mts_fit(method, series, kind, options) FROM ramps) m (model)$$);
SELECT at_each_level(13, $$
    SELECT ok(abs((mts_predict_proba(mts_fit(method, series, label, options), series) -> 'a')::float8 - 0.5) < 0.01,
              format('%s %s: nothing to learn', method, options))
    FROM variants, unnest('{a,a,b,b}'::text[]) label, CAST('[1,3,2,5,4,6,1,2,9,3]' AS mts) series GROUP BY method, options, series$$);
SELECT at_each_level(6, $$
    SELECT ok(abs(mts_predict_value(mts_fit_regressor(method, series, target), series) - 1.5) <= 0.5, method || ': no target to learn')
    FROM methods, unnest('{1,1,2,2}'::int[]) target, CAST('[1,3,2,5,4,6,1,2,9,3]' AS mts) series GROUP BY method, series$$);

CREATE TABLE labelled AS
SELECT wave(n::int, i, 12) AS series, label
FROM unnest('{Walk,walk,läuft,01,1,"",9007199254740993}'::text[]) WITH ORDINALITY l (label, n), generate_series(1, 4) i;
SELECT is(ARRAY(SELECT DISTINCT mts_predict(model, series) FROM labelled ORDER BY 1), ARRAY(SELECT DISTINCT label FROM labelled ORDER BY 1),
          method || ': labels stay distinct')
FROM methods, LATERAL (SELECT mts_fit(method, series, label) FROM labelled) m (model);
SELECT is((SELECT count(*) FROM jsonb_object_keys(score -> 'labels')), 7::bigint, 'and so they do in a score')
FROM (SELECT mts_score(label, label) FROM labelled) s (score);

CREATE VIEW rare AS SELECT series, CASE id WHEN 1 THEN 'alone' ELSE kind::text END AS label FROM waves;
SELECT is(sum((metrics ->> 'rows')::int), 12::bigint, method || ': a class of one row in cross-validation')
FROM methods, mts_cross_validate('rare', method, folds => 2) GROUP BY method;

-- Every function of a model, given a series that it cannot take or a damaged model.
CREATE TABLE models AS
SELECT method, mts_fit(method, series, kind) AS classifier, mts_fit_regressor(method, series, kind) AS regressor
FROM methods, waves GROUP BY method;
CREATE TABLE calls (call text);
INSERT INTO calls VALUES
    ('mts_predict(classifier, series)'), ('mts_predict_proba(classifier, series)'), ('mts_predict_value(regressor, series)'),
    ('mts_transform(classifier, series)'), ('mts_explain(classifier, series)'), ('mts_explain(regressor, series)'),
    ('mts_svg(series, classifier)');
CREATE FUNCTION outcome_for(method text, call text, series mts) RETURNS text LANGUAGE sql
RETURN outcome(format('SELECT %s FROM models, CAST(%L AS mts) series WHERE method = %L', call, series, method));

SELECT at_each_level(12, $$
    SELECT is(array_agg(call) FILTER (WHERE outcome_for(method, call, series) !~ expected), NULL, method || ': ' || what)
    FROM methods, calls, (VALUES
        ('3x8 for 2x12', wave(0, 0, 8, 3), '^22000 the series has 3 channels, but the training rows have 2'),
        ('1x24 for 2x12', wave(0, 0, 24, 1), '^22000 the series has 1 channels?, but the training rows have 2')
    ) c (what, series, expected) GROUP BY method, what$$);
SELECT at_each_level(30, $$
    SELECT ok(mts_check(classifier, series) ~ expected AND NOT EXISTS (SELECT FROM mts_explain(classifier, series))
              AND num_nonnulls(mts_predict(classifier, series), mts_predict_proba(classifier, series),
                               mts_predict_value(regressor, series), mts_transform(classifier, series)) = 0
              AND mts_svg(series, classifier) LIKE '%No prediction%', method || ': ' || what)
    FROM models, (VALUES
        ('too short', wave(0, 0, 5), 'the series has 5 steps, but the model needs at least 6'),
        ('no steps', '[[],[]]', 'the series has no values'),
        ('only missing values', array_fill(NULL::real, '{2,12}')::mts, 'only missing values|values in none'),
        ('1e39', array_fill(1e39, '{2,12}')::mts, 'deviations from its training mean'),
        ('1e200', (SELECT array_agg(v) FROM generate_series(1, 2), CAST('{1e200,-1e200,1e200,-1e200,1e200,-1e200}' AS float8[]) v)::mts, 'deviations from its training mean')
    ) c (what, series, expected)$$);
SELECT is(array_agg(DISTINCT left(outcome(format('SELECT %s FROM (SELECT %s FROM models WHERE method = %L) m (classifier), waves WHERE id = 1',
                                                 call, damage, method)), 5)), '{22P03}', method || ': a damaged model, with the good one cached')
FROM methods, unnest(ARRAY['substr(classifier, 1, length(classifier) - 1)',
                           'set_byte(classifier, length(classifier) / 2, get_byte(classifier, length(classifier) / 2) # 1)']) damage,
     (SELECT call FROM calls WHERE call LIKE '%classifier%'
      UNION ALL VALUES ('mts_check(classifier, series)'), ('mts_features(classifier)'), ('mts_describe(classifier)'),
                       ('mts_refit(classifier, series, kind)'), ($$mts_save('damaged', classifier)$$)) c
WHERE outcome_for(method, 'mts_predict(classifier, series)', wave(0, 0, 12)) = 'ok' GROUP BY method;

CREATE FUNCTION backend_bytes(after bigint) RETURNS numeric LANGUAGE sql
RETURN (SELECT sum(used_bytes) + 0 * after FROM pg_backend_memory_contexts);
CREATE FUNCTION growth(method text, call text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
    bytes numeric;
BEGIN
    EXECUTE format('SELECT max(bytes) - min(bytes) FROM (
        SELECT CASE WHEN (SELECT count(*) FROM %s) > 0 AND i %% 100 = 0 THEN backend_bytes(i) END AS bytes
        FROM models, waves, generate_series(1, 300) i, LATERAL (SELECT mts_slice(series, 1 + i %% 2, 12)) s (part)
        WHERE method = %L AND id = 1 OFFSET 0) s', replace(call, 'series', 'part'), method) INTO bytes;
    RETURN bytes;
END
$$;
SELECT cmp_ok(growth(method, call), '<', 20000::numeric, format('%s: memory is level in %s', method, call))
FROM methods, calls WHERE method = 'stem' OR call LIKE 'mts_predict(%';
SELECT cmp_ok(growth('stem', call), '<', 20000::numeric, 'memory is level in ' || call)
FROM unnest(ARRAY[$$mts_distance('[[1,2,4],[3,1,2]]', series)$$, $$mts_matches('[[1,2,4],[3,1,2]]', series)$$, 'mts_matrix_profile(series, 3)',
                  'mts_motifs(series, 3)', 'mts_discords(series, 3)', 'mts_windows(series, 3)', 'mts_unnest(series)']) call;

-- The same bytes in another connection and in parallel, and partial aggregates without rows.
CREATE TABLE parted (LIKE waves) PARTITION BY LIST ((id % 2));
CREATE TABLE even PARTITION OF parted FOR VALUES IN (0);
CREATE TABLE odd PARTITION OF parted FOR VALUES IN (1);
CREATE TABLE vacant PARTITION OF parted FOR VALUES IN (2);
INSERT INTO parted TABLE waves;
CREATE EXTENSION dblink;
SELECT ok(again = classifier, method || ': the same bytes in another connection')
FROM models JOIN dblink(format('host=%s dbname=%s user=%s', current_setting('unix_socket_directories'), current_database(), current_user),
                        'SELECT method, mts_fit(method, series, kind) FROM methods, waves GROUP BY method') d (method text, again bytea) USING (method);
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET enable_partitionwise_aggregate = on;
SELECT format('SELECT ok(mts_fit(%1$L, series, kind) = %2$L::bytea AND mts_fit_regressor(%1$L, series, kind) = %3$L::bytea, %4$L) FROM parted',
              method, classifier, regressor, method || ': the same bytes in parts, after other fits')
FROM models \gexec
SELECT format('SELECT ok(%1$s FILTER (WHERE id < 0) IS NULL AND (SELECT %1$s FROM parted WHERE id < 0) IS NULL
                         AND %1$s FILTER (WHERE kind = 0) = (SELECT %1$s FROM (SELECT * FROM waves WHERE kind = 0 OFFSET 0) w), %1$L) FROM parted', call)
FROM unnest(ARRAY['mts_agg(id, kind)', 'mts_agg_binned(4, id, id)', 'mts_pivot(id, id % 3, id)', 'mts_pivot(id, id % 3, id, 4)',
                  $$mts_fit('stem', series, id % 4)$$, $$mts_fit_regressor('stem', series, id)$$, $$mts_fit_features('stem', series)$$,
                  'mts_score(kind, id % 4)', 'mts_score_values(kind, id)']) call \gexec
RESET ALL;

-- Names.
CREATE SCHEMA "My Schema";
CREATE TABLE "My Schema"."a.b" AS SELECT series, kind AS "Label" FROM waves;
SET search_path = '';
SELECT sum((metrics ->> 'rows')::int) AS validated FROM public.mts_cross_validate('"My Schema"."a.b"', 'stem', label => 'Label', folds => 2) \gset
RESET search_path;
SELECT is(:validated, 12, 'cross-validation takes any names, and needs no search_path');

-- .ts files as people save them.
CREATE FUNCTION parsed(file text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(concat_ws(' ', series, label), '; ') FROM mts_parse_ts(file));
SELECT is(parsed(variant), expected, sample || ', ' || change)
FROM (VALUES
    ('labels', E'@dimensions 2\n@classLabel true 1 2\n@data\n1,?:3,4:1\n5,6:7,8:2\n', '[[1,null],[3,4]] 1; [[5,6],[7,8]] 2'),
    ('a target', E'@problemName Wear\n@targetLabel true\n@data\n1,NaN:0.25\n', '[1,null] 0.25'),
    ('timestamps', E'@timeStamps true\n@data\n(2024-05-01 08:00:00,1.5)\n', '{"time":["2024-05-01T08:00:00"],"values":[[1.5]]}')
) s (sample, file, expected), LATERAL (VALUES
    ('CRLF', replace(file, E'\n', E'\r\n')), ('CR', replace(file, E'\n', E'\r')), ('no last line end', rtrim(file, E'\n')),
    ('a byte order mark', E'\uFEFF' || file), ('capitals', upper(file)), ('small letters', lower(file)),
    ('spaces', replace(replace(file, ',', ' , '), E'\n', E' \n\t')), ('empty lines', replace(file, E'\n', E'\n\n  \n')),
    ('no-break spaces', replace(replace(replace(file, ',', ', '), E'\n', E' \n \n'), ' ', E'\u00A0'))) v (change, variant);
SELECT throws_ok(format('SELECT parsed(%L)', tag || E'\n@data\n1,2:1'), '22P02',
                 format('line 1 of the .ts file has the unknown tag "%s"', split_part(tag, ' ', 1)))
FROM unnest(ARRAY['@classLabels true', '@classLabel=true', '@ classLabel true']) tag;

SELECT * FROM finish();
