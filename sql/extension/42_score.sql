-- Scoring predictions.

CREATE FUNCTION @extschema@.mts_score_transition(state internal, label "any", predicted "any")
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_transition(state internal, label "any", predicted "any")
IS 'counts a row for mts_score';

CREATE FUNCTION @extschema@.mts_score_combine(state internal, other internal)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_combine(state internal, other internal)
IS 'merges partial states of mts_score';

CREATE FUNCTION @extschema@.mts_score_serialize(state internal)
RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_serialize(state internal)
IS 'packs a partial state of mts_score';

CREATE FUNCTION @extschema@.mts_score_final(state internal)
RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_final(state internal)
IS 'final function of mts_score';

CREATE AGGREGATE @extschema@.mts_score(label "any", predicted "any") (
    STYPE = internal, SFUNC = @extschema@.mts_score_transition, FINALFUNC = @extschema@.mts_score_final,
    COMBINEFUNC = @extschema@.mts_score_combine, SERIALFUNC = @extschema@.mts_score_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_score(label "any", predicted "any")
IS 'accuracy, balanced accuracy, F1 and the confusion matrix of predicted labels';

CREATE FUNCTION @extschema@.mts_score_values_transition(state internal, target float8, predicted float8)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_values_transition(state internal, target float8, predicted float8)
IS 'counts a row for mts_score_values';

CREATE FUNCTION @extschema@.mts_score_values_combine(state internal, other internal)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_values_combine(state internal, other internal)
IS 'merges partial states of mts_score_values';

CREATE FUNCTION @extschema@.mts_score_values_serialize(state internal)
RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_values_serialize(state internal)
IS 'packs a partial state of mts_score_values';

CREATE FUNCTION @extschema@.mts_score_values_final(state internal)
RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_values_final(state internal)
IS 'final function of mts_score_values';

CREATE AGGREGATE @extschema@.mts_score_values(target float8, predicted float8) (
    STYPE = internal, SFUNC = @extschema@.mts_score_values_transition, FINALFUNC = @extschema@.mts_score_values_final,
    COMBINEFUNC = @extschema@.mts_score_values_combine, SERIALFUNC = @extschema@.mts_score_values_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_score_values(target float8, predicted float8)
IS 'RMSE, mean absolute error and R squared of predicted values';

