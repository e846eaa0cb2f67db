-- Unlike at an install, the schema may by now hold others' functions that take a series. If a new
-- definition has resolved to one of those, its maker's code would run as whoever calls ours.
SET LOCAL search_path = pg_catalog, pg_temp;
DO $$
DECLARE
    used regprocedure;
BEGIN
    SELECT p.oid INTO used
    FROM pg_depend member
    JOIN pg_depend d USING (classid, objid)
    LEFT JOIN pg_operator o ON (o.tableoid, o.oid) = (d.refclassid, d.refobjid)
    JOIN pg_proc p ON (p.tableoid, p.oid) = (d.refclassid, d.refobjid) OR p.oid = o.oprcode::oid
    WHERE member.deptype = 'e'
      AND member.refobjid = (SELECT oid FROM pg_extension WHERE extname = 'mtsmine')
      AND pg_get_userbyid(p.proowner) <> current_user
      AND p.proowner <> (SELECT typowner FROM pg_type WHERE oid = '@extschema@.mts'::regtype::oid);
    IF FOUND THEN
        RAISE 'mtsmine would call %, which is not its own', used
            USING ERRCODE = 'duplicate_function', HINT = 'Rename that function, and update again.';
    END IF;
END
$$;
