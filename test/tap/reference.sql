-- \df+ and \dx+ read as a reference, and docs/reference.md agrees with them.
SELECT plan(9);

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

\set page `cat ../../docs/reference.md`
CREATE TABLE listed AS
SELECT m[1] AS name, ARRAY(SELECT (regexp_matches(m[2], '\w+', 'g'))[1]) AS arguments, m[2] LIKE '%...%' AS is_abridged
FROM regexp_matches(:'page', '`(mts_\w+)\(([^)]*)\)`', 'g') m;

-- A function that an aggregate, type, cast, operator or index depends on is not called by name.
CREATE VIEW called AS
SELECT proname::text AS name, proargnames[1:pronargs] AS arguments FROM functions f
WHERE NOT 'internal'::regtype = ANY (proargtypes)
  AND NOT EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_proc'::regclass AND refobjid = f.oid);

SELECT set_eq('SELECT name FROM listed', 'SELECT name FROM called', 'the index lists every function, and no other');
SELECT is_empty($$
    SELECT * FROM listed l WHERE NOT EXISTS (SELECT FROM called c WHERE c.name = l.name AND c.arguments @> l.arguments)
$$, 'each signature has the arguments of a function');

-- A model's name may stand wherever the index has a model.
SELECT is_empty($$
    SELECT name, unnest(array_remove(arguments, 'name')) FROM called
    WHERE name NOT IN (SELECT name FROM listed WHERE is_abridged)
    EXCEPT SELECT name, unnest(arguments) FROM listed
$$, 'no argument is missing from the index');

SELECT * FROM finish();
