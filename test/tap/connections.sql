-- What a connection's settings, snapshot and activity report mean to the library.
SET client_min_messages = warning;
CREATE EXTENSION dblink;
SELECT plan(8);

CREATE FUNCTION connect(name text) RETURNS text
RETURN dblink_connect(name, format('host=%s dbname=%s user=%s application_name=%s',
    current_setting('unix_socket_directories'), current_database(), current_user, name));
CREATE FUNCTION ask(connection text, statement text) RETURNS text
RETURN (SELECT answer FROM dblink(connection, statement) t(answer text));

-- The library first loads during a parallel query
ALTER DATABASE :DBNAME SET mtsmine.fit_memory = '100MB';
ALTER DATABASE :DBNAME SET mtsmine.simd = baseline;
ALTER DATABASE :DBNAME SET mtsmine.threads = 1;
CREATE TABLE one_row AS SELECT 1 AS i;
CREATE FUNCTION settings_after_loading(i integer) RETURNS text LANGUAGE plpgsql PARALLEL SAFE AS $$
BEGIN
    EXECUTE 'SELECT mts_length(''[1]'')';
    RETURN concat_ws(' ', current_setting('mtsmine.fit_memory'), current_setting('mtsmine.simd'),
                     current_setting('mtsmine.threads'));
END
$$;
SELECT count(connect(name)) AS n FROM unnest('{one,two,three}'::text[]) name \gset
SELECT is(ask(name, format($$
    SET %s = on; SET max_parallel_workers = %s; SELECT settings_after_loading(i) FROM one_row$$,
    (SELECT s.name FROM pg_settings s WHERE s.name IN ('force_parallel_mode', 'debug_parallel_query')),
    workers)), '100MB baseline 1', 'settings hold in ' || place)
FROM (VALUES ('one', 1, 'a worker'), ('two', 0, 'the leader')) t (name, workers, place);

-- Training sees the rows that its statement inserted
CREATE TABLE examples (series mts, label integer);
CREATE FUNCTION fill(n integer) RETURNS regclass LANGUAGE sql AS $$
    INSERT INTO examples SELECT wave(i % 3, i), i % 3 FROM generate_series(n + 1, n + 60) i;
    SELECT 'examples'::regclass
$$;
SELECT is(version, 1, 'mts_train') FROM fill(0) source, mts_train('m', source, 'stem');
TRUNCATE examples;
SELECT is(count(*), 2::bigint, 'mts_cross_validate')
FROM fill(60) source, mts_cross_validate(source, 'stem', folds => 2);

-- One transaction ends as a subtransaction begins, so xmax and the number of running ones stay
SELECT is(mts_save('m', mts_load('m', 1)), 2);
CREATE FUNCTION versions_around_a_commit() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    before integer;
BEGIN
    PERFORM ask('one', 'BEGIN; SELECT mts_deploy(''m'', 1)');
    PERFORM ask('two', 'BEGIN; INSERT INTO one_row VALUES (2)');
    PERFORM ask('three', 'INSERT INTO one_row VALUES (3)');
    before := mts_version('m');
    PERFORM ask('two', 'SAVEPOINT s; INSERT INTO one_row VALUES (4)');
    PERFORM ask('one', 'COMMIT');
    RETURN before || ' ' || mts_version('m');
END
$$;
SELECT is(versions_around_a_commit(), '2 1', 'a name stands for the version that the snapshot sees');

-- Progress reports keep the query's identifier
CREATE FUNCTION query_id_during_progress() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    activity record;
BEGIN
    PERFORM ask('three', 'SET compute_query_id = on');
    PERFORM dblink_send_query('three', 'SELECT mts_fit(''grucm'', wave(i % 3, i), i % 7, ''{"epochs": 10000}'')
                                        FROM generate_series(1, 3000) i');
    LOOP
        PERFORM pg_sleep(0.01), pg_stat_clear_snapshot();
        SELECT * INTO activity FROM pg_stat_activity WHERE application_name = 'three';
        EXIT WHEN activity.query LIKE '/* mtsmine:%';
        ASSERT dblink_is_busy('three') = 1, 'the fit ended without a report';
    END LOOP;
    RETURN activity.query_id;
END
$$;
SELECT isnt(query_id_during_progress(), NULL, 'query_id');
SELECT is(dblink_cancel_query('three'), 'OK');

SELECT * FROM finish();
