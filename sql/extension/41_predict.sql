-- Using a model that is passed as a value.

CREATE FUNCTION @extschema@.mts_predict(model pg_catalog.bytea, series @extschema@.mts)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict(pg_catalog.bytea, @extschema@.mts)
    IS 'the label that a classifier gives a series';

CREATE FUNCTION @extschema@.mts_predict_proba(model pg_catalog.bytea, series @extschema@.mts)
RETURNS pg_catalog.jsonb
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_proba(pg_catalog.bytea, @extschema@.mts)
    IS 'the calibrated probability of each label';

CREATE FUNCTION @extschema@.mts_predict_value(model pg_catalog.bytea, series @extschema@.mts)
RETURNS pg_catalog.float8
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_value(pg_catalog.bytea, @extschema@.mts)
    IS 'the value that a regressor gives a series';

CREATE FUNCTION @extschema@.mts_predict_interval(
    model pg_catalog.bytea, series @extschema@.mts, coverage pg_catalog.float8 DEFAULT 0.9,
    OUT low pg_catalog.float8, OUT high pg_catalog.float8
)
RETURNS pg_catalog.record
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_interval(
    pg_catalog.bytea, @extschema@.mts, pg_catalog.float8
) IS 'the range that holds the true value that often';

CREATE FUNCTION @extschema@.mts_anomaly(model pg_catalog.bytea, series @extschema@.mts)
RETURNS pg_catalog.float8
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 500;
COMMENT ON FUNCTION @extschema@.mts_anomaly(pg_catalog.bytea, @extschema@.mts)
    IS 'how unlike the training rows a series is; above 1 is an alarm';

CREATE FUNCTION @extschema@.mts_transform(model pg_catalog.bytea, series @extschema@.mts)
RETURNS real[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_transform(pg_catalog.bytea, @extschema@.mts)
    IS 'the features of a series';

CREATE FUNCTION @extschema@.mts_check(model pg_catalog.bytea, series @extschema@.mts)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_check(pg_catalog.bytea, @extschema@.mts)
    IS 'NULL if the model can score the series, and otherwise the reason';

-- STABLE because a zoneless axis is returned as timestamptz.
CREATE FUNCTION @extschema@.mts_explain(
    model pg_catalog.bytea, series @extschema@.mts, label pg_catalog.text DEFAULT NULL,
    merged boolean DEFAULT true
)
RETURNS TABLE (
    rank integer, feature integer, label pg_catalog.text, description pg_catalog.text,
    channel pg_catalog.text, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    contribution pg_catalog.float8, share pg_catalog.float8
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 20000 ROWS 20;
COMMENT ON FUNCTION @extschema@.mts_explain(pg_catalog.bytea, @extschema@.mts, pg_catalog.text, boolean)
    IS 'the evidence in a series for the model''s answer, or for a given label';

CREATE FUNCTION @extschema@.mts_features(model pg_catalog.bytea)
RETURNS TABLE (
    feature integer, description pg_catalog.text, label pg_catalog.text, weight pg_catalog.float8,
    pattern @extschema@.mts
)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 2000;
COMMENT ON FUNCTION @extschema@.mts_features(pg_catalog.bytea)
    IS 'what a model has learned: one row for each element of mts_transform';

CREATE FUNCTION @extschema@.mts_describe(model pg_catalog.bytea)
RETURNS pg_catalog.jsonb
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_describe(pg_catalog.bytea)
    IS 'the method, task, options, labels and channels of a model';

CREATE FUNCTION @extschema@.mts_options(method pg_catalog.text DEFAULT NULL)
RETURNS TABLE (
    method pg_catalog.text, option pg_catalog.text, type pg_catalog.text,
    default_value pg_catalog.jsonb, description pg_catalog.text
)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 50;
COMMENT ON FUNCTION @extschema@.mts_options(pg_catalog.text)
    IS 'the options of a method, or of all methods';

