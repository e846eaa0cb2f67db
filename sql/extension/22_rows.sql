-- Rows of windows, of values, of channels and of the series in a file.

CREATE FUNCTION @extschema@.mts_windows(
    series @extschema@.mts, length pg_catalog."any",
    stride pg_catalog."any" DEFAULT NULL::pg_catalog.text, align pg_catalog.text DEFAULT 'start',
    max_gap pg_catalog."any" DEFAULT NULL::pg_catalog.text
)
RETURNS TABLE (
    first bigint, last bigint, start_time pg_catalog.timestamptz, end_time pg_catalog.timestamptz,
    start_at pg_catalog.float8, end_at pg_catalog.float8, series @extschema@.mts
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100 ROWS 1000;
COMMENT ON FUNCTION @extschema@.mts_windows(
    @extschema@.mts, pg_catalog."any", pg_catalog."any", pg_catalog.text, pg_catalog."any"
) IS 'the windows of a series, none of which bridges a gap';

CREATE FUNCTION @extschema@.mts_windows(
    series @extschema@.mts, length pg_catalog.text,
    stride pg_catalog.text DEFAULT NULL::pg_catalog.text, align pg_catalog.text DEFAULT 'start',
    max_gap pg_catalog.text DEFAULT NULL::pg_catalog.text
)
RETURNS TABLE (
    first bigint, last bigint, start_time pg_catalog.timestamptz, end_time pg_catalog.timestamptz,
    start_at pg_catalog.float8, end_at pg_catalog.float8, series @extschema@.mts
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100 ROWS 1000;
COMMENT ON FUNCTION @extschema@.mts_windows(
    @extschema@.mts, pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.text
) IS 'the windows of a series, none of which bridges a gap';

CREATE FUNCTION @extschema@.mts_unnest(series @extschema@.mts)
RETURNS TABLE (
    step bigint, "time" pg_catalog.timestamptz, at pg_catalog.float8, channel pg_catalog.text,
    value pg_catalog.float8
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10 ROWS 1000;
COMMENT ON FUNCTION @extschema@.mts_unnest(@extschema@.mts) IS 'a row for each value of a series';

CREATE FUNCTION @extschema@.mts_inspect(series @extschema@.mts)
RETURNS TABLE (
    channel pg_catalog.text, readings bigint, missing bigint, step interval, gaps bigint,
    coverage pg_catalog.float8, min pg_catalog.float8, max pg_catalog.float8,
    notes pg_catalog.text[], step_size pg_catalog.float8
)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 10;
COMMENT ON FUNCTION @extschema@.mts_inspect(@extschema@.mts)
    IS 'a row for each channel, with its rhythm, its range and what seems odd about it';

CREATE FUNCTION @extschema@.mts_parse_ts(contents pg_catalog.text)
RETURNS TABLE (id bigint, series @extschema@.mts, label pg_catalog.text)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 1000;
COMMENT ON FUNCTION @extschema@.mts_parse_ts(pg_catalog.text)
    IS 'the series in a file of the .ts format of the UCR and UEA archives';

