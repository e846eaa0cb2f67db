-- Scoring a table of readings or a long series, window by window or as episodes.
-- A source may be any query, so the forms that take one do not run in parallel workers.

CREATE FUNCTION @extschema@.mts_apply(
    name pg_catalog.text, source pg_catalog.text,
    since pg_catalog."any" DEFAULT NULL::pg_catalog.text,
    until pg_catalog."any" DEFAULT NULL::pg_catalog.text,
    stride pg_catalog."any" DEFAULT NULL::pg_catalog.text, latest boolean DEFAULT false
)
RETURNS TABLE (
    key pg_catalog.text,
    first bigint, last bigint, start_time pg_catalog.timestamptz, end_time pg_catalog.timestamptz,
    start_at pg_catalog.float8, end_at pg_catalog.float8, label pg_catalog.text,
    probability pg_catalog.float8, value pg_catalog.float8, low pg_catalog.float8,
    high pg_catalog.float8, anomaly pg_catalog.float8, problem pg_catalog.text, version integer
)
AS 'MODULE_PATHNAME', 'mts_apply_to_table' LANGUAGE C STABLE PARALLEL UNSAFE COST 1000000 ROWS 1000;
COMMENT ON FUNCTION @extschema@.mts_apply(
    pg_catalog.text, pg_catalog.text, pg_catalog."any", pg_catalog."any",
    pg_catalog."any", boolean
) IS 'the live version''s answer for each window of the readings in a table, a view or a query';

CREATE FUNCTION @extschema@.mts_episodes(
    name pg_catalog.text, source pg_catalog.text,
    since pg_catalog."any" DEFAULT NULL::pg_catalog.text,
    until pg_catalog."any" DEFAULT NULL::pg_catalog.text
)
RETURNS TABLE (
    key pg_catalog.text,
    first bigint, last bigint, start_time pg_catalog.timestamptz, end_time pg_catalog.timestamptz,
    start_at pg_catalog.float8, end_at pg_catalog.float8, label pg_catalog.text,
    probability pg_catalog.float8, windows bigint, description pg_catalog.text
)
AS 'MODULE_PATHNAME', 'mts_episodes_of_table' LANGUAGE C STABLE PARALLEL UNSAFE COST 1000000 ROWS 100;
COMMENT ON FUNCTION @extschema@.mts_episodes(
    pg_catalog.text, pg_catalog.text, pg_catalog."any", pg_catalog."any"
) IS 'the runs of one state in the readings of a table, a view or a query';

CREATE FUNCTION @extschema@.mts_apply(
    name pg_catalog.text, source pg_catalog.regclass,
    since pg_catalog."any" DEFAULT NULL::pg_catalog.text,
    until pg_catalog."any" DEFAULT NULL::pg_catalog.text,
    stride pg_catalog."any" DEFAULT NULL::pg_catalog.text, latest boolean DEFAULT false
)
RETURNS TABLE (
    key pg_catalog.text,
    first bigint, last bigint, start_time pg_catalog.timestamptz, end_time pg_catalog.timestamptz,
    start_at pg_catalog.float8, end_at pg_catalog.float8, label pg_catalog.text,
    probability pg_catalog.float8, value pg_catalog.float8, low pg_catalog.float8,
    high pg_catalog.float8, anomaly pg_catalog.float8, problem pg_catalog.text, version integer
)
AS 'MODULE_PATHNAME', 'mts_apply_to_table' LANGUAGE C STABLE PARALLEL UNSAFE COST 1000000 ROWS 1000;
COMMENT ON FUNCTION @extschema@.mts_apply(
    pg_catalog.text, pg_catalog.regclass, pg_catalog."any", pg_catalog."any",
    pg_catalog."any", boolean
) IS 'the live version''s answer for each window of the readings in a table or a view';

