-- Describes every object of the extension without OIDs, so that two databases can be compared.
SET search_path = pg_catalog;

SELECT pg_describe_object(classid, objid, 0) AS object, obj_description(objid, classid::regclass::name),
       ARRAY(SELECT DISTINCT pg_describe_object(refclassid, refobjid, refobjsubid) FROM pg_depend d
             WHERE (d.classid, d.objid) = (m.classid, m.objid) ORDER BY 1),
       (SELECT (pg_get_function_arguments(oid), pg_get_function_result(oid), pg_get_function_sqlbody(oid),
                to_jsonb(p) - '{oid,pronamespace,prolang,prorettype,proargtypes,proallargtypes,
                                proargdefaults,prosqlbody}'::text[])
        FROM pg_proc p WHERE (tableoid, oid) = (classid, objid)),
       (SELECT to_jsonb(a) - 'aggtranstype' FROM pg_aggregate a WHERE aggfnoid = objid),
       (SELECT to_jsonb(t) - '{oid,typnamespace,typrelid,typelem,typarray}'::text[]
        FROM pg_type t WHERE (tableoid, oid) = (classid, objid)),
       (SELECT (oprcom::regoperator, oprnegate::regoperator, oprrest, oprjoin, oprcanmerge, oprcanhash)
        FROM pg_operator WHERE (tableoid, oid) = (classid, objid)),
       (SELECT (castcontext, castmethod) FROM pg_cast WHERE (tableoid, oid) = (classid, objid)),
       (SELECT (relacl, pg_get_viewdef(oid)) FROM pg_class WHERE (tableoid, oid) = (classid, objid)),
       ARRAY(SELECT (attname, atttypid::regtype, attnotnull, attstorage, pg_get_expr(adbin, adrelid),
                     col_description(attrelid, attnum))
             FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
             WHERE attrelid = objid AND attnum > 0 ORDER BY attnum),
       ARRAY(SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = objid
             UNION SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = objid ORDER BY 1)
FROM pg_depend m
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'mtsmine')
ORDER BY 1;

SELECT extversion, extconfig::regclass[], extcondition FROM pg_extension WHERE extname = 'mtsmine';
