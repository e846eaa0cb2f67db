-- Anomalies: detectors, and the search of a series against itself.

CREATE FUNCTION @extschema@.mts_fit_detector_transition(
    state pg_catalog.internal, series @extschema@.mts
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_detector_transition(pg_catalog.internal, @extschema@.mts)
    IS 'collects a row for mts_fit_detector';

CREATE AGGREGATE @extschema@.mts_fit_detector(series @extschema@.mts) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_fit_detector_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit_detector(@extschema@.mts)
    IS 'learns what is normal from healthy series';

CREATE FUNCTION @extschema@.mts_fit_detector_transition(
    state pg_catalog.internal, series @extschema@.mts, options pg_catalog.jsonb
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_detector_transition(
    pg_catalog.internal, @extschema@.mts, pg_catalog.jsonb
) IS 'collects a row for mts_fit_detector';

CREATE AGGREGATE @extschema@.mts_fit_detector(series @extschema@.mts, options pg_catalog.jsonb) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_fit_detector_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit_detector(@extschema@.mts, pg_catalog.jsonb)
    IS 'learns what is normal from healthy series, with options (see mts_options)';

CREATE FUNCTION @extschema@.mts_anomaly_profile(series @extschema@.mts)
RETURNS pg_catalog.float8[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION @extschema@.mts_anomaly_profile(@extschema@.mts)
    IS 'how unusual each step is, against the rest of the series';

CREATE FUNCTION @extschema@.mts_anomaly_profile(model pg_catalog.bytea, series @extschema@.mts)
RETURNS pg_catalog.float8[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION @extschema@.mts_anomaly_profile(pg_catalog.bytea, @extschema@.mts)
    IS 'how unusual each step is, against a detector';

CREATE FUNCTION @extschema@.mts_anomaly_profile(name pg_catalog.text, series @extschema@.mts)
RETURNS pg_catalog.float8[]
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION @extschema@.mts_anomaly_profile(pg_catalog.text, @extschema@.mts)
    IS 'how unusual each step is, against a detector (model by name)';

CREATE FUNCTION @extschema@.mts_anomalies(series @extschema@.mts, k bigint DEFAULT 10)
RETURNS TABLE (
    rank integer, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    score pg_catalog.float8, channel pg_catalog.text, description pg_catalog.text
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10000 ROWS 10;
COMMENT ON FUNCTION @extschema@.mts_anomalies(@extschema@.mts, bigint)
    IS 'the most unusual stretches, against the rest of the series';

CREATE FUNCTION @extschema@.mts_anomalies(
    model pg_catalog.bytea, series @extschema@.mts, k bigint DEFAULT 10
)
RETURNS TABLE (
    rank integer, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    score pg_catalog.float8, channel pg_catalog.text, description pg_catalog.text
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10000 ROWS 10;
COMMENT ON FUNCTION @extschema@.mts_anomalies(pg_catalog.bytea, @extschema@.mts, bigint)
    IS 'the most unusual stretches, against a detector';

CREATE FUNCTION @extschema@.mts_anomalies(
    name pg_catalog.text, series @extschema@.mts, k bigint DEFAULT 10
)
RETURNS TABLE (
    rank integer, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    score pg_catalog.float8, channel pg_catalog.text, description pg_catalog.text
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10000 ROWS 10;
COMMENT ON FUNCTION @extschema@.mts_anomalies(pg_catalog.text, @extschema@.mts, bigint)
    IS 'the most unusual stretches, against a detector (model by name)';
