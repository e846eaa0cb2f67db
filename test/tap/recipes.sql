-- The recipes of docs/recipes.md that need no scheduler.
SET client_min_messages = warning;
\ir ../recipes/pumps.sql
SELECT plan(7);

SELECT ok(deployed) FROM mts_train('pump', 'readings', order_by => 'ts', group_by => 'device', length => '20 s', stride => '20 s', label => 'state');

\ir ../recipes/score_pumps.sql
CALL score_pumps('2027-01-01 00:01:07Z');
CALL score_pumps('2027-01-01 00:01:07Z');
CALL score_pumps('2027-01-01 00:00:30Z');
CALL score_pumps('2027-01-01 00:06:19Z');
CALL score_pumps('2027-01-01 00:10:07Z');
SELECT set_eq('SELECT device, ts, state FROM states WHERE problem IS NULL',
              $$SELECT key::integer, end_time, label FROM mts_apply('pump', 'readings')$$,
              'the job stores every window, however its turns fall');

CREATE TABLE faults AS
SELECT device, tstzrange(min(ts), max(ts), '[]') AS during, state AS fault
FROM readings WHERE state = 'rattling' GROUP BY device, state, date_trunc('minute', ts);
\o /dev/null
SELECT deployed FROM mts_train('fault', $$
    SELECT r.device, r.ts, r.vibration, coalesce(f.fault, 'none') AS fault
    FROM readings r LEFT JOIN faults f ON f.device = r.device AND r.ts <@ f.during
$$, order_by => 'ts', group_by => 'device', length => '20 s', stride => '20 s', label => 'fault');
\o
SELECT is(count(*), 50::bigint, 'a model learns from time ranges') FROM mts_episodes('fault', 'readings') WHERE label = 'rattling';
SELECT is(count(*), 0::bigint, 'and finds none elsewhere') FROM mts_episodes('fault', 'readings') e
WHERE label = 'rattling' AND NOT EXISTS (SELECT FROM faults WHERE device::text = key AND during && tstzrange(start_time, end_time));

CREATE TABLE bursts (device integer, series mts, state text, model_version integer, problem text);

CREATE FUNCTION classify_burst() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.problem := mts_check('pump', NEW.series);
    IF NEW.problem IS NULL THEN
        SELECT mts_predict('pump', NEW.series), mts_version('pump')
        INTO NEW.state, NEW.model_version;
    END IF;
    RETURN NEW;
END
$$;

CREATE TRIGGER classify BEFORE INSERT ON bursts FOR EACH ROW EXECUTE FUNCTION classify_burst();

INSERT INTO bursts (device, series) SELECT device, series FROM examples UNION ALL SELECT 11, '[1]';
SELECT is(count(*), 300::bigint, 'the trigger classifies each row')
FROM bursts JOIN examples USING (device, series) WHERE state = label AND model_version = 1;
SELECT ok(state IS NULL AND problem IS NOT NULL, 'and keeps one that it cannot') FROM bursts WHERE device = 11;

CREATE FUNCTION readings_of(type text) RETURNS text
RETURN format('SELECT r.* FROM readings r JOIN devices USING (device) WHERE type = %L', type);

CREATE PROCEDURE train_each_type() LANGUAGE plpgsql AS $$
DECLARE
    device_type text;
BEGIN
    FOR device_type IN SELECT DISTINCT type FROM devices ORDER BY type LOOP
        PERFORM mts_train('pump/' || device_type, readings_of(device_type), order_by => 'ts',
                          group_by => 'device', length => '20 s', stride => '20 s', label => 'state');
        COMMIT;
    END LOOP;
END
$$;

CALL train_each_type();

CREATE VIEW predicted AS
SELECT a.* FROM mts_models m, mts_apply(m.name, readings_of(substr(m.name, 6)), latest => true) a
WHERE m.name LIKE 'pump/%' AND m.live;

SELECT is(count(*), 10::bigint, 'each type has its own model')
FROM predicted JOIN readings ON device::text = key AND ts = end_time AND state = label;

SELECT * FROM finish();
