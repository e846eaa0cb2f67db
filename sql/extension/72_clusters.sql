-- Clusters: kinds of series, found without labels.
-- mts_fit_clusters has no partial states, since its sample depends on all the rows.

CREATE FUNCTION @extschema@.mts_fit_clusters_transition(
    state pg_catalog.internal, series @extschema@.mts
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_clusters_transition(
    pg_catalog.internal, @extschema@.mts
) IS 'collects a row for mts_fit_clusters';

CREATE AGGREGATE @extschema@.mts_fit_clusters(series @extschema@.mts) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_fit_clusters_transition,
    FINALFUNC = @extschema@.mts_fit_final,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit_clusters(@extschema@.mts)
    IS 'sorts series into as many kinds as it finds';

CREATE FUNCTION @extschema@.mts_fit_clusters_transition(
    state pg_catalog.internal, series @extschema@.mts, k bigint
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_clusters_transition(
    pg_catalog.internal, @extschema@.mts, bigint
) IS 'collects a row for mts_fit_clusters';

CREATE AGGREGATE @extschema@.mts_fit_clusters(series @extschema@.mts, k bigint) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_fit_clusters_transition,
    FINALFUNC = @extschema@.mts_fit_final,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit_clusters(@extschema@.mts, bigint)
    IS 'sorts series into k kinds, or as many as it finds if k is NULL';

CREATE FUNCTION @extschema@.mts_fit_clusters_transition(
    state pg_catalog.internal, series @extschema@.mts, k bigint, options pg_catalog.jsonb
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_fit_clusters_transition(
    pg_catalog.internal, @extschema@.mts, bigint, pg_catalog.jsonb
) IS 'collects a row for mts_fit_clusters';

CREATE AGGREGATE @extschema@.mts_fit_clusters(
    series @extschema@.mts, k bigint, options pg_catalog.jsonb
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_fit_clusters_transition,
    FINALFUNC = @extschema@.mts_fit_final,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_fit_clusters(@extschema@.mts, bigint, pg_catalog.jsonb)
    IS 'sorts series into kinds, with options (see mts_options)';

CREATE FUNCTION @extschema@.mts_refit_transition(
    state pg_catalog.internal, model pg_catalog.bytea, series @extschema@.mts
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_refit_transition(
    pg_catalog.internal, pg_catalog.bytea, @extschema@.mts
) IS 'collects a row for mts_refit';

CREATE AGGREGATE @extschema@.mts_refit(model pg_catalog.bytea, series @extschema@.mts) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_refit_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_refit(pg_catalog.bytea, @extschema@.mts)
    IS 'refits a model that needs no labels';

CREATE FUNCTION @extschema@.mts_refit_transition(
    state pg_catalog.internal, name pg_catalog.text, series @extschema@.mts
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_refit_transition(
    pg_catalog.internal, pg_catalog.text, @extschema@.mts
) IS 'collects a row for mts_refit';

CREATE AGGREGATE @extschema@.mts_refit(name pg_catalog.text, series @extschema@.mts) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_refit_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_refit(pg_catalog.text, @extschema@.mts)
    IS 'refits a model that needs no labels (model by name)';
