-- The type sce: a sequence of spatially changing events.

CREATE TYPE @extschema@.sce;

CREATE FUNCTION @extschema@.mts_sce_in(symbols pg_catalog.cstring)
RETURNS @extschema@.sce
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_sce_in(pg_catalog.cstring) IS 'reads events from text';

CREATE FUNCTION @extschema@.mts_sce_out(events @extschema@.sce)
RETURNS pg_catalog.cstring
AS 'textout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_sce_out(@extschema@.sce) IS 'writes events as text';

CREATE FUNCTION @extschema@.mts_sce_recv(message pg_catalog.internal)
RETURNS @extschema@.sce
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_sce_recv(pg_catalog.internal)
    IS 'reads events from their binary form';

CREATE FUNCTION @extschema@.mts_sce_send(events @extschema@.sce)
RETURNS pg_catalog.bytea
AS 'textsend' LANGUAGE internal STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_sce_send(@extschema@.sce)
    IS 'writes events in their binary form';

CREATE TYPE @extschema@.sce (
    INPUT = @extschema@.mts_sce_in,
    OUTPUT = @extschema@.mts_sce_out,
    RECEIVE = @extschema@.mts_sce_recv,
    SEND = @extschema@.mts_sce_send,
    LIKE = pg_catalog.text,
    COLLATABLE = true
);
COMMENT ON TYPE @extschema@.sce IS 'a sequence of spatially changing events';

-- Like varchar, it borrows the operators and index classes of text.
CREATE CAST (@extschema@.sce AS pg_catalog.text) WITHOUT FUNCTION AS IMPLICIT;
COMMENT ON CAST (@extschema@.sce AS pg_catalog.text) IS 'the symbols, with spaces between';

CREATE FUNCTION @extschema@.mts_sce(series @extschema@.mts)
RETURNS @extschema@.sce
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_sce(@extschema@.mts)
    IS 'whether each channel rose, fell or stayed at each step';

CREATE FUNCTION @extschema@.mts_sce(series @extschema@.mts, delta pg_catalog.float8)
RETURNS @extschema@.sce
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_sce(@extschema@.mts, pg_catalog.float8)
    IS 'the events, where a move exceeds delta times the range of its channel';

