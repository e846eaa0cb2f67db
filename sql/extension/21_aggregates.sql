-- The aggregates that build a series from rows.
--
-- SSPACE is what a state keeps in memory once a hash aggregate runs short: see series_overflow.c.

CREATE FUNCTION @extschema@.mts_agg_combine(state pg_catalog.internal, other pg_catalog.internal)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_agg_combine(pg_catalog.internal, pg_catalog.internal)
    IS 'part of the aggregates that build a series';

CREATE FUNCTION @extschema@.mts_agg_serialize_support(request pg_catalog.internal)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_agg_serialize_support(pg_catalog.internal)
    IS 'tells the planner what a parallel plan costs the aggregates that build a series';

CREATE FUNCTION @extschema@.mts_agg_serialize(state pg_catalog.internal)
RETURNS pg_catalog.bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100
SUPPORT @extschema@.mts_agg_serialize_support;
COMMENT ON FUNCTION @extschema@.mts_agg_serialize(pg_catalog.internal)
    IS 'part of the aggregates that build a series';

CREATE FUNCTION @extschema@.mts_agg_deserialize(bytes pg_catalog.bytea, unused pg_catalog.internal)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_agg_deserialize(pg_catalog.bytea, pg_catalog.internal)
    IS 'part of the aggregates that build a series';

CREATE FUNCTION @extschema@.mts_agg_finish(state pg_catalog.internal)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_agg_finish(pg_catalog.internal)
    IS 'part of the aggregates that build a series';

CREATE FUNCTION @extschema@.mts_agg_add(
    state pg_catalog.internal, t pg_catalog."any", VARIADIC readings pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_agg_add(
    pg_catalog.internal, pg_catalog."any", VARIADIC pg_catalog."any"
) IS 'part of mts_agg';
CREATE AGGREGATE @extschema@.mts_agg(t pg_catalog."any", VARIADIC readings pg_catalog."any") (
    SFUNC = @extschema@.mts_agg_add, STYPE = pg_catalog.internal, SSPACE = 1232,
    COMBINEFUNC = @extschema@.mts_agg_combine, FINALFUNC = @extschema@.mts_agg_finish,
    SERIALFUNC = @extschema@.mts_agg_serialize, DESERIALFUNC = @extschema@.mts_agg_deserialize,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_agg(pg_catalog."any", VARIADIC pg_catalog."any")
    IS 'a series from rows of values, of names and values, or of arrays';

CREATE FUNCTION @extschema@.mts_agg_binned_add(
    state pg_catalog.internal, step pg_catalog."any", t pg_catalog."any",
    VARIADIC readings pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_agg_binned_add(
    pg_catalog.internal, pg_catalog."any", pg_catalog."any", VARIADIC pg_catalog."any"
) IS 'part of mts_agg_binned';
CREATE AGGREGATE @extschema@.mts_agg_binned(
    step pg_catalog."any", t pg_catalog."any", VARIADIC readings pg_catalog."any"
) (
    SFUNC = @extschema@.mts_agg_binned_add, STYPE = pg_catalog.internal, SSPACE = 1232,
    COMBINEFUNC = @extschema@.mts_agg_combine, FINALFUNC = @extschema@.mts_agg_finish,
    SERIALFUNC = @extschema@.mts_agg_serialize, DESERIALFUNC = @extschema@.mts_agg_deserialize,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_agg_binned(
    pg_catalog."any", pg_catalog."any", VARIADIC pg_catalog."any"
) IS 'as mts_agg, with the mean of each step';

CREATE FUNCTION @extschema@.mts_pivot_add(
    state pg_catalog.internal, t pg_catalog."any", sensor pg_catalog."any", value pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_pivot_add(
    pg_catalog.internal, pg_catalog."any", pg_catalog."any", pg_catalog."any"
) IS 'part of mts_pivot';
CREATE AGGREGATE @extschema@.mts_pivot(
    t pg_catalog."any", sensor pg_catalog."any", value pg_catalog."any"
) (
    SFUNC = @extschema@.mts_pivot_add, STYPE = pg_catalog.internal, SSPACE = 1232,
    COMBINEFUNC = @extschema@.mts_agg_combine, FINALFUNC = @extschema@.mts_agg_finish,
    SERIALFUNC = @extschema@.mts_agg_serialize, DESERIALFUNC = @extschema@.mts_agg_deserialize,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_pivot(pg_catalog."any", pg_catalog."any", pg_catalog."any")
    IS 'a series from rows that each hold one value of one sensor';

CREATE FUNCTION @extschema@.mts_pivot_add(
    state pg_catalog.internal, t pg_catalog."any", sensor pg_catalog."any", value pg_catalog."any",
    step pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_pivot_add(
    pg_catalog.internal, pg_catalog."any", pg_catalog."any", pg_catalog."any", pg_catalog."any"
) IS 'part of mts_pivot';
CREATE AGGREGATE @extschema@.mts_pivot(
    t pg_catalog."any", sensor pg_catalog."any", value pg_catalog."any", step pg_catalog."any"
) (
    SFUNC = @extschema@.mts_pivot_add, STYPE = pg_catalog.internal, SSPACE = 1232,
    COMBINEFUNC = @extschema@.mts_agg_combine, FINALFUNC = @extschema@.mts_agg_finish,
    SERIALFUNC = @extschema@.mts_agg_serialize, DESERIALFUNC = @extschema@.mts_agg_deserialize,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_pivot(
    pg_catalog."any", pg_catalog."any", pg_catalog."any", pg_catalog."any"
) IS 'a series from rows of one sensor each, with the mean of each step';

