-- Using a model that is passed as a value.

CREATE FUNCTION @extschema@.mts_predict(model bytea, series @extschema@.mts)
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict(model bytea, series @extschema@.mts)
IS 'the label that a classifier gives a series';

CREATE FUNCTION @extschema@.mts_predict_proba(model bytea, series @extschema@.mts)
RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_proba(model bytea, series @extschema@.mts)
IS 'the calibrated probability of each label';

CREATE FUNCTION @extschema@.mts_predict_value(model bytea, series @extschema@.mts)
RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_value(model bytea, series @extschema@.mts)
IS 'the value that a regressor gives a series';

CREATE FUNCTION @extschema@.mts_transform(model bytea, series @extschema@.mts)
RETURNS real[]
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_transform(model bytea, series @extschema@.mts)
IS 'the features of a series';

CREATE FUNCTION @extschema@.mts_check(model bytea, series @extschema@.mts)
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_check(model bytea, series @extschema@.mts)
IS 'NULL if the model can score the series, and otherwise the reason';

-- STABLE because a zoneless axis is returned as timestamptz.
CREATE FUNCTION @extschema@.mts_explain(model bytea, series @extschema@.mts, label text DEFAULT NULL)
RETURNS TABLE (rank integer, feature integer, label text, description text, channel text,
    first bigint, last bigint, start_time timestamptz, end_time timestamptz, start_at float8,
    end_at float8, contribution float8)
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 20000 ROWS 20;
COMMENT ON FUNCTION @extschema@.mts_explain(model bytea, series @extschema@.mts, label text)
IS 'the evidence in a series for the model''s answer, or for a given label';

CREATE FUNCTION @extschema@.mts_features(model bytea)
RETURNS TABLE (feature integer, description text, label text, weight float8,
    pattern @extschema@.mts)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 2000;
COMMENT ON FUNCTION @extschema@.mts_features(model bytea)
IS 'what a model has learned: one row for each element of mts_transform';

CREATE FUNCTION @extschema@.mts_describe(model bytea)
RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_describe(model bytea)
IS 'the method, task, options, labels and channels of a model';

CREATE FUNCTION @extschema@.mts_options(method text DEFAULT NULL)
RETURNS TABLE (method text, option text, type text, default_value jsonb, description text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE ROWS 50;
COMMENT ON FUNCTION @extschema@.mts_options(method text)
IS 'the options of a method, or of all methods';

