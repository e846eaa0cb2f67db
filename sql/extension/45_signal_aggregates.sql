-- The aggregates that make one series of many.

CREATE FUNCTION @extschema@.mts_concat_add(state pg_catalog.internal, series @extschema@.mts)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_concat_add(pg_catalog.internal, @extschema@.mts)
    IS 'part of mts_concat';

CREATE FUNCTION @extschema@.mts_concat_combine(state pg_catalog.internal, other pg_catalog.internal)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_concat_combine(pg_catalog.internal, pg_catalog.internal)
    IS 'part of mts_concat';

CREATE FUNCTION @extschema@.mts_concat_serialize(state pg_catalog.internal)
RETURNS pg_catalog.bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_concat_serialize(pg_catalog.internal)
    IS 'part of mts_concat';

CREATE FUNCTION @extschema@.mts_concat_finish(state pg_catalog.internal)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_concat_finish(pg_catalog.internal)
    IS 'part of mts_concat';

CREATE AGGREGATE @extschema@.mts_concat(series @extschema@.mts) (
    SFUNC = @extschema@.mts_concat_add, STYPE = pg_catalog.internal, SSPACE = 65536,
    COMBINEFUNC = @extschema@.mts_concat_combine, FINALFUNC = @extschema@.mts_concat_finish,
    SERIALFUNC = @extschema@.mts_concat_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_concat(@extschema@.mts) IS 'the series joined along their axis';

CREATE FUNCTION @extschema@.mts_mean_add(state pg_catalog.internal, series @extschema@.mts)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_mean_add(pg_catalog.internal, @extschema@.mts)
    IS 'part of mts_mean';

CREATE FUNCTION @extschema@.mts_mean_combine(state pg_catalog.internal, other pg_catalog.internal)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_mean_combine(pg_catalog.internal, pg_catalog.internal)
    IS 'part of mts_mean';

CREATE FUNCTION @extschema@.mts_mean_serialize(state pg_catalog.internal)
RETURNS pg_catalog.bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_mean_serialize(pg_catalog.internal)
    IS 'part of mts_mean';

CREATE FUNCTION @extschema@.mts_mean_finish(state pg_catalog.internal)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_mean_finish(pg_catalog.internal)
    IS 'part of mts_mean';

CREATE AGGREGATE @extschema@.mts_mean(series @extschema@.mts) (
    SFUNC = @extschema@.mts_mean_add, STYPE = pg_catalog.internal, SSPACE = 16384,
    COMBINEFUNC = @extschema@.mts_mean_combine, FINALFUNC = @extschema@.mts_mean_finish,
    SERIALFUNC = @extschema@.mts_mean_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_mean(@extschema@.mts) IS 'the mean of the series, step by step';
