-- Using a model by its name.  These share their code with the functions of a model value.

CREATE FUNCTION @extschema@.mts_predict(name pg_catalog.text, series @extschema@.mts)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict(pg_catalog.text, @extschema@.mts)
    IS 'the label that a classifier gives a series (model by name)';

CREATE FUNCTION @extschema@.mts_predict_proba(name pg_catalog.text, series @extschema@.mts)
RETURNS pg_catalog.jsonb
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_proba(pg_catalog.text, @extschema@.mts)
    IS 'the calibrated probability of each label (model by name)';

CREATE FUNCTION @extschema@.mts_predict_value(name pg_catalog.text, series @extschema@.mts)
RETURNS pg_catalog.float8
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_value(pg_catalog.text, @extschema@.mts)
    IS 'the value that a regressor gives a series (model by name)';

CREATE FUNCTION @extschema@.mts_predict_interval(
    name pg_catalog.text, series @extschema@.mts, coverage pg_catalog.float8 DEFAULT 0.9,
    OUT low pg_catalog.float8, OUT high pg_catalog.float8
)
RETURNS pg_catalog.record
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_interval(
    pg_catalog.text, @extschema@.mts, pg_catalog.float8
) IS 'the range that holds the true value that often (model by name)';

CREATE FUNCTION @extschema@.mts_anomaly(name pg_catalog.text, series @extschema@.mts)
RETURNS pg_catalog.float8
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 500;
COMMENT ON FUNCTION @extschema@.mts_anomaly(pg_catalog.text, @extschema@.mts)
    IS 'how unlike the training rows a series is; above 1 is an alarm (model by name)';

CREATE FUNCTION @extschema@.mts_transform(name pg_catalog.text, series @extschema@.mts)
RETURNS real[]
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_transform(pg_catalog.text, @extschema@.mts)
    IS 'the features of a series (model by name)';

CREATE FUNCTION @extschema@.mts_check(name pg_catalog.text, series @extschema@.mts)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_check(pg_catalog.text, @extschema@.mts)
    IS 'NULL if the model can score the series, and otherwise the reason (model by name)';

CREATE FUNCTION @extschema@.mts_explain(
    name pg_catalog.text, series @extschema@.mts, label pg_catalog.text DEFAULT NULL,
    merged boolean DEFAULT true
)
RETURNS TABLE (
    rank integer, feature integer, label pg_catalog.text, description pg_catalog.text,
    channel pg_catalog.text, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    contribution pg_catalog.float8, share pg_catalog.float8
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 20000 ROWS 20;
COMMENT ON FUNCTION @extschema@.mts_explain(pg_catalog.text, @extschema@.mts, pg_catalog.text, boolean)
    IS 'the evidence in a series for the model''s answer, or for a given label (model by name)';

CREATE FUNCTION @extschema@.mts_features(name pg_catalog.text)
RETURNS TABLE (
    feature integer, description pg_catalog.text, label pg_catalog.text, weight pg_catalog.float8,
    pattern @extschema@.mts
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 100000 ROWS 2000;
COMMENT ON FUNCTION @extschema@.mts_features(pg_catalog.text)
    IS 'what a model has learned: one row for each element of mts_transform (model by name)';

CREATE FUNCTION @extschema@.mts_describe(name pg_catalog.text)
RETURNS pg_catalog.jsonb
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_describe(pg_catalog.text)
    IS 'the method, task, options, labels and channels of a model (model by name)';

CREATE FUNCTION @extschema@.mts_refit_transition(
    state pg_catalog.internal, name pg_catalog.text, series @extschema@.mts, label pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_refit_transition(
    pg_catalog.internal, pg_catalog.text, @extschema@.mts, pg_catalog."any"
) IS 'collects a row for mts_refit by name';

CREATE AGGREGATE @extschema@.mts_refit(
    name pg_catalog.text, series @extschema@.mts, label pg_catalog."any"
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_refit_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_refit(pg_catalog.text, @extschema@.mts, pg_catalog."any")
    IS 'fits a model that starts from an earlier one (model by name)';

CREATE FUNCTION @extschema@.mts_refit_transition(
    state pg_catalog.internal, name pg_catalog.text, series @extschema@.mts, label pg_catalog."any",
    options pg_catalog.jsonb
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_refit_transition(
    pg_catalog.internal, pg_catalog.text, @extschema@.mts, pg_catalog."any", pg_catalog.jsonb
) IS 'collects a row for mts_refit by name';

CREATE AGGREGATE @extschema@.mts_refit(
    name pg_catalog.text, series @extschema@.mts, label pg_catalog."any", options pg_catalog.jsonb
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_refit_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_refit(
    pg_catalog.text, @extschema@.mts, pg_catalog."any", pg_catalog.jsonb
)
    IS 'fits a model that starts from an earlier one, with options (model by name)';

