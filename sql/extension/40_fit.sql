-- Fitting.  Aggregates take no default arguments, hence the overloads with options.

CREATE FUNCTION @extschema@.mts_state_reader(packed bytea, unused internal)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_state_reader(packed bytea, unused internal)
IS 'opens a partial state for merging';

CREATE FUNCTION @extschema@.mts_fit_combine(state internal, other internal)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_fit_combine(state internal, other internal)
IS 'merges partial states of the fitting aggregates';

CREATE FUNCTION @extschema@.mts_fit_serialize(state internal)
RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_fit_serialize(state internal)
IS 'packs a partial state of the fitting aggregates';

CREATE FUNCTION @extschema@.mts_fit_final(state internal)
RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000000;
COMMENT ON FUNCTION @extschema@.mts_fit_final(state internal)
IS 'final function of the fitting aggregates';

CREATE FUNCTION @extschema@.mts_fit_transition(state internal, method text, series @extschema@.mts, label "any")
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_transition(state internal, method text, series @extschema@.mts, label "any")
IS 'collects a row for mts_fit';

CREATE AGGREGATE @extschema@.mts_fit(method text, series @extschema@.mts, label "any") (
    STYPE = internal, SFUNC = @extschema@.mts_fit_transition, FINALFUNC = @extschema@.mts_fit_final,
    COMBINEFUNC = @extschema@.mts_fit_combine, SERIALFUNC = @extschema@.mts_fit_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE,
    FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit(method text, series @extschema@.mts, label "any")
IS 'fits a classifier';

CREATE FUNCTION @extschema@.mts_fit_transition(state internal, method text, series @extschema@.mts, label "any", options jsonb)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_transition(state internal, method text, series @extschema@.mts, label "any", options jsonb)
IS 'collects a row for mts_fit';

CREATE AGGREGATE @extschema@.mts_fit(method text, series @extschema@.mts, label "any", options jsonb) (
    STYPE = internal, SFUNC = @extschema@.mts_fit_transition, FINALFUNC = @extschema@.mts_fit_final,
    COMBINEFUNC = @extschema@.mts_fit_combine, SERIALFUNC = @extschema@.mts_fit_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE,
    FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit(method text, series @extschema@.mts, label "any", options jsonb)
IS 'fits a classifier, with options (see mts_options)';

CREATE FUNCTION @extschema@.mts_fit_regressor_transition(state internal, method text, series @extschema@.mts, target float8)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_regressor_transition(state internal, method text, series @extschema@.mts, target float8)
IS 'collects a row for mts_fit_regressor';

CREATE AGGREGATE @extschema@.mts_fit_regressor(method text, series @extschema@.mts, target float8) (
    STYPE = internal, SFUNC = @extschema@.mts_fit_regressor_transition, FINALFUNC = @extschema@.mts_fit_final,
    COMBINEFUNC = @extschema@.mts_fit_combine, SERIALFUNC = @extschema@.mts_fit_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE,
    FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit_regressor(method text, series @extschema@.mts, target float8)
IS 'fits a regressor';

CREATE FUNCTION @extschema@.mts_fit_regressor_transition(state internal, method text, series @extschema@.mts, target float8, options jsonb)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_regressor_transition(state internal, method text, series @extschema@.mts, target float8, options jsonb)
IS 'collects a row for mts_fit_regressor';

CREATE AGGREGATE @extschema@.mts_fit_regressor(method text, series @extschema@.mts, target float8, options jsonb) (
    STYPE = internal, SFUNC = @extschema@.mts_fit_regressor_transition, FINALFUNC = @extschema@.mts_fit_final,
    COMBINEFUNC = @extschema@.mts_fit_combine, SERIALFUNC = @extschema@.mts_fit_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE,
    FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit_regressor(method text, series @extschema@.mts, target float8, options jsonb)
IS 'fits a regressor, with options (see mts_options)';

CREATE FUNCTION @extschema@.mts_fit_features_transition(state internal, method text, series @extschema@.mts)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_features_transition(state internal, method text, series @extschema@.mts)
IS 'collects a row for mts_fit_features';

CREATE AGGREGATE @extschema@.mts_fit_features(method text, series @extschema@.mts) (
    STYPE = internal, SFUNC = @extschema@.mts_fit_features_transition, FINALFUNC = @extschema@.mts_fit_final,
    COMBINEFUNC = @extschema@.mts_fit_combine, SERIALFUNC = @extschema@.mts_fit_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE,
    FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit_features(method text, series @extschema@.mts)
IS 'fits an unsupervised transform';

CREATE FUNCTION @extschema@.mts_fit_features_transition(state internal, method text, series @extschema@.mts, options jsonb)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_features_transition(state internal, method text, series @extschema@.mts, options jsonb)
IS 'collects a row for mts_fit_features';

CREATE AGGREGATE @extschema@.mts_fit_features(method text, series @extschema@.mts, options jsonb) (
    STYPE = internal, SFUNC = @extschema@.mts_fit_features_transition, FINALFUNC = @extschema@.mts_fit_final,
    COMBINEFUNC = @extschema@.mts_fit_combine, SERIALFUNC = @extschema@.mts_fit_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE,
    FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit_features(method text, series @extschema@.mts, options jsonb)
IS 'fits an unsupervised transform, with options (see mts_options)';

CREATE FUNCTION @extschema@.mts_refit_transition(state internal, model bytea, series @extschema@.mts, label "any")
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_refit_transition(state internal, model bytea, series @extschema@.mts, label "any")
IS 'collects a row for mts_refit';

CREATE AGGREGATE @extschema@.mts_refit(model bytea, series @extschema@.mts, label "any") (
    STYPE = internal, SFUNC = @extschema@.mts_refit_transition, FINALFUNC = @extschema@.mts_fit_final,
    COMBINEFUNC = @extschema@.mts_fit_combine, SERIALFUNC = @extschema@.mts_fit_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE,
    FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_refit(model bytea, series @extschema@.mts, label "any")
IS 'fits a model that starts from an earlier one';

CREATE FUNCTION @extschema@.mts_refit_transition(state internal, model bytea, series @extschema@.mts, label "any", options jsonb)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_refit_transition(state internal, model bytea, series @extschema@.mts, label "any", options jsonb)
IS 'collects a row for mts_refit';

CREATE AGGREGATE @extschema@.mts_refit(model bytea, series @extschema@.mts, label "any", options jsonb) (
    STYPE = internal, SFUNC = @extschema@.mts_refit_transition, FINALFUNC = @extschema@.mts_fit_final,
    COMBINEFUNC = @extschema@.mts_fit_combine, SERIALFUNC = @extschema@.mts_fit_serialize,
    DESERIALFUNC = @extschema@.mts_state_reader, PARALLEL = SAFE,
    FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_refit(model bytea, series @extschema@.mts, label "any", options jsonb)
IS 'fits a model that starts from an earlier one, with options (see mts_options)';

