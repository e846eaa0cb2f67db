-- The objects of the extension that depend on one of decoys.sql.
SELECT pg_describe_object(used.classid, used.objid, 0)
FROM pg_depend used JOIN decoys d ON (d.classid, d.objid) = (used.refclassid, used.refobjid)
WHERE used.objid > (SELECT oid FROM pg_extension WHERE extname = 'mtsmine');
