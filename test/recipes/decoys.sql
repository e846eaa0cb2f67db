-- Fills a schema with objects named like those that the extension uses. Each fails if it is run.
CREATE SCHEMA "Odd schema";
SET search_path = pg_catalog;

DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['text', 'bytea', 'jsonb', 'float8', 'name', 'timestamptz',
                                'tstzrange', 'regclass', 'cstring', 'internal', 'any'] LOOP
        EXECUTE format('CREATE DOMAIN "Odd schema".%I AS integer CHECK (false)', name);
    END LOOP;

    FOREACH name IN ARRAY ARRAY[
        'sha256(bytea)', 'clock_timestamp()', 'pg_extension_config_dump(text, text)',
        'pg_extension_config_dump(regclass, text)', 'max(integer)', 'unnest(text[])',
        'mts_svg(anyelement, text, text[])', 'mts_svg(anyelement, text, bigint)',
        'mts_hash(anyelement)', 'mts_eq(anyelement, anyelement)', 'mts_fit_final(anyelement)',
        'mts_score(anyelement, text)', 'mts_score(VARIADIC text[])',
        'compare(integer, integer)', 'compare(text, text)'
    ] LOOP
        EXECUTE format('CREATE FUNCTION "Odd schema".%s RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS %L',
                       name, 'BEGIN RAISE ''a decoy was run''; END');
    END LOOP;
END
$$;

CREATE OPERATOR "Odd schema".> (LEFTARG = integer, RIGHTARG = integer, FUNCTION = "Odd schema".compare);
CREATE OPERATOR "Odd schema".+ (LEFTARG = integer, RIGHTARG = integer, FUNCTION = "Odd schema".compare);
CREATE OPERATOR "Odd schema".= (LEFTARG = integer, RIGHTARG = integer, FUNCTION = "Odd schema".compare);
CREATE OPERATOR "Odd schema".= (LEFTARG = text, RIGHTARG = text, FUNCTION = "Odd schema".compare);
CREATE COLLATION "Odd schema"."C" FROM "POSIX";

CREATE TABLE public.decoys AS
SELECT classid, objid FROM pg_depend
WHERE refclassid = 'pg_namespace'::regclass AND refobjid = '"Odd schema"'::regnamespace;
RESET search_path;
