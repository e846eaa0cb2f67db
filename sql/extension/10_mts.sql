-- The type mts and its casts.

CREATE TYPE @extschema@.mts;

CREATE FUNCTION @extschema@.mts_in(document pg_catalog.cstring)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_in(pg_catalog.cstring) IS 'reads a series from JSON';

CREATE FUNCTION @extschema@.mts_out(series @extschema@.mts)
RETURNS pg_catalog.cstring
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_out(@extschema@.mts) IS 'writes a series as JSON';

CREATE FUNCTION @extschema@.mts_recv(message pg_catalog.internal)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_recv(pg_catalog.internal)
    IS 'reads a series from its binary form';

CREATE FUNCTION @extschema@.mts_send(series @extschema@.mts)
RETURNS pg_catalog.bytea
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_send(@extschema@.mts) IS 'writes a series in its binary form';

-- Floats hardly compress, and a value that is not compressed can be read in slices.
CREATE TYPE @extschema@.mts (
    INPUT = @extschema@.mts_in,
    OUTPUT = @extschema@.mts_out,
    RECEIVE = @extschema@.mts_recv,
    SEND = @extschema@.mts_send,
    ALIGNMENT = double,
    STORAGE = external
);
COMMENT ON TYPE @extschema@.mts
    IS 'a multivariate time series: channels by steps, with optional names and axis';

-- No cast is implicit: that would make float8[] = float8[] ambiguous in the whole database.
CREATE FUNCTION @extschema@.mts_from_array(elements pg_catalog.float8[])
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_from_array(pg_catalog.float8[]) IS 'an array as a series';
CREATE CAST (pg_catalog.float8[] AS @extschema@.mts)
    WITH FUNCTION @extschema@.mts_from_array(pg_catalog.float8[]) AS ASSIGNMENT;
COMMENT ON CAST (pg_catalog.float8[] AS @extschema@.mts) IS 'time is the last dimension';

CREATE FUNCTION @extschema@.mts_from_array(elements real[])
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_from_array(real[]) IS 'an array as a series';
CREATE CAST (real[] AS @extschema@.mts)
    WITH FUNCTION @extschema@.mts_from_array(real[]) AS ASSIGNMENT;
COMMENT ON CAST (real[] AS @extschema@.mts) IS 'time is the last dimension';

CREATE FUNCTION @extschema@.mts_from_array(elements smallint[])
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_from_array(smallint[]) IS 'an array as a series';
CREATE CAST (smallint[] AS @extschema@.mts)
    WITH FUNCTION @extschema@.mts_from_array(smallint[]) AS ASSIGNMENT;
COMMENT ON CAST (smallint[] AS @extschema@.mts) IS 'time is the last dimension';

CREATE FUNCTION @extschema@.mts_from_array(elements integer[])
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_from_array(integer[]) IS 'an array as a series';
CREATE CAST (integer[] AS @extschema@.mts)
    WITH FUNCTION @extschema@.mts_from_array(integer[]) AS ASSIGNMENT;
COMMENT ON CAST (integer[] AS @extschema@.mts) IS 'time is the last dimension';

CREATE FUNCTION @extschema@.mts_from_array(elements bigint[])
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_from_array(bigint[]) IS 'an array as a series';
CREATE CAST (bigint[] AS @extschema@.mts)
    WITH FUNCTION @extschema@.mts_from_array(bigint[]) AS ASSIGNMENT;
COMMENT ON CAST (bigint[] AS @extschema@.mts) IS 'time is the last dimension';

CREATE FUNCTION @extschema@.mts_from_array(elements numeric[])
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_from_array(numeric[]) IS 'an array as a series';
CREATE CAST (numeric[] AS @extschema@.mts)
    WITH FUNCTION @extschema@.mts_from_array(numeric[]) AS ASSIGNMENT;
COMMENT ON CAST (numeric[] AS @extschema@.mts) IS 'time is the last dimension';

CREATE FUNCTION @extschema@.mts_to_float8_array(series @extschema@.mts)
RETURNS pg_catalog.float8[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_to_float8_array(@extschema@.mts) IS 'the values of a series';
CREATE CAST (@extschema@.mts AS pg_catalog.float8[])
    WITH FUNCTION @extschema@.mts_to_float8_array(@extschema@.mts);
COMMENT ON CAST (@extschema@.mts AS pg_catalog.float8[]) IS 'missing values become NULL';

CREATE FUNCTION @extschema@.mts_to_real_array(series @extschema@.mts)
RETURNS real[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_to_real_array(@extschema@.mts) IS 'the values of a series';
CREATE CAST (@extschema@.mts AS real[])
    WITH FUNCTION @extschema@.mts_to_real_array(@extschema@.mts);
COMMENT ON CAST (@extschema@.mts AS real[]) IS 'missing values become NULL';

CREATE FUNCTION @extschema@.mts_to_text(series @extschema@.mts)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_to_text(@extschema@.mts) IS 'a series as text';
CREATE CAST (@extschema@.mts AS pg_catalog.text)
    WITH FUNCTION @extschema@.mts_to_text(@extschema@.mts) AS ASSIGNMENT;
COMMENT ON CAST (@extschema@.mts AS pg_catalog.text) IS 'gives the text form';

CREATE FUNCTION @extschema@.mts_from_jsonb(document pg_catalog.jsonb)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_from_jsonb(pg_catalog.jsonb) IS 'jsonb as a series';
CREATE CAST (pg_catalog.jsonb AS @extschema@.mts)
    WITH FUNCTION @extschema@.mts_from_jsonb(pg_catalog.jsonb);
COMMENT ON CAST (pg_catalog.jsonb AS @extschema@.mts) IS 'reads the text form';

CREATE FUNCTION @extschema@.mts_to_jsonb(series @extschema@.mts)
RETURNS pg_catalog.jsonb
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_to_jsonb(@extschema@.mts) IS 'a series as jsonb';
CREATE CAST (@extschema@.mts AS pg_catalog.jsonb)
    WITH FUNCTION @extschema@.mts_to_jsonb(@extschema@.mts);
COMMENT ON CAST (@extschema@.mts AS pg_catalog.jsonb) IS 'gives the text form';

