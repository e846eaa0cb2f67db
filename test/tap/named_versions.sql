-- Named models without training: the life cycle, lookups, errors and privileges.
SET client_min_messages = warning;
SELECT plan(89);

CREATE TABLE examples AS SELECT i, wave(i % 2, i) AS series, i % 2 AS kind FROM generate_series(1, 40) i;
CREATE TABLE probe AS SELECT wave(0, 99) AS s;

-- Models of equal size, each of which gives the probe the label <tag>0.
CREATE TABLE fitted AS
SELECT tag, mts_fit('stem', series, tag || kind) AS model
FROM examples, unnest('{a,b,c}'::text[]) tag GROUP BY tag;
CREATE FUNCTION model(tag text) RETURNS bytea LANGUAGE sql STABLE
RETURN (SELECT model FROM fitted WHERE tag = model.tag);
CREATE FUNCTION answer(name text DEFAULT 'm') RETURNS text LANGUAGE sql STABLE
RETURN (SELECT mts_predict(name, s) FROM probe);
CREATE FUNCTION versions(name text DEFAULT 'm') RETURNS text LANGUAGE sql STABLE
RETURN (SELECT string_agg(version || CASE WHEN live THEN '*' ELSE '' END, ' ' ORDER BY version)
        FROM mts_models WHERE name = versions.name);
