-- Fitting.  Aggregates take no default arguments, hence the overloads with options.

CREATE FUNCTION @extschema@.mts_state_reader(packed pg_catalog.bytea, unused pg_catalog.internal)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_state_reader(pg_catalog.bytea, pg_catalog.internal)
    IS 'opens a partial state for merging';

CREATE FUNCTION @extschema@.mts_fit_combine(state pg_catalog.internal, other pg_catalog.internal)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_fit_combine(pg_catalog.internal, pg_catalog.internal)
    IS 'merges partial states of the fitting aggregates';

CREATE FUNCTION @extschema@.mts_fit_serialize(state pg_catalog.internal)
RETURNS pg_catalog.bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_fit_serialize(pg_catalog.internal)
    IS 'packs a partial state of the fitting aggregates';

CREATE FUNCTION @extschema@.mts_fit_final(state pg_catalog.internal)
RETURNS pg_catalog.bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000000;
COMMENT ON FUNCTION @extschema@.mts_fit_final(pg_catalog.internal)
    IS 'final function of the fitting aggregates';

CREATE FUNCTION @extschema@.mts_fit_transition(
    state pg_catalog.internal, method pg_catalog.text, series @extschema@.mts,
    label pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_transition(
    pg_catalog.internal, pg_catalog.text, @extschema@.mts, pg_catalog."any"
) IS 'collects a row for mts_fit';

CREATE AGGREGATE @extschema@.mts_fit(
    method pg_catalog.text, series @extschema@.mts, label pg_catalog."any"
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_fit_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit(pg_catalog.text, @extschema@.mts, pg_catalog."any")
    IS 'fits a classifier';

CREATE FUNCTION @extschema@.mts_fit_transition(
    state pg_catalog.internal, method pg_catalog.text, series @extschema@.mts,
    label pg_catalog."any", options pg_catalog.jsonb
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_transition(
    pg_catalog.internal, pg_catalog.text, @extschema@.mts, pg_catalog."any", pg_catalog.jsonb
) IS 'collects a row for mts_fit';

CREATE AGGREGATE @extschema@.mts_fit(
    method pg_catalog.text, series @extschema@.mts, label pg_catalog."any", options pg_catalog.jsonb
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_fit_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit(
    pg_catalog.text, @extschema@.mts, pg_catalog."any", pg_catalog.jsonb
) IS 'fits a classifier, with options (see mts_options)';

CREATE FUNCTION @extschema@.mts_fit_regressor_transition(
    state pg_catalog.internal, method pg_catalog.text, series @extschema@.mts,
    target pg_catalog.float8
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_regressor_transition(
    pg_catalog.internal, pg_catalog.text, @extschema@.mts, pg_catalog.float8
) IS 'collects a row for mts_fit_regressor';

CREATE AGGREGATE @extschema@.mts_fit_regressor(
    method pg_catalog.text, series @extschema@.mts, target pg_catalog.float8
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_fit_regressor_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit_regressor(
    pg_catalog.text, @extschema@.mts, pg_catalog.float8
) IS 'fits a regressor';

CREATE FUNCTION @extschema@.mts_fit_regressor_transition(
    state pg_catalog.internal, method pg_catalog.text, series @extschema@.mts,
    target pg_catalog.float8, options pg_catalog.jsonb
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_regressor_transition(
    pg_catalog.internal, pg_catalog.text, @extschema@.mts, pg_catalog.float8, pg_catalog.jsonb
) IS 'collects a row for mts_fit_regressor';

CREATE AGGREGATE @extschema@.mts_fit_regressor(
    method pg_catalog.text, series @extschema@.mts, target pg_catalog.float8,
    options pg_catalog.jsonb
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_fit_regressor_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit_regressor(
    pg_catalog.text, @extschema@.mts, pg_catalog.float8, pg_catalog.jsonb
) IS 'fits a regressor, with options (see mts_options)';

CREATE FUNCTION @extschema@.mts_fit_features_transition(
    state pg_catalog.internal, method pg_catalog.text, series @extschema@.mts
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_features_transition(
    pg_catalog.internal, pg_catalog.text, @extschema@.mts
) IS 'collects a row for mts_fit_features';

CREATE AGGREGATE @extschema@.mts_fit_features(method pg_catalog.text, series @extschema@.mts) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_fit_features_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit_features(pg_catalog.text, @extschema@.mts)
    IS 'fits an unsupervised transform';

CREATE FUNCTION @extschema@.mts_fit_features_transition(
    state pg_catalog.internal, method pg_catalog.text, series @extschema@.mts,
    options pg_catalog.jsonb
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_features_transition(
    pg_catalog.internal, pg_catalog.text, @extschema@.mts, pg_catalog.jsonb
) IS 'collects a row for mts_fit_features';

CREATE AGGREGATE @extschema@.mts_fit_features(
    method pg_catalog.text, series @extschema@.mts, options pg_catalog.jsonb
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_fit_features_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit_features(
    pg_catalog.text, @extschema@.mts, pg_catalog.jsonb
) IS 'fits an unsupervised transform, with options (see mts_options)';

CREATE FUNCTION @extschema@.mts_refit_transition(
    state pg_catalog.internal, model pg_catalog.bytea, series @extschema@.mts,
    label pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_refit_transition(
    pg_catalog.internal, pg_catalog.bytea, @extschema@.mts, pg_catalog."any"
) IS 'collects a row for mts_refit';

CREATE AGGREGATE @extschema@.mts_refit(
    model pg_catalog.bytea, series @extschema@.mts, label pg_catalog."any"
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_refit_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_refit(pg_catalog.bytea, @extschema@.mts, pg_catalog."any")
    IS 'fits a model that starts from an earlier one';

CREATE FUNCTION @extschema@.mts_refit_transition(
    state pg_catalog.internal, model pg_catalog.bytea, series @extschema@.mts,
    label pg_catalog."any", options pg_catalog.jsonb
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_refit_transition(
    pg_catalog.internal, pg_catalog.bytea, @extschema@.mts, pg_catalog."any", pg_catalog.jsonb
) IS 'collects a row for mts_refit';

CREATE AGGREGATE @extschema@.mts_refit(
    model pg_catalog.bytea, series @extschema@.mts, label pg_catalog."any", options pg_catalog.jsonb
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_refit_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_refit(
    pg_catalog.bytea, @extschema@.mts, pg_catalog."any", pg_catalog.jsonb
) IS 'fits a model that starts from an earlier one, with options (see mts_options)';

