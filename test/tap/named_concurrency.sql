-- Named models under several connections.
SET client_min_messages = warning;
CREATE EXTENSION dblink;
SELECT plan(40);

SELECT count(dblink_connect(name, format('host=%s dbname=%s user=%s application_name=%s',
    current_setting('unix_socket_directories'), current_database(), current_user, name))) AS connections
FROM unnest('{one,two}'::text[]) name \gset

CREATE FUNCTION ask(connection text, statement text) RETURNS text LANGUAGE sql
RETURN (SELECT answer FROM dblink(connection, statement) t(answer text));

-- Sends a statement, and returns once that waits for a lock.
CREATE PROCEDURE start_blocked(connection text, statement text) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM dblink_send_query(connection, statement);
    FOR attempt IN 1..3000 LOOP
        IF EXISTS (SELECT FROM pg_locks WHERE NOT granted) THEN
            RETURN;
        END IF;
        PERFORM pg_sleep(0.01);
    END LOOP;
    RAISE '% did not wait', statement;
END
$$;

-- What the statement that was sent gave, or its SQLSTATE.
CREATE FUNCTION collect(connection text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    BEGIN
        result := answer FROM dblink_get_result(connection) t(answer text);
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        result := SQLSTATE;
    END;
    PERFORM FROM dblink_get_result(connection) t(answer text);
    RETURN result;
END
$$;

CREATE FUNCTION versions(name text) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT string_agg(version || CASE WHEN live THEN '*' ELSE '' END, ' ' ORDER BY version)
        FROM mts_models WHERE name = versions.name);

CREATE TABLE examples AS SELECT i, wave(i % 3, i) AS series, i % 3 AS label FROM generate_series(1, 100) i;
CREATE VIEW weaker AS SELECT i, series, CASE WHEN i BETWEEN 3 AND 80 THEN least(label, 1) ELSE label END AS label FROM examples;
CREATE FUNCTION train(name text, source regclass DEFAULT 'examples') RETURNS text LANGUAGE sql
RETURN (SELECT version || ' ' || deployed FROM mts_train(name, source, 'stem', order_by => 'i'));

-- A prepared prediction while another connection deploys
SELECT is(mts_save('m', mts_fit('stem', series, tag || label)), n::int)
FROM examples, unnest('{a,b}'::text[]) WITH ORDINALITY t(tag, n) GROUP BY n, tag ORDER BY n;
PREPARE predicts(text) AS SELECT is(mts_predict('m', series), $1) FROM examples WHERE i = 3;
SET plan_cache_mode = force_generic_plan;
EXECUTE predicts('b0');
SELECT is(ask('one', $$BEGIN; SELECT mts_deploy('m', 1)$$), '1');
EXECUTE predicts('b0');
SELECT is(ask('one', 'ROLLBACK'), 'ROLLBACK');
EXECUTE predicts('b0');
BEGIN;
EXECUTE predicts('b0');
SELECT is(ask('one', $$SELECT mts_rollback('m')$$), '1');
EXECUTE predicts('a0');
COMMIT;
BEGIN ISOLATION LEVEL REPEATABLE READ;
EXECUTE predicts('a0');
SELECT is(ask('one', $$SELECT mts_deploy('m', 2)$$), '2');
EXECUTE predicts('a0');
COMMIT;
EXECUTE predicts('b0');

SELECT is(string_agg(mts_predict('m', series) || ask('one', format($$SELECT mts_deploy('m', %s)$$, i % 2 + 1)), ' '),
          'b02 b01 b02', 'one statement uses one version')
FROM examples WHERE i IN (3, 6, 9);
CREATE FUNCTION versions_in_a_loop() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    seen text := '';
BEGIN
    FOR v IN 0..3 LOOP
        PERFORM ask('one', format('SELECT mts_deploy(''m'', %s)', v % 2 + 1));
        seen := seen || mts_version('m');
    END LOOP;
    RETURN seen;
END
$$;
SELECT is(versions_in_a_loop(), '1212', 'each statement of a function sees what was committed before it');

-- Two jobs train one name
SELECT is(ask('one', $$BEGIN; SELECT train('race')$$), '1 true');
CALL start_blocked('two', $$SELECT train('race', 'weaker')$$);
SELECT is(ask('one', 'COMMIT'), 'COMMIT');
SELECT is(collect('two'), '2 false', 'the later job is judged against what the earlier one deployed');
SELECT is(versions('race'), '1* 2');

SELECT is(ask('one', $$BEGIN; SELECT train('race')$$), '3 true');
CALL start_blocked('two', $$BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT train('race')$$);
SELECT is(ask('one', 'COMMIT'), 'COMMIT');
SELECT is(count(*), 1::bigint) FROM dblink_get_result('two') t(status text);
SELECT is(collect('two'), '4 true', 'under REPEATABLE READ too');
SELECT is(ask('two', $$SELECT mts_version('race')$$), '4');
SELECT is(ask('two', 'COMMIT'), 'COMMIT');
SELECT is(versions('race'), '1 2 3 4*');

SELECT is(ask('two', $$SET default_transaction_isolation = serializable$$), 'SET');
SELECT is(ask('one', $$BEGIN; SELECT train('race')$$), '5 true');
CALL start_blocked('two', $$SELECT train('race')$$);
SELECT is(ask('one', 'COMMIT'), 'COMMIT');
SELECT is(collect('two'), '40001', 'SERIALIZABLE asks for a retry');
SELECT is(ask('two', $$RESET default_transaction_isolation$$), 'RESET');

-- A job that is stuck in its source holds up nobody, and changes nothing if it is stopped
CREATE VIEW stuck AS SELECT * FROM examples WHERE pg_advisory_xact_lock_shared(i) IS NOT NULL;
SELECT is(pg_try_advisory_lock(100), true);
CALL start_blocked('two', $$SELECT train('race', 'stuck')$$);
SELECT is(train('race'), '6 true');
SELECT is(dblink_cancel_query('two'), 'OK');
SELECT is(collect('two'), '57014');
SELECT is(ask('two', $$BEGIN; SELECT train('race')$$), '7 true');
SELECT is(train('other'), '1 true', 'another name does not wait');
SELECT ok(pg_terminate_backend(pid, 30000)) FROM pg_stat_activity WHERE application_name = 'two';
SELECT is(versions('race'), '1 2 3 4 5 6*');

SELECT * FROM finish();
