-- The recipes of docs/recipes.md that need no scheduler.
SET client_min_messages = warning;
\ir ../recipes/pumps.sql
SELECT plan(4);

SELECT ok(deployed) FROM mts_train('pump', 'examples', group_by => 'device');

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

CREATE VIEW examples_of_type AS
SELECT e.* FROM examples e JOIN devices USING (device) WHERE type = current_setting('pumps.type');

CREATE PROCEDURE train_each_type() LANGUAGE plpgsql AS $$
DECLARE
    device_type text;
BEGIN
    FOR device_type IN SELECT DISTINCT type FROM devices ORDER BY type LOOP
        PERFORM set_config('pumps.type', device_type, true);
        PERFORM mts_train('pump/' || device_type, 'examples_of_type', group_by => 'device');
        COMMIT;
    END LOOP;
END
$$;

CALL train_each_type();

CREATE VIEW predicted AS
SELECT e.*, mts_predict(m.name, e.series) AS state, m.version
FROM examples e JOIN devices d USING (device)
JOIN mts_models m ON m.name = 'pump/' || d.type AND m.live;

SELECT is(count(*), 300::bigint, 'each type has its own model') FROM predicted WHERE state = label;

SELECT * FROM finish();
