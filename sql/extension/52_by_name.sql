-- Using a model by its name.  These share their code with the functions of a model value.

CREATE FUNCTION @extschema@.mts_predict(name text, series @extschema@.mts)
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict(name text, series @extschema@.mts)
IS 'the label that a classifier gives a series; the model is given by name';

CREATE FUNCTION @extschema@.mts_predict_proba(name text, series @extschema@.mts)
RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_proba(name text, series @extschema@.mts)
IS 'the calibrated probability of each label; the model is given by name';

CREATE FUNCTION @extschema@.mts_predict_value(name text, series @extschema@.mts)
RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_value(name text, series @extschema@.mts)
IS 'the value that a regressor gives a series; the model is given by name';

CREATE FUNCTION @extschema@.mts_transform(name text, series @extschema@.mts)
RETURNS real[]
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_transform(name text, series @extschema@.mts)
IS 'the features of a series; the model is given by name';

CREATE FUNCTION @extschema@.mts_check(name text, series @extschema@.mts)
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_check(name text, series @extschema@.mts)
IS 'NULL if the model can score the series, and otherwise the reason; the model is given by name';

CREATE FUNCTION @extschema@.mts_explain(name text, series @extschema@.mts, label text DEFAULT NULL)
RETURNS TABLE (rank integer, feature integer, label text, description text, channel text,
    first bigint, last bigint, start_time timestamptz, end_time timestamptz, start_at float8,
    end_at float8, contribution float8)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 20000 ROWS 20;
COMMENT ON FUNCTION @extschema@.mts_explain(name text, series @extschema@.mts, label text)
IS 'the evidence in a series for the model''s answer, or for a given label; the model is given by name';

CREATE FUNCTION @extschema@.mts_features(name text)
RETURNS TABLE (feature integer, description text, label text, weight float8,
    pattern @extschema@.mts)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100000 ROWS 2000;
COMMENT ON FUNCTION @extschema@.mts_features(name text)
IS 'what a model has learned: one row for each element of mts_transform; the model is given by name';

CREATE FUNCTION @extschema@.mts_describe(name text)
RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_describe(name text)
IS 'the method, task, options, labels and channels of a model; the model is given by name';

CREATE FUNCTION @extschema@.mts_refit_transition(state internal, name text, series @extschema@.mts, label "any")
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_refit_transition(state internal, name text, series @extschema@.mts, label "any")
IS 'collects a row for mts_refit by name';

CREATE AGGREGATE @extschema@.mts_refit(name text, series @extschema@.mts, label "any") (
    STYPE = internal, SFUNC = @extschema@.mts_refit_transition, FINALFUNC = @extschema@.mts_fit_final,
    COMBINEFUNC = @extschema@.mts_fit_combine, SERIALFUNC = @extschema@.mts_fit_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE,
    FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_refit(name text, series @extschema@.mts, label "any")
IS 'fits a model that starts from an earlier one; the model is given by name';

CREATE FUNCTION @extschema@.mts_refit_transition(state internal, name text, series @extschema@.mts, label "any", options jsonb)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_refit_transition(state internal, name text, series @extschema@.mts, label "any", options jsonb)
IS 'collects a row for mts_refit by name';

CREATE AGGREGATE @extschema@.mts_refit(name text, series @extschema@.mts, label "any", options jsonb) (
    STYPE = internal, SFUNC = @extschema@.mts_refit_transition, FINALFUNC = @extschema@.mts_fit_final,
    COMBINEFUNC = @extschema@.mts_fit_combine, SERIALFUNC = @extschema@.mts_fit_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE,
    FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_refit(name text, series @extschema@.mts, label "any", options jsonb)
IS 'fits a model that starts from an earlier one, with options (see mts_options); the model is given by name';

