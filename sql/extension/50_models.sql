-- Named, versioned models.
--
-- The table has no sequence and no row security: either would break a dump or a restore by anyone
-- but a superuser.

CREATE TABLE @extschema@.mts_models (
    name pg_catalog.text COLLATE pg_catalog."C" NOT NULL,
    version integer NOT NULL CHECK (version OPERATOR(pg_catalog.>) 0),
    live boolean NOT NULL DEFAULT false,
    reason pg_catalog.text,
    metrics pg_catalog.jsonb,
    training pg_catalog.jsonb,
    created_by pg_catalog.name NOT NULL DEFAULT CURRENT_USER,
    created_at pg_catalog.timestamptz NOT NULL DEFAULT pg_catalog.clock_timestamp(),
    deployed_at pg_catalog.timestamptz,
    last_version integer,
    model pg_catalog.bytea NOT NULL,
    sha256 pg_catalog.bytea NOT NULL GENERATED ALWAYS AS (pg_catalog.sha256(model)) STORED,
    seen pg_catalog.bytea,
    PRIMARY KEY (name, version)
);
CREATE UNIQUE INDEX mts_models_live ON @extschema@.mts_models (name) WHERE live;

-- The script runs with the extension's schema first on the search path, and the table is in it.
SELECT pg_catalog.pg_extension_config_dump('mts_models', '');

-- Never TRIGGER: a trigger would run its maker's code as whoever trains next.
GRANT SELECT, INSERT, UPDATE, DELETE ON @extschema@.mts_models
    TO pg_database_owner WITH GRANT OPTION;

COMMENT ON TABLE @extschema@.mts_models IS 'every version of every named model';
COMMENT ON COLUMN @extschema@.mts_models.name
    IS 'the name that functions take in place of a model';
COMMENT ON COLUMN @extschema@.mts_models.version
    IS 'counts from 1 for each name';
COMMENT ON COLUMN @extschema@.mts_models.live
    IS 'whether the name stands for this version';
COMMENT ON COLUMN @extschema@.mts_models.reason
    IS 'why it was or was not deployed when it was stored';
COMMENT ON COLUMN @extschema@.mts_models.metrics
    IS 'its scores on held-out rows; NULL if it was stored by mts_save';
COMMENT ON COLUMN @extschema@.mts_models.training
    IS 'the arguments of mts_train';
COMMENT ON COLUMN @extschema@.mts_models.created_by
    IS 'the role that stored it';
COMMENT ON COLUMN @extschema@.mts_models.created_at
    IS 'when it was stored';
COMMENT ON COLUMN @extschema@.mts_models.deployed_at
    IS 'when it last went live; NULL if it never did, or was rolled back';
COMMENT ON COLUMN @extschema@.mts_models.last_version
    IS 'the highest number that the name had used when a version was last dropped';
COMMENT ON COLUMN @extschema@.mts_models.model
    IS 'the model as a value; it holds excerpts of its training rows';
COMMENT ON COLUMN @extschema@.mts_models.sha256
    IS 'identifies the model to the cache of each connection';
COMMENT ON COLUMN @extschema@.mts_models.seen
    IS 'a compact record of the rows that it was trained on';

CREATE FUNCTION @extschema@.mts_save(name pg_catalog.text, model pg_catalog.bytea)
RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_save(pg_catalog.text, pg_catalog.bytea)
    IS 'stores a model as the new live version of a name, and returns its number';

CREATE FUNCTION @extschema@.mts_load(name pg_catalog.text)
RETURNS pg_catalog.bytea
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_load(pg_catalog.text)
    IS 'the live version of a named model, as a value';

CREATE FUNCTION @extschema@.mts_load(name pg_catalog.text, version integer)
RETURNS pg_catalog.bytea
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_load(pg_catalog.text, integer)
    IS 'one version of a named model, as a value';

CREATE FUNCTION @extschema@.mts_version(name pg_catalog.text)
RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_version(pg_catalog.text)
    IS 'the number of the live version, or NULL if none is live';

CREATE FUNCTION @extschema@.mts_deploy(name pg_catalog.text, version integer)
RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_deploy(pg_catalog.text, integer)
    IS 'makes a version live, and returns its number';

CREATE FUNCTION @extschema@.mts_rollback(name pg_catalog.text)
RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_rollback(pg_catalog.text)
    IS 'returns to the version that was live before, and returns its number';

CREATE FUNCTION @extschema@.mts_drop(name pg_catalog.text)
RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_drop(pg_catalog.text)
    IS 'removes every version of a name, and returns how many';

CREATE FUNCTION @extschema@.mts_drop(name pg_catalog.text, version integer)
RETURNS integer
AS 'MODULE_PATHNAME', 'mts_drop_version' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_drop(pg_catalog.text, integer)
    IS 'removes one version that is not live';

CREATE FUNCTION @extschema@.mts_prune(name pg_catalog.text, keep integer)
RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_prune(pg_catalog.text, integer)
    IS 'removes all but the live and the newest versions, and returns how many';

