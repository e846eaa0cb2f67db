-- What travels between a coordinator and the nodes that hold a table's rows. The target "requests" is
-- what mts_read_part is asked, and "replies" is what it answers. The form is a call and a job's number.
CREATE TABLE fuzz_pumps AS
SELECT pump, i, CASE WHEN i <> 7 THEN timestamptz '2027-01-01Z' + greatest(i, 2) * interval '1 s' END AS ts,
       chr(120 + i % 2) AS sensor, sin(i * (0.5 + i / 40 % 2)) AS x, cos(i * i)::real AS y,
       chr(97 + i / 40 % 2) AS state, i / 10 AS wear
FROM generate_series(1, 2) pump, generate_series(1, 160) i
WHERE pump = 1 OR i NOT BETWEEN 50 AND 80;
CREATE VIEW fuzz_pump AS SELECT * FROM fuzz_pumps WHERE pump = 1;

CREATE TABLE fuzz_calls (id serial, name text, model text, statement text);
INSERT INTO fuzz_calls (name, model, statement)
SELECT name, model, format(statement, model) FROM (VALUES
    ('wide', 'wide', $$mts_train(%L, 'fuzz_pump', 'stem', order_by => 'ts', group_by => 'pump', label => 'state',
        channels => 'x, y', length => 8, stride => 8, options => '{"features": 20}', deploy => 'always')$$),
    ('narrow', 'narrow', $$mts_train(%L, 'fuzz_pump', 'stem', order_by => 'i', group_by => 'pump', target => 'wear',
        sensor => 'sensor', value => 'x', kinds => '{"y": "held"}', length => 6, stride => 6,
        options => '{"features": 20}', deploy => 'always')$$),
    ('healthy', 'healthy', $$mts_train(%L, 'fuzz_pump', 'detector', order_by => 'i', group_by => 'pump',
        channels => 'y', length => 8, deploy => 'always')$$),
    ('apply', 'wide', $$mts_apply(%L, 'fuzz_pump', '2027-01-01 00:00:20Z', '2027-01-01 00:01Z', '3 s')$$),
    ('latest', 'narrow', $$mts_apply(%L, 'fuzz_pump', latest => true)$$),
    ('episodes', 'wide', $$mts_episodes(%L, 'fuzz_pump')$$),
    ('alarms', 'healthy', $$mts_episodes(%L, 'fuzz_pump', 20, 150)$$)) c (name, model, statement);

-- A sound request has its protocol, its job, the names of its columns, five settings, and the section of
-- the job's arguments.
CREATE FUNCTION fuzz_split(request bytea, OUT columns text, OUT header bytea, OUT arguments bytea)
LANGUAGE plpgsql AS $$
DECLARE
    n_columns CONSTANT integer := get_byte(request, 8);
    at integer := 12;
BEGIN
    FOR word IN 1 .. n_columns + 5 LOOP
        IF word <= n_columns THEN
            columns := concat_ws(', ', columns, convert_from(substr(request, at + 5, get_byte(request, at)), 'UTF8'));
        END IF;
        at := at + 4 + get_byte(request, at);
    END LOOP;
    header := substr(request, 1, at);
    arguments := substr(request, at + 5);
END
$$;
CREATE TABLE fuzz_headers (form text, columns text, header bytea);

-- An aggregate takes the place of mts_read_part. It gives the input as the reply of one form, and the
-- sound reply otherwise. Without any form it records the seeds.
ALTER AGGREGATE mts_read_part(bytea, record) RENAME TO fuzz_read_part;
CREATE FUNCTION fuzz_reply(reply bytea, request bytea, reading record) RETURNS bytea LANGUAGE plpgsql AS $$
DECLARE
    form CONSTANT text := current_setting('fuzz.call') || ' ' || get_byte(request, 4);
    split CONSTANT record := fuzz_split(request);
BEGIN
    IF reply IS NOT NULL OR form = current_setting('fuzz.form') THEN
        RETURN coalesce(reply, current_setting('fuzz.input')::bytea);
    END IF;
    EXECUTE format('SELECT fuzz_read_part($1, ROW(%s)) FROM fuzz_pump', split.columns) INTO reply USING request;
    IF current_setting('fuzz.form') = '' THEN
        INSERT INTO fuzz_headers VALUES (form, split.columns, split.header);
        INSERT INTO fuzz_seeds (target, form, bytes) VALUES ('requests', form, split.arguments), ('replies', form, reply);
    END IF;
    RETURN reply;
END
$$;
CREATE AGGREGATE mts_read_part(bytea, record) (STYPE = bytea, SFUNC = fuzz_reply);

CREATE FUNCTION fuzz_call(call text, form text, input bytea) RETURNS void LANGUAGE plpgsql
SET mtsmine.pushdown = always SET client_min_messages = error AS $$
BEGIN
    PERFORM set_config('fuzz.call', call, true), set_config('fuzz.form', form, true),
            set_config('fuzz.input', input::text, true);
    EXECUTE format('SELECT count(r::text) FROM %s r', (SELECT statement FROM fuzz_calls WHERE name = call));
END
$$;
DO $$ BEGIN PERFORM fuzz_call(name, '', '') FROM (SELECT * FROM fuzz_calls ORDER BY id) c; END $$;

-- Models have targets of their own, and a checksum would refuse any change, so a seed has only this mark.
CREATE FUNCTION fuzz_replace(bytes bytea, old bytea, new bytea) RETURNS bytea LANGUAGE sql
RETURN CASE position(old IN bytes) WHEN 0 THEN bytes
                                   ELSE overlay(bytes PLACING new FROM position(old IN bytes) FOR length(old)) END;
UPDATE fuzz_seeds SET bytes = fuzz_replace(bytes, mts_load(model), 'MTSM')
FROM fuzz_calls WHERE target = 'requests' AND name = split_part(form, ' ', 1);

CREATE FUNCTION fuzz_section(bytes bytea) RETURNS bytea LANGUAGE sql
RETURN (SELECT string_agg(substr(int4send(length(bytes)), i, 1), '' ORDER BY i DESC) FROM generate_series(1, 4) i) || bytes;

-- The input is the arguments of a job, so that most changes get past the header. One form is a whole request.
INSERT INTO fuzz_seeds (target, form, bytes)
SELECT target, 'whole', header || fuzz_section(bytes) FROM fuzz_seeds JOIN fuzz_headers USING (form)
WHERE target = 'requests' AND form = 'wide 2';
INSERT INTO fuzz_headers SELECT 'whole', columns, NULL FROM fuzz_headers WHERE form = 'wide 2';

CREATE FUNCTION fuzz_requests(form text, input bytea) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    model CONSTANT bytea := mts_load(c.model) FROM fuzz_calls c WHERE name = split_part(form, ' ', 1);
BEGIN
    PERFORM fuzz_briefly(format('SELECT fuzz_read_part(%L, ROW(%s)) FROM fuzz_pumps',
                                coalesce(header || fuzz_section(fuzz_replace(input, 'MTSM', model)), input), columns))
    FROM fuzz_headers h WHERE h.form = fuzz_requests.form;
EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
    RAISE data_exception;
END
$$;

CREATE FUNCTION fuzz_replies(form text, input bytea) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM fuzz_briefly(format('SELECT fuzz_call(%L, %L, %L)', split_part(form, ' ', 1), form, input));
    RAISE transaction_rollback;
EXCEPTION
    WHEN serialization_failure THEN
        RAISE data_exception;
    WHEN transaction_rollback THEN
        -- The version that was trained is gone again.
END
$$;