CREATE FUNCTION hint(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    EXECUTE statement;
    RETURN NULL;
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN hint;
END
$$;

-- The life cycle
SELECT is(outcome($$SELECT answer()$$), '42704 there is no model named "m"');
SELECT is(array_agg(mts_save('m', model(tag))), '{1,2,3}') FROM unnest('{a,b,c}'::text[]) tag;
SELECT is((versions(), answer(), mts_version('m'))::text, '("1 2 3*",c0,3)');
SELECT is(mts_load('m'), model('c'));
SELECT is(mts_load('m', 1), model('a'));
SELECT is(mts_rollback('m'), 2);
SELECT is(mts_rollback('m'), 1, 'a second rollback goes further back');
SELECT is(outcome($$SELECT mts_rollback('m')$$), '55000 model "m" has no version that was live earlier');
SELECT is((versions(), answer())::text, '("1* 2 3",a0)');
SELECT is(mts_deploy('m', 3), 3);
SELECT is(mts_deploy('m', 3), 3);
SELECT is(mts_rollback('m'), 1, 'a rollback returns to what was live, not to the number before');
SELECT is(outcome($$SELECT mts_drop('m', 1)$$), '55006 version 1 of model "m" is live, so it cannot be dropped');
SELECT is(mts_drop('m', 3), 1);
SELECT is(mts_save('m', model('c')), 4, 'the number of a dropped version is not given again');
SELECT mts_deploy('m', 1) AS ignored \gset
SELECT is(mts_prune('m', 5), 0);
SELECT is(mts_prune('m', 1), 1);
SELECT is(versions(), '1* 4', 'pruning keeps the live version and the newest');
SELECT is(mts_prune('m', 0), 1);
SELECT is(mts_save('m', model('b')), 5);
SELECT is(mts_drop('m'), 2);
SELECT is(versions(), NULL);
SELECT is(array_agg(mts_save('m', model(tag))), '{1,2}') FROM unnest('{a,b}'::text[]) tag;

-- Errors
SELECT is(outcome('SELECT ' || call), expected, call) FROM (VALUES
    ($$mts_deploy('m', 9)$$, '42704 model "m" has no version 9'),
    ($$mts_load('m', 9)$$, '42704 model "m" has no version 9'),
    ($$mts_load('m', 0)$$, '42704 model "m" has no version 0'),
    ($$mts_drop('m', 9)$$, '42704 model "m" has no version 9'),
    ($$mts_drop('m', NULL)$$, '22004 the argument "version" must not be NULL'),
    ($$mts_prune('m', -1)$$, '22023 cannot keep -1 versions'),
    ($$mts_save('m', NULL)$$, '22004 the argument "model" must not be NULL'),
    ($$mts_save('m', 'junk')$$, '22P03 the value of 4 bytes is not an mtsmine model'),
    ($$mts_save('', model('a'))$$, '42602 the name of a model must have 1 to 1000 bytes, not 0'),
    ($$mts_save('\x1', model('a'))$$, '42602 the name of a model must not begin with "\x"')
) t(call, expected);
SELECT alike(hint('SELECT ' || call), 'Perhaps you meant "m".%', call) FROM unnest(ARRAY[
    $$answer('mm')$$, $$mts_version('mm')$$, $$mts_load('mm', 1)$$, $$mts_deploy('mm', 1)$$,
    $$mts_rollback('mm')$$, $$mts_drop('mm')$$, $$mts_drop('mm', 1)$$, $$mts_prune('mm', 1)$$]) call;
SELECT alike(hint(format('SELECT mts_predict(%L, s) FROM probe', model('a'))), '%::bytea%');
SELECT is(versions(), '1 2*', 'failed calls changed nothing');
SELECT is(answer(NULL), NULL);
SELECT is(mts_save(name, model('a')), 1, name) FROM unnest(ARRAY[$$'; DROP TABLE probe; --$$, '%s %n', '\1 m', 'läuft']) name;
SELECT is((answer('\1 m'), mts_load('m', 1) = model('a'), answer('%s %n'))::text, '(a0,t,a0)');

-- Every function of a model takes a name
SELECT mts_save('value', mts_fit_regressor('stem', series, kind)) AS ignored FROM examples \gset
SELECT results_eq(format(query, $$'m'$$), format(query, $$model('b')$$), query) FROM unnest(ARRAY[
    'SELECT mts_predict(%s, series) FROM examples', 'SELECT mts_predict_proba(%s, series) FROM examples',
    'SELECT mts_transform(%s, series) FROM examples', 'SELECT * FROM mts_features(%s)',
    'SELECT e.* FROM probe, mts_explain(%s, s) e', $$SELECT e.* FROM probe, mts_explain(%s, s, 'b1') e$$,
    'SELECT mts_describe(%s)', $$SELECT mts_check(%s, '[1]')$$,
    'SELECT mts_refit(%s, series, kind) FROM examples',
    $$SELECT mts_refit(%s, series, kind, '{"seed": 2}') FROM examples$$]) query;
SELECT is(mts_predict_value('value', s), mts_predict_value(mts_load('value'), s)) FROM probe;
SELECT is_empty($$
    SELECT p.oid::regprocedure FROM pg_proc p
    WHERE proname LIKE 'mts\_%' AND proname <> 'mts_save' AND 'model' = ANY (proargnames)
      AND 'bytea'::regtype = ANY (proargtypes) AND NOT EXISTS (
        SELECT FROM pg_proc n WHERE n.proname = p.proname
           AND (n.provolatile = 's' OR n.prokind = 'a') AND n.proparallel = 's'
           AND n.proargtypes::oid[]::text = array_replace(p.proargtypes::oid[], 'bytea'::regtype::oid, 'text'::regtype::oid)::text)
$$, 'each has a stable and parallel safe twin');

-- Never a stale model
SELECT is(mts_save(tag, model), 1) FROM fitted;
CREATE TABLE named_rows WITH (parallel_workers = 2) AS
SELECT (ARRAY['a', 'b', 'c'])[i % 3 + 1] AS name, s FROM probe, generate_series(1, 3000) i;
SELECT ok(bool_and(mts_predict(name, s) = name || 0), 'the name may change from row to row') FROM named_rows;
SET parallel_setup_cost = 0;
SET parallel_leader_participation = off;
SELECT count(*) AS right_rows FROM named_rows WHERE mts_predict(name, s) = name || 0 \gset
SELECT is(:right_rows, 3000, 'in parallel workers too');
RESET parallel_setup_cost;

BEGIN;
SET LOCAL max_parallel_workers_per_gather = 0;
SELECT seq_scan + idx_scan AS scans FROM pg_stat_xact_user_tables WHERE relname = 'mts_models' \gset
SELECT is(count(mts_predict(name, s) || mts_version(name)), 3000::bigint) FROM named_rows;
SELECT is(seq_scan + idx_scan - :scans, 3::bigint, 'each name is looked up once')
FROM pg_stat_xact_user_tables WHERE relname = 'mts_models';
COMMIT;

CREATE FUNCTION answers_while_deploying() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    s mts := (SELECT s FROM probe);
    answers text := '';
BEGIN
    FOR v IN 0..3 LOOP
        PERFORM mts_deploy('m', v % 2 + 1);
        answers := answers || mts_predict('m', s);
    END LOOP;
    BEGIN
        PERFORM mts_deploy('m', 1);
        answers := answers || mts_predict('m', s);
        RAISE division_by_zero;
    EXCEPTION WHEN division_by_zero THEN
        answers := answers || mts_predict('m', s);
    END;
    RETURN answers || mts_predict('m', s);
END
$$;
SELECT is(answers_while_deploying(), 'a0b0a0b0a0b0b0', 'a function sees its own deploys and their rollback');
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT is(answers_while_deploying(), 'a0b0a0b0a0b0b0', 'under one snapshot too');
COMMIT;

BEGIN;
DECLARE early CURSOR FOR SELECT mts_predict('m', s) FROM named_rows;
FETCH early \gset
SELECT mts_deploy('m', 1) AS ignored \gset
SELECT is(answer(), 'a0');
FETCH early \gset
SELECT is(:'mts_predict'::text, 'b0', 'a cursor keeps the version that it began with');
COMMIT;

UPDATE mts_models SET model = model('c') WHERE name = 'm' AND live;
SELECT is(answer(), 'c0', 'the cache follows the bytes, not the version number');

SELECT mts_save('large', mts_fit('rocket', series, kind)) AS ignored FROM examples \gset
SELECT reltoastrelid::regclass AS toast FROM pg_class WHERE relname = 'mts_models' \gset
SELECT array_agg(DISTINCT chunk_id) AS chunks FROM :toast \gset
SELECT is(mts_deploy('large', 1), 1);
SELECT is(array_agg(DISTINCT chunk_id), :'chunks', 'deploying does not rewrite the model') FROM :toast;

BEGIN READ ONLY;
SELECT answer() AS read_only_answer, outcome($$SELECT mts_deploy('m', 2)$$) AS read_only_deploy \gset
COMMIT;
SELECT is(:'read_only_answer'::text, 'c0');
SELECT alike(:'read_only_deploy'::text, '25006 %');

-- Level memory, also when each prediction is a statement of its own
CREATE FUNCTION bytes_gained_by_predicting() RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
    s mts := (SELECT s FROM probe);
    before numeric;
BEGIN
    FOR i IN 1..1100 LOOP
        UPDATE probe SET s = NULL WHERE false;
        PERFORM mts_predict('m', s);
        IF i = 100 THEN
            before := (SELECT sum(used_bytes) FROM pg_backend_memory_contexts);
        END IF;
    END LOOP;
    RETURN (SELECT sum(used_bytes) FROM pg_backend_memory_contexts) - before;
END
$$;
SELECT cmp_ok(bytes_gained_by_predicting(), '<', 100000.0);

-- Privileges
CREATE ROLE versions_reader;
CREATE ROLE versions_stranger;
GRANT SELECT ON probe, fitted, examples TO versions_reader, versions_stranger;
GRANT SELECT ON mts_models TO versions_reader;
SET ROLE versions_reader;
SELECT is(answer(), 'c0', 'SELECT is enough to predict');
SELECT is(outcome('SELECT ' || call), '42501 permission denied for table mts_models', call) FROM unnest(ARRAY[
    $$mts_save('new', model('a'))$$, $$mts_deploy('m', 2)$$, $$mts_rollback('m')$$, $$mts_drop('m')$$,
    $$mts_drop('m', 2)$$, $$mts_prune('m', 9)$$, $$mts_train('new', 'examples', label => 'kind')$$]) call;
SET ROLE versions_stranger;
SELECT is(outcome('SELECT answer()'), '42501 permission denied for table mts_models', 'even with the model cached');
RESET ROLE;
CREATE FUNCTION lent_answer() RETURNS text LANGUAGE sql STABLE SECURITY DEFINER RETURN answer();
SET ROLE versions_stranger;
SELECT is(outcome('SELECT lent_answer()'), 'ok');
SELECT alike(outcome('SELECT lent_answer(), mts_predict(''m'', s) FROM probe'), '42501 %', 'a lookup is not shared between roles');
RESET ROLE;

SELECT * FROM finish();
