-- The aggregate through which a distributed engine works on each key's readings where they are.

CREATE FUNCTION @extschema@.mts_read_part_add(
    state pg_catalog.internal, request pg_catalog.bytea, reading pg_catalog.record
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL UNSAFE;
COMMENT ON FUNCTION @extschema@.mts_read_part_add(
    pg_catalog.internal, pg_catalog.bytea, pg_catalog.record
) IS 'part of mts_read_part';

CREATE FUNCTION @extschema@.mts_read_part_finish(state pg_catalog.internal)
RETURNS pg_catalog.bytea
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL UNSAFE COST 10000;
COMMENT ON FUNCTION @extschema@.mts_read_part_finish(pg_catalog.internal)
    IS 'part of mts_read_part';

CREATE AGGREGATE @extschema@.mts_read_part(request pg_catalog.bytea, reading pg_catalog.record) (
    SFUNC = @extschema@.mts_read_part_add, STYPE = pg_catalog.internal, SSPACE = 131072,
    FINALFUNC = @extschema@.mts_read_part_finish, FINALFUNC_MODIFY = READ_WRITE
);
COMMENT ON AGGREGATE @extschema@.mts_read_part(pg_catalog.bytea, pg_catalog.record)
    IS 'does the work of mts_train, mts_apply or mts_episodes on the readings of one key';
