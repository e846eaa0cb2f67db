-- Where a series changes its behaviour.

CREATE FUNCTION @extschema@.mts_segments(
    series @extschema@.mts, k bigint DEFAULT NULL,
    length pg_catalog."any" DEFAULT NULL::pg_catalog.text
)
RETURNS TABLE (
    segment integer, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    state integer, score pg_catalog.float8
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 10000 ROWS 5;
COMMENT ON FUNCTION @extschema@.mts_segments(
    @extschema@.mts, bigint, pg_catalog."any"
) IS 'the stretches between changes of level, variance or shape, and which of them are alike';
