-- \df+ and \dx+ read as a reference.
SELECT plan(6);

CREATE VIEW members AS
SELECT classid, objid, pg_describe_object(classid, objid, 0) AS object
FROM pg_depend
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'mtsmine');

CREATE VIEW functions AS
SELECT p.*, object FROM members JOIN pg_proc p ON classid = 'pg_proc'::regclass AND objid = p.oid;

-- Array types and the row type of a table are made along with what they belong to.
SELECT is_empty($$
    SELECT object FROM members
    WHERE obj_description(objid, classid::regclass::name) IS NULL
      AND NOT EXISTS (SELECT FROM pg_type t WHERE classid = 'pg_type'::regclass AND t.oid = objid
                                              AND (typcategory = 'A' OR typtype = 'c'))
$$, 'every object has a comment');
SELECT is_empty($$
    SELECT attname FROM pg_attribute
    WHERE attrelid = 'mts_models'::regclass AND attnum > 0 AND col_description(attrelid, attnum) IS NULL
$$, 'every column has a comment');
SELECT is_empty($$
    SELECT object FROM functions WHERE pronargs > 0 AND (proargnames IS NULL OR '' = ANY (proargnames))
$$, 'every argument has a name');
SELECT is_empty($$SELECT object FROM functions WHERE proname !~ '^mts(_|$)'$$, 'every name has the prefix');
SELECT is_empty($$SELECT object FROM functions WHERE prosecdef$$, 'nothing is SECURITY DEFINER');

SELECT is_empty($$
    SELECT p.oid::regprocedure
    FROM pg_aggregate JOIN pg_proc p ON p.oid = aggfnoid JOIN pg_proc t ON t.oid = aggtransfn
    WHERE p.proname ~ '^mts' AND t.proargtypes::text <> 'internal'::regtype::oid || ' ' || p.proargtypes::text
$$, 'each transition function matches exactly, so that no other role''s can be preferred');

SELECT * FROM finish();
