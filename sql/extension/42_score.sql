-- Scoring predictions.

CREATE FUNCTION @extschema@.mts_score_transition(
    state pg_catalog.internal, label pg_catalog."any", predicted pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_transition(
    pg_catalog.internal, pg_catalog."any", pg_catalog."any"
) IS 'counts a row for mts_score';

CREATE FUNCTION @extschema@.mts_score_combine(state pg_catalog.internal, other pg_catalog.internal)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_combine(pg_catalog.internal, pg_catalog.internal)
    IS 'merges partial states of mts_score';

CREATE FUNCTION @extschema@.mts_score_serialize(state pg_catalog.internal)
RETURNS pg_catalog.bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_serialize(pg_catalog.internal)
    IS 'packs a partial state of mts_score';

CREATE FUNCTION @extschema@.mts_score_final(state pg_catalog.internal)
RETURNS pg_catalog.jsonb
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_final(pg_catalog.internal)
    IS 'final function of mts_score';

CREATE AGGREGATE @extschema@.mts_score(label pg_catalog."any", predicted pg_catalog."any") (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_score_transition,
    FINALFUNC = @extschema@.mts_score_final, COMBINEFUNC = @extschema@.mts_score_combine,
    SERIALFUNC = @extschema@.mts_score_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_score(pg_catalog."any", pg_catalog."any")
    IS 'accuracy, balanced accuracy, F1 and the confusion matrix of predicted labels';

-- mts_train calls this form.  Without exact matches, a function of these types that another role
-- put in the schema would be chosen, and would run as whoever trains.
CREATE FUNCTION @extschema@.mts_score_transition(
    state pg_catalog.internal, label pg_catalog.text, predicted pg_catalog.text
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_transition(pg_catalog.internal, pg_catalog.text, pg_catalog.text)
    IS 'counts a row for mts_score';

CREATE AGGREGATE @extschema@.mts_score(label pg_catalog.text, predicted pg_catalog.text) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_score_transition,
    FINALFUNC = @extschema@.mts_score_final, COMBINEFUNC = @extschema@.mts_score_combine,
    SERIALFUNC = @extschema@.mts_score_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_score(pg_catalog.text, pg_catalog.text)
    IS 'accuracy, balanced accuracy, F1 and the confusion matrix of predicted labels';

CREATE FUNCTION @extschema@.mts_score_values_transition(
    state pg_catalog.internal, target pg_catalog.float8, predicted pg_catalog.float8
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_values_transition(
    pg_catalog.internal, pg_catalog.float8, pg_catalog.float8
) IS 'counts a row for mts_score_values';

CREATE FUNCTION @extschema@.mts_score_values_combine(
    state pg_catalog.internal, other pg_catalog.internal
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_values_combine(pg_catalog.internal, pg_catalog.internal)
    IS 'merges partial states of mts_score_values';

CREATE FUNCTION @extschema@.mts_score_values_serialize(state pg_catalog.internal)
RETURNS pg_catalog.bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_values_serialize(pg_catalog.internal)
    IS 'packs a partial state of mts_score_values';

CREATE FUNCTION @extschema@.mts_score_values_final(state pg_catalog.internal)
RETURNS pg_catalog.jsonb
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_values_final(pg_catalog.internal)
    IS 'final function of mts_score_values';

CREATE AGGREGATE @extschema@.mts_score_values(
    target pg_catalog.float8, predicted pg_catalog.float8
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_score_values_transition,
    FINALFUNC = @extschema@.mts_score_values_final,
    COMBINEFUNC = @extschema@.mts_score_values_combine,
    SERIALFUNC = @extschema@.mts_score_values_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_score_values(pg_catalog.float8, pg_catalog.float8)
    IS 'RMSE, mean absolute error and R squared of predicted values';


CREATE FUNCTION @extschema@.mts_score_ranking_transition(
    state pg_catalog.internal, is_positive boolean, score pg_catalog.float8
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_ranking_transition(
    pg_catalog.internal, boolean, pg_catalog.float8
) IS 'counts a row for mts_score_ranking';

CREATE FUNCTION @extschema@.mts_score_ranking_combine(
    state pg_catalog.internal, other pg_catalog.internal
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_ranking_combine(pg_catalog.internal, pg_catalog.internal)
    IS 'merges partial states of mts_score_ranking';

CREATE FUNCTION @extschema@.mts_score_ranking_serialize(state pg_catalog.internal)
RETURNS pg_catalog.bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_ranking_serialize(pg_catalog.internal)
    IS 'packs a partial state of mts_score_ranking';

CREATE FUNCTION @extschema@.mts_score_ranking_final(state pg_catalog.internal)
RETURNS pg_catalog.jsonb
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_score_ranking_final(pg_catalog.internal)
    IS 'final function of mts_score_ranking';

CREATE AGGREGATE @extschema@.mts_score_ranking(
    is_positive boolean, score pg_catalog.float8
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_score_ranking_transition,
    FINALFUNC = @extschema@.mts_score_ranking_final,
    COMBINEFUNC = @extschema@.mts_score_ranking_combine,
    SERIALFUNC = @extschema@.mts_score_ranking_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_score_ranking(boolean, pg_catalog.float8)
    IS 'average precision, the area under the ROC curve and the best F1 of a score';