CREATE FUNCTION @extschema@.mts_episodes(
    name pg_catalog.text, source pg_catalog.regclass,
    since pg_catalog."any" DEFAULT NULL::pg_catalog.text,
    until pg_catalog."any" DEFAULT NULL::pg_catalog.text
)
RETURNS TABLE (
    key pg_catalog.text,
    first bigint, last bigint, start_time pg_catalog.timestamptz, end_time pg_catalog.timestamptz,
    start_at pg_catalog.float8, end_at pg_catalog.float8, label pg_catalog.text,
    probability pg_catalog.float8, windows bigint, description pg_catalog.text
)
AS 'MODULE_PATHNAME', 'mts_episodes_of_table' LANGUAGE C STABLE PARALLEL UNSAFE COST 1000000 ROWS 100;
COMMENT ON FUNCTION @extschema@.mts_episodes(
    pg_catalog.text, pg_catalog.regclass, pg_catalog."any", pg_catalog."any"
) IS 'the runs of one state in the readings of a table or a view';

CREATE FUNCTION @extschema@.mts_apply(
    model pg_catalog.bytea, series @extschema@.mts,
    stride pg_catalog."any" DEFAULT NULL::pg_catalog.text
)
RETURNS TABLE (
    first bigint, last bigint, start_time pg_catalog.timestamptz, end_time pg_catalog.timestamptz,
    start_at pg_catalog.float8, end_at pg_catalog.float8, label pg_catalog.text,
    probability pg_catalog.float8, value pg_catalog.float8, low pg_catalog.float8,
    high pg_catalog.float8, anomaly pg_catalog.float8, problem pg_catalog.text
)
AS 'MODULE_PATHNAME', 'mts_apply_to_series' LANGUAGE C STABLE PARALLEL SAFE COST 100000 ROWS 100;
COMMENT ON FUNCTION @extschema@.mts_apply(
    pg_catalog.bytea, @extschema@.mts, pg_catalog."any"
) IS 'the model''s answer for each window of a long series';

CREATE FUNCTION @extschema@.mts_episodes(
    model pg_catalog.bytea, series @extschema@.mts
)
RETURNS TABLE (
    first bigint, last bigint, start_time pg_catalog.timestamptz, end_time pg_catalog.timestamptz,
    start_at pg_catalog.float8, end_at pg_catalog.float8, label pg_catalog.text,
    probability pg_catalog.float8, windows bigint, description pg_catalog.text
)
AS 'MODULE_PATHNAME', 'mts_episodes_of_series' LANGUAGE C STABLE PARALLEL SAFE COST 100000 ROWS 10;
COMMENT ON FUNCTION @extschema@.mts_episodes(
    pg_catalog.bytea, @extschema@.mts
) IS 'the runs of one state in a long series';

CREATE FUNCTION @extschema@.mts_apply(
    name pg_catalog.text, series @extschema@.mts,
    stride pg_catalog."any" DEFAULT NULL::pg_catalog.text
)
RETURNS TABLE (
    first bigint, last bigint, start_time pg_catalog.timestamptz, end_time pg_catalog.timestamptz,
    start_at pg_catalog.float8, end_at pg_catalog.float8, label pg_catalog.text,
    probability pg_catalog.float8, value pg_catalog.float8, low pg_catalog.float8,
    high pg_catalog.float8, anomaly pg_catalog.float8, problem pg_catalog.text
)
AS 'MODULE_PATHNAME', 'mts_apply_to_series' LANGUAGE C STABLE PARALLEL SAFE COST 100000 ROWS 100;
COMMENT ON FUNCTION @extschema@.mts_apply(
    pg_catalog.text, @extschema@.mts, pg_catalog."any"
) IS 'the model''s answer for each window of a long series (model by name)';

CREATE FUNCTION @extschema@.mts_episodes(
    name pg_catalog.text, series @extschema@.mts
)
RETURNS TABLE (
    first bigint, last bigint, start_time pg_catalog.timestamptz, end_time pg_catalog.timestamptz,
    start_at pg_catalog.float8, end_at pg_catalog.float8, label pg_catalog.text,
    probability pg_catalog.float8, windows bigint, description pg_catalog.text
)
AS 'MODULE_PATHNAME', 'mts_episodes_of_series' LANGUAGE C STABLE PARALLEL SAFE COST 100000 ROWS 10;
COMMENT ON FUNCTION @extschema@.mts_episodes(
    pg_catalog.text, @extschema@.mts
) IS 'the runs of one state in a long series (model by name)';
