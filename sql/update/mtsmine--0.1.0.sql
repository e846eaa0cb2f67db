\echo Use "CREATE EXTENSION mtsmine" to load this file. \quit

-- The extension is trusted: any role that may create in the database runs this script as a
-- superuser, in a schema that it may have filled.  So every name is qualified, every call matches
-- its function's types exactly, and nothing is replaced or taken over if it exists already.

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

-- Equality, ordering and hashing of series.

CREATE FUNCTION @extschema@.mts_eq(a @extschema@.mts, b @extschema@.mts)
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_eq(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator =';
CREATE OPERATOR @extschema@.= (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts, FUNCTION = @extschema@.mts_eq,
    COMMUTATOR = OPERATOR(@extschema@.=), NEGATOR = OPERATOR(@extschema@.<>),
    RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR @extschema@.= (@extschema@.mts, @extschema@.mts) IS 'equal';

CREATE FUNCTION @extschema@.mts_ne(a @extschema@.mts, b @extschema@.mts)
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_ne(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator <>';
CREATE OPERATOR @extschema@.<> (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts, FUNCTION = @extschema@.mts_ne,
    COMMUTATOR = OPERATOR(@extschema@.<>), NEGATOR = OPERATOR(@extschema@.=),
    RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
COMMENT ON OPERATOR @extschema@.<> (@extschema@.mts, @extschema@.mts) IS 'not equal';

CREATE FUNCTION @extschema@.mts_lt(a @extschema@.mts, b @extschema@.mts)
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_lt(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator <';
CREATE OPERATOR @extschema@.< (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts, FUNCTION = @extschema@.mts_lt,
    COMMUTATOR = OPERATOR(@extschema@.>), NEGATOR = OPERATOR(@extschema@.>=),
    RESTRICT = pg_catalog.scalarltsel, JOIN = pg_catalog.scalarltjoinsel
);
COMMENT ON OPERATOR @extschema@.< (@extschema@.mts, @extschema@.mts) IS 'less than';

CREATE FUNCTION @extschema@.mts_le(a @extschema@.mts, b @extschema@.mts)
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_le(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator <=';
CREATE OPERATOR @extschema@.<= (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts, FUNCTION = @extschema@.mts_le,
    COMMUTATOR = OPERATOR(@extschema@.>=), NEGATOR = OPERATOR(@extschema@.>),
    RESTRICT = pg_catalog.scalarlesel, JOIN = pg_catalog.scalarlejoinsel
);
COMMENT ON OPERATOR @extschema@.<= (@extschema@.mts, @extschema@.mts) IS 'less than or equal';

CREATE FUNCTION @extschema@.mts_gt(a @extschema@.mts, b @extschema@.mts)
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_gt(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator >';
CREATE OPERATOR @extschema@.> (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts, FUNCTION = @extschema@.mts_gt,
    COMMUTATOR = OPERATOR(@extschema@.<), NEGATOR = OPERATOR(@extschema@.<=),
    RESTRICT = pg_catalog.scalargtsel, JOIN = pg_catalog.scalargtjoinsel
);
COMMENT ON OPERATOR @extschema@.> (@extschema@.mts, @extschema@.mts) IS 'greater than';

CREATE FUNCTION @extschema@.mts_ge(a @extschema@.mts, b @extschema@.mts)
RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_ge(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator >=';
CREATE OPERATOR @extschema@.>= (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts, FUNCTION = @extschema@.mts_ge,
    COMMUTATOR = OPERATOR(@extschema@.<=), NEGATOR = OPERATOR(@extschema@.<),
    RESTRICT = pg_catalog.scalargesel, JOIN = pg_catalog.scalargejoinsel
);
COMMENT ON OPERATOR @extschema@.>= (@extschema@.mts, @extschema@.mts) IS 'greater than or equal';

CREATE FUNCTION @extschema@.mts_cmp(a @extschema@.mts, b @extschema@.mts)
RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_cmp(@extschema@.mts, @extschema@.mts)
    IS 'compares shape, length, values, axis and names, in that order';

CREATE FUNCTION @extschema@.mts_hash(series @extschema@.mts)
RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_hash(@extschema@.mts) IS 'hashes a series';

CREATE FUNCTION @extschema@.mts_hash_extended(series @extschema@.mts, seed bigint)
RETURNS bigint
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_hash_extended(@extschema@.mts, bigint)
    IS 'hashes a series with a seed';

CREATE OPERATOR CLASS @extschema@.mts_ops DEFAULT FOR TYPE @extschema@.mts USING btree AS
    OPERATOR 1 @extschema@.<,
    OPERATOR 2 @extschema@.<=,
    OPERATOR 3 @extschema@.=,
    OPERATOR 4 @extschema@.>=,
    OPERATOR 5 @extschema@.>,
    FUNCTION 1 @extschema@.mts_cmp(@extschema@.mts, @extschema@.mts);
COMMENT ON OPERATOR CLASS @extschema@.mts_ops USING btree IS 'orders series';

CREATE OPERATOR CLASS @extschema@.mts_ops DEFAULT FOR TYPE @extschema@.mts USING hash AS
    OPERATOR 1 @extschema@.=,
    FUNCTION 1 @extschema@.mts_hash(@extschema@.mts),
    FUNCTION 2 @extschema@.mts_hash_extended(@extschema@.mts, bigint);
COMMENT ON OPERATOR CLASS @extschema@.mts_ops USING hash IS 'hashes series';

COMMENT ON OPERATOR FAMILY @extschema@.mts_ops USING btree IS 'orders series';
COMMENT ON OPERATOR FAMILY @extschema@.mts_ops USING hash IS 'hashes series';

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

-- Describing a series, taking a part of it, and changing its channels or its axis.
--
-- An argument of type "any" takes a number, an interval or text. Its twin of type text is there for
-- parameters that a client sends without a type.

CREATE FUNCTION @extschema@.mts_length(series @extschema@.mts)
RETURNS bigint
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_length(@extschema@.mts) IS 'the number of steps';

CREATE FUNCTION @extschema@.mts_shape(series @extschema@.mts)
RETURNS integer[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_shape(@extschema@.mts)
    IS 'the dimensions of the channels, and then the number of steps';

CREATE FUNCTION @extschema@.mts_channels(series @extschema@.mts)
RETURNS pg_catalog.text[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_channels(@extschema@.mts)
    IS 'the names of the channels, if they have names';

CREATE FUNCTION @extschema@.mts_select(series @extschema@.mts, channels pg_catalog.text)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_select(@extschema@.mts, pg_catalog.text)
    IS 'the channel of that name';

CREATE FUNCTION @extschema@.mts_select(series @extschema@.mts, channels pg_catalog.text[])
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_select(@extschema@.mts, pg_catalog.text[])
    IS 'the channels of those names';

CREATE FUNCTION @extschema@.mts_select(series @extschema@.mts, channels bigint)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_select(@extschema@.mts, bigint)
    IS 'the channel at that position';

CREATE FUNCTION @extschema@.mts_select(series @extschema@.mts, channels bigint[])
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_select(@extschema@.mts, bigint[])
    IS 'the channels at those positions';

CREATE FUNCTION @extschema@.mts_rename(series @extschema@.mts, names pg_catalog.text[])
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_rename(@extschema@.mts, pg_catalog.text[])
    IS 'the same values with these names for the channels';

CREATE FUNCTION @extschema@.mts_reshape(series @extschema@.mts, shape integer[])
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_reshape(@extschema@.mts, integer[])
    IS 'the same values with this shape for the channels';

CREATE FUNCTION @extschema@.mts_set_time(
    series @extschema@.mts, start pg_catalog."any", step pg_catalog."any"
)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_set_time(@extschema@.mts, pg_catalog."any", pg_catalog."any")
    IS 'the same values on an evenly spaced axis';

CREATE FUNCTION @extschema@.mts_set_time(
    series @extschema@.mts, start pg_catalog.text, step pg_catalog.text
)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_set_time(@extschema@.mts, pg_catalog.text, pg_catalog.text)
    IS 'the same values on an evenly spaced axis';

CREATE FUNCTION @extschema@.mts_range(series @extschema@.mts)
RETURNS pg_catalog.tstzrange
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_range(@extschema@.mts)
    IS 'from the first time to the last, if there is a time axis';

CREATE FUNCTION @extschema@.mts_last_timestamp(series @extschema@.mts)
RETURNS timestamp
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_last_timestamp(@extschema@.mts)
    IS 'the last time of a zoneless axis, without conversion';

CREATE FUNCTION @extschema@.mts_slice(series @extschema@.mts, first bigint, last bigint)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_slice(@extschema@.mts, bigint, bigint)
    IS 'the steps from first to last';

CREATE FUNCTION @extschema@.mts_slice(series @extschema@.mts, during pg_catalog.tstzrange)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME', 'mts_slice_during' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_slice(@extschema@.mts, pg_catalog.tstzrange)
    IS 'the steps within a range of times';

CREATE FUNCTION @extschema@.mts_tail(series @extschema@.mts, length pg_catalog."any")
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_tail(@extschema@.mts, pg_catalog."any")
    IS 'the last steps, if there are so many';

CREATE FUNCTION @extschema@.mts_tail(series @extschema@.mts, length pg_catalog.text)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_tail(@extschema@.mts, pg_catalog.text)
    IS 'the last steps, if there are so many';

CREATE FUNCTION @extschema@.mts_resample(
    series @extschema@.mts, step pg_catalog."any",
    max_gap pg_catalog."any" DEFAULT NULL::pg_catalog.text
)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_resample(@extschema@.mts, pg_catalog."any", pg_catalog."any")
    IS 'the series on an evenly spaced axis';

CREATE FUNCTION @extschema@.mts_resample(
    series @extschema@.mts, step pg_catalog.text,
    max_gap pg_catalog.text DEFAULT NULL::pg_catalog.text
)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_resample(@extschema@.mts, pg_catalog.text, pg_catalog.text)
    IS 'the series on an evenly spaced axis';

-- The aggregates that build a series from rows.
--
-- SSPACE is what a state keeps in memory once a hash aggregate runs short: see series_overflow.c.

CREATE FUNCTION @extschema@.mts_agg_combine(state pg_catalog.internal, other pg_catalog.internal)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_agg_combine(pg_catalog.internal, pg_catalog.internal)
    IS 'part of the aggregates that build a series';

CREATE FUNCTION @extschema@.mts_agg_serialize(state pg_catalog.internal)
RETURNS pg_catalog.bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_agg_serialize(pg_catalog.internal)
    IS 'part of the aggregates that build a series';

CREATE FUNCTION @extschema@.mts_agg_deserialize(bytes pg_catalog.bytea, unused pg_catalog.internal)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_agg_deserialize(pg_catalog.bytea, pg_catalog.internal)
    IS 'part of the aggregates that build a series';

CREATE FUNCTION @extschema@.mts_agg_finish(state pg_catalog.internal)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_agg_finish(pg_catalog.internal)
    IS 'part of the aggregates that build a series';

CREATE FUNCTION @extschema@.mts_agg_add(
    state pg_catalog.internal, t pg_catalog."any", VARIADIC readings pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_agg_add(
    pg_catalog.internal, pg_catalog."any", VARIADIC pg_catalog."any"
) IS 'part of mts_agg';
CREATE AGGREGATE @extschema@.mts_agg(t pg_catalog."any", VARIADIC readings pg_catalog."any") (
    SFUNC = @extschema@.mts_agg_add, STYPE = pg_catalog.internal, SSPACE = 1232,
    COMBINEFUNC = @extschema@.mts_agg_combine, FINALFUNC = @extschema@.mts_agg_finish,
    SERIALFUNC = @extschema@.mts_agg_serialize, DESERIALFUNC = @extschema@.mts_agg_deserialize,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_agg(pg_catalog."any", VARIADIC pg_catalog."any")
    IS 'a series from rows of values, of names and values, or of arrays';

CREATE FUNCTION @extschema@.mts_agg_binned_add(
    state pg_catalog.internal, step pg_catalog."any", t pg_catalog."any",
    VARIADIC readings pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_agg_binned_add(
    pg_catalog.internal, pg_catalog."any", pg_catalog."any", VARIADIC pg_catalog."any"
) IS 'part of mts_agg_binned';
CREATE AGGREGATE @extschema@.mts_agg_binned(
    step pg_catalog."any", t pg_catalog."any", VARIADIC readings pg_catalog."any"
) (
    SFUNC = @extschema@.mts_agg_binned_add, STYPE = pg_catalog.internal, SSPACE = 1232,
    COMBINEFUNC = @extschema@.mts_agg_combine, FINALFUNC = @extschema@.mts_agg_finish,
    SERIALFUNC = @extschema@.mts_agg_serialize, DESERIALFUNC = @extschema@.mts_agg_deserialize,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_agg_binned(
    pg_catalog."any", pg_catalog."any", VARIADIC pg_catalog."any"
) IS 'as mts_agg, with the mean of each step';

CREATE FUNCTION @extschema@.mts_pivot_add(
    state pg_catalog.internal, t pg_catalog."any", sensor pg_catalog."any", value pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_pivot_add(
    pg_catalog.internal, pg_catalog."any", pg_catalog."any", pg_catalog."any"
) IS 'part of mts_pivot';
CREATE AGGREGATE @extschema@.mts_pivot(
    t pg_catalog."any", sensor pg_catalog."any", value pg_catalog."any"
) (
    SFUNC = @extschema@.mts_pivot_add, STYPE = pg_catalog.internal, SSPACE = 1232,
    COMBINEFUNC = @extschema@.mts_agg_combine, FINALFUNC = @extschema@.mts_agg_finish,
    SERIALFUNC = @extschema@.mts_agg_serialize, DESERIALFUNC = @extschema@.mts_agg_deserialize,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_pivot(pg_catalog."any", pg_catalog."any", pg_catalog."any")
    IS 'a series from rows that each hold one value of one sensor';

CREATE FUNCTION @extschema@.mts_pivot_add(
    state pg_catalog.internal, t pg_catalog."any", sensor pg_catalog."any", value pg_catalog."any",
    step pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_pivot_add(
    pg_catalog.internal, pg_catalog."any", pg_catalog."any", pg_catalog."any", pg_catalog."any"
) IS 'part of mts_pivot';
CREATE AGGREGATE @extschema@.mts_pivot(
    t pg_catalog."any", sensor pg_catalog."any", value pg_catalog."any", step pg_catalog."any"
) (
    SFUNC = @extschema@.mts_pivot_add, STYPE = pg_catalog.internal, SSPACE = 1232,
    COMBINEFUNC = @extschema@.mts_agg_combine, FINALFUNC = @extschema@.mts_agg_finish,
    SERIALFUNC = @extschema@.mts_agg_serialize, DESERIALFUNC = @extschema@.mts_agg_deserialize,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_pivot(
    pg_catalog."any", pg_catalog."any", pg_catalog."any", pg_catalog."any"
) IS 'a series from rows of one sensor each, with the mean of each step';

-- Rows of windows, of values and of the series in a file.

CREATE FUNCTION @extschema@.mts_windows(
    series @extschema@.mts, length pg_catalog."any",
    stride pg_catalog."any" DEFAULT NULL::pg_catalog.text, align pg_catalog.text DEFAULT 'start',
    max_gap pg_catalog."any" DEFAULT NULL::pg_catalog.text
)
RETURNS TABLE (
    first bigint, last bigint, start_time pg_catalog.timestamptz, end_time pg_catalog.timestamptz,
    start_at pg_catalog.float8, end_at pg_catalog.float8, series @extschema@.mts
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100 ROWS 1000;
COMMENT ON FUNCTION @extschema@.mts_windows(
    @extschema@.mts, pg_catalog."any", pg_catalog."any", pg_catalog.text, pg_catalog."any"
) IS 'the windows of a series, none of which bridges a gap';

CREATE FUNCTION @extschema@.mts_windows(
    series @extschema@.mts, length pg_catalog.text,
    stride pg_catalog.text DEFAULT NULL::pg_catalog.text, align pg_catalog.text DEFAULT 'start',
    max_gap pg_catalog.text DEFAULT NULL::pg_catalog.text
)
RETURNS TABLE (
    first bigint, last bigint, start_time pg_catalog.timestamptz, end_time pg_catalog.timestamptz,
    start_at pg_catalog.float8, end_at pg_catalog.float8, series @extschema@.mts
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100 ROWS 1000;
COMMENT ON FUNCTION @extschema@.mts_windows(
    @extschema@.mts, pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.text
) IS 'the windows of a series, none of which bridges a gap';

CREATE FUNCTION @extschema@.mts_unnest(series @extschema@.mts)
RETURNS TABLE (
    step bigint, "time" pg_catalog.timestamptz, at pg_catalog.float8, channel pg_catalog.text,
    value pg_catalog.float8
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10 ROWS 1000;
COMMENT ON FUNCTION @extschema@.mts_unnest(@extschema@.mts) IS 'a row for each value of a series';

CREATE FUNCTION @extschema@.mts_parse_ts(contents pg_catalog.text)
RETURNS TABLE (id bigint, series @extschema@.mts, label pg_catalog.text)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 1000;
COMMENT ON FUNCTION @extschema@.mts_parse_ts(pg_catalog.text)
    IS 'the series in a file of the .ts format of the UCR and UEA archives';

-- Distances between shapes, searches for one, and joins that find repeats and anomalies.

CREATE FUNCTION @extschema@.mts_distance(
    a @extschema@.mts, b @extschema@.mts, znorm boolean DEFAULT true
)
RETURNS pg_catalog.float8
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 500;
COMMENT ON FUNCTION @extschema@.mts_distance(
    @extschema@.mts, @extschema@.mts, boolean
) IS 'the least distance as the shorter series slides along the longer';

CREATE FUNCTION @extschema@.mts_znorm_distance(
    a @extschema@.mts, b @extschema@.mts
)
RETURNS pg_catalog.float8
AS 'MODULE_PATHNAME', 'mts_distance' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 500;
COMMENT ON FUNCTION @extschema@.mts_znorm_distance(
    @extschema@.mts, @extschema@.mts
) IS 'implements the operator <->';

CREATE OPERATOR @extschema@.<-> (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts,
    FUNCTION = @extschema@.mts_znorm_distance, COMMUTATOR = OPERATOR(@extschema@.<->)
);
COMMENT ON OPERATOR @extschema@.<-> (@extschema@.mts, @extschema@.mts)
    IS 'the z-normalised distance of the best match';

CREATE FUNCTION @extschema@.mts_distance_profile(
    query @extschema@.mts, series @extschema@.mts, znorm boolean DEFAULT true
)
RETURNS pg_catalog.float8[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_distance_profile(
    @extschema@.mts, @extschema@.mts, boolean
) IS 'the distance from a query at every position of a series';

CREATE FUNCTION @extschema@.mts_matches(
    query @extschema@.mts, series @extschema@.mts,
    k bigint DEFAULT 3, znorm boolean DEFAULT true
)
RETURNS TABLE (
    rank integer, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    distance pg_catalog.float8
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 1000 ROWS 3;
COMMENT ON FUNCTION @extschema@.mts_matches(
    @extschema@.mts, @extschema@.mts, bigint, boolean
) IS 'the best matches of a query in a series, which do not overlap';

-- A length is a number or an interval. The forms that take text are for bare literals.

CREATE FUNCTION @extschema@.mts_matrix_profile(
    a @extschema@.mts, length pg_catalog."any",
    b @extschema@.mts DEFAULT NULL, znorm boolean DEFAULT true
)
RETURNS TABLE (
    step bigint, "time" pg_catalog.timestamptz, at pg_catalog.float8, distance pg_catalog.float8,
    neighbor bigint
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 10000 ROWS 1000;
COMMENT ON FUNCTION @extschema@.mts_matrix_profile(
    @extschema@.mts, pg_catalog."any", @extschema@.mts, boolean
) IS 'the nearest neighbour of each window of a, in b or else elsewhere in a';

CREATE FUNCTION @extschema@.mts_matrix_profile(
    a @extschema@.mts, length pg_catalog.text,
    b @extschema@.mts DEFAULT NULL, znorm boolean DEFAULT true
)
RETURNS TABLE (
    step bigint, "time" pg_catalog.timestamptz, at pg_catalog.float8, distance pg_catalog.float8,
    neighbor bigint
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 10000 ROWS 1000;
COMMENT ON FUNCTION @extschema@.mts_matrix_profile(
    @extschema@.mts, pg_catalog.text, @extschema@.mts, boolean
) IS 'the nearest neighbour of each window of a, in b or else elsewhere in a';

CREATE FUNCTION @extschema@.mts_motifs(
    series @extschema@.mts, length pg_catalog."any",
    k bigint DEFAULT 3, znorm boolean DEFAULT true
)
RETURNS TABLE (
    rank integer, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    distance pg_catalog.float8, neighbor bigint, neighbor_time pg_catalog.timestamptz
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10000 ROWS 3;
COMMENT ON FUNCTION @extschema@.mts_motifs(
    @extschema@.mts, pg_catalog."any", bigint, boolean
) IS 'the windows that are repeated most closely';

CREATE FUNCTION @extschema@.mts_motifs(
    series @extschema@.mts, length pg_catalog.text,
    k bigint DEFAULT 3, znorm boolean DEFAULT true
)
RETURNS TABLE (
    rank integer, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    distance pg_catalog.float8, neighbor bigint, neighbor_time pg_catalog.timestamptz
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10000 ROWS 3;
COMMENT ON FUNCTION @extschema@.mts_motifs(
    @extschema@.mts, pg_catalog.text, bigint, boolean
) IS 'the windows that are repeated most closely';

CREATE FUNCTION @extschema@.mts_discords(
    series @extschema@.mts, length pg_catalog."any",
    k bigint DEFAULT 3, znorm boolean DEFAULT false
)
RETURNS TABLE (
    rank integer, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    distance pg_catalog.float8, neighbor bigint, neighbor_time pg_catalog.timestamptz
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10000 ROWS 3;
COMMENT ON FUNCTION @extschema@.mts_discords(
    @extschema@.mts, pg_catalog."any", bigint, boolean
) IS 'the windows that are least like any other';

CREATE FUNCTION @extschema@.mts_discords(
    series @extschema@.mts, length pg_catalog.text,
    k bigint DEFAULT 3, znorm boolean DEFAULT false
)
RETURNS TABLE (
    rank integer, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    distance pg_catalog.float8, neighbor bigint, neighbor_time pg_catalog.timestamptz
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10000 ROWS 3;
COMMENT ON FUNCTION @extschema@.mts_discords(
    @extschema@.mts, pg_catalog.text, bigint, boolean
) IS 'the windows that are least like any other';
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

-- Using a model that is passed as a value.

CREATE FUNCTION @extschema@.mts_predict(model pg_catalog.bytea, series @extschema@.mts)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict(pg_catalog.bytea, @extschema@.mts)
    IS 'the label that a classifier gives a series';

CREATE FUNCTION @extschema@.mts_predict_proba(model pg_catalog.bytea, series @extschema@.mts)
RETURNS pg_catalog.jsonb
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_proba(pg_catalog.bytea, @extschema@.mts)
    IS 'the calibrated probability of each label';

CREATE FUNCTION @extschema@.mts_predict_value(model pg_catalog.bytea, series @extschema@.mts)
RETURNS pg_catalog.float8
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_value(pg_catalog.bytea, @extschema@.mts)
    IS 'the value that a regressor gives a series';

CREATE FUNCTION @extschema@.mts_transform(model pg_catalog.bytea, series @extschema@.mts)
RETURNS real[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_transform(pg_catalog.bytea, @extschema@.mts)
    IS 'the features of a series';

CREATE FUNCTION @extschema@.mts_check(model pg_catalog.bytea, series @extschema@.mts)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_check(pg_catalog.bytea, @extschema@.mts)
    IS 'NULL if the model can score the series, and otherwise the reason';

-- STABLE because a zoneless axis is returned as timestamptz.
CREATE FUNCTION @extschema@.mts_explain(
    model pg_catalog.bytea, series @extschema@.mts, label pg_catalog.text DEFAULT NULL
)
RETURNS TABLE (
    rank integer, feature integer, label pg_catalog.text, description pg_catalog.text,
    channel pg_catalog.text, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    contribution pg_catalog.float8
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 20000 ROWS 20;
COMMENT ON FUNCTION @extschema@.mts_explain(pg_catalog.bytea, @extschema@.mts, pg_catalog.text)
    IS 'the evidence in a series for the model''s answer, or for a given label';

CREATE FUNCTION @extschema@.mts_features(model pg_catalog.bytea)
RETURNS TABLE (
    feature integer, description pg_catalog.text, label pg_catalog.text, weight pg_catalog.float8,
    pattern @extschema@.mts
)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 2000;
COMMENT ON FUNCTION @extschema@.mts_features(pg_catalog.bytea)
    IS 'what a model has learned: one row for each element of mts_transform';

CREATE FUNCTION @extschema@.mts_describe(model pg_catalog.bytea)
RETURNS pg_catalog.jsonb
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_describe(pg_catalog.bytea)
    IS 'the method, task, options, labels and channels of a model';

CREATE FUNCTION @extschema@.mts_options(method pg_catalog.text DEFAULT NULL)
RETURNS TABLE (
    method pg_catalog.text, option pg_catalog.text, type pg_catalog.text,
    default_value pg_catalog.jsonb, description pg_catalog.text
)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE ROWS 50;
COMMENT ON FUNCTION @extschema@.mts_options(pg_catalog.text)
    IS 'the options of a method, or of all methods';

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

-- Training with validation.

CREATE FUNCTION @extschema@.mts_train(
    name pg_catalog.text, source pg_catalog.regclass, method pg_catalog.text DEFAULT 'auto',
    series pg_catalog.text DEFAULT 'series', label pg_catalog.text DEFAULT 'label',
    target pg_catalog.text DEFAULT NULL, group_by pg_catalog.text DEFAULT NULL,
    order_by pg_catalog.text DEFAULT NULL, deploy pg_catalog.text DEFAULT 'if_better',
    options pg_catalog.jsonb DEFAULT NULL
)
RETURNS TABLE (
    version integer, deployed boolean, metrics pg_catalog.jsonb, live_metrics pg_catalog.jsonb,
    reason pg_catalog.text
)
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 1;
COMMENT ON FUNCTION @extschema@.mts_train(
    pg_catalog.text, pg_catalog.regclass, pg_catalog.text, pg_catalog.text, pg_catalog.text,
    pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.jsonb
) IS 'fits, validates and stores a version of a named model, and deploys it if it deserves that';

CREATE FUNCTION @extschema@.mts_cross_validate(
    source pg_catalog.regclass, method pg_catalog.text DEFAULT 'auto',
    series pg_catalog.text DEFAULT 'series', label pg_catalog.text DEFAULT 'label',
    target pg_catalog.text DEFAULT NULL, group_by pg_catalog.text DEFAULT NULL,
    order_by pg_catalog.text DEFAULT NULL, folds integer DEFAULT 5,
    options pg_catalog.jsonb DEFAULT NULL
)
RETURNS TABLE (fold integer, metrics pg_catalog.jsonb, fit_seconds pg_catalog.float8)
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 5;
COMMENT ON FUNCTION @extschema@.mts_cross_validate(
    pg_catalog.regclass, pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.text,
    pg_catalog.text, pg_catalog.text, integer, pg_catalog.jsonb
) IS 'scores a method on each fold of a table or view, and stores nothing';

-- Using a model by its name.  These share their code with the functions of a model value.

CREATE FUNCTION @extschema@.mts_predict(name pg_catalog.text, series @extschema@.mts)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict(pg_catalog.text, @extschema@.mts)
    IS 'the label that a classifier gives a series (model by name)';

CREATE FUNCTION @extschema@.mts_predict_proba(name pg_catalog.text, series @extschema@.mts)
RETURNS pg_catalog.jsonb
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_proba(pg_catalog.text, @extschema@.mts)
    IS 'the calibrated probability of each label (model by name)';

CREATE FUNCTION @extschema@.mts_predict_value(name pg_catalog.text, series @extschema@.mts)
RETURNS pg_catalog.float8
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_predict_value(pg_catalog.text, @extschema@.mts)
    IS 'the value that a regressor gives a series (model by name)';

CREATE FUNCTION @extschema@.mts_transform(name pg_catalog.text, series @extschema@.mts)
RETURNS real[]
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 2000;
COMMENT ON FUNCTION @extschema@.mts_transform(pg_catalog.text, @extschema@.mts)
    IS 'the features of a series (model by name)';

CREATE FUNCTION @extschema@.mts_check(name pg_catalog.text, series @extschema@.mts)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_check(pg_catalog.text, @extschema@.mts)
    IS 'NULL if the model can score the series, and otherwise the reason (model by name)';

CREATE FUNCTION @extschema@.mts_explain(
    name pg_catalog.text, series @extschema@.mts, label pg_catalog.text DEFAULT NULL
)
RETURNS TABLE (
    rank integer, feature integer, label pg_catalog.text, description pg_catalog.text,
    channel pg_catalog.text, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    contribution pg_catalog.float8
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 20000 ROWS 20;
COMMENT ON FUNCTION @extschema@.mts_explain(pg_catalog.text, @extschema@.mts, pg_catalog.text)
    IS 'the evidence in a series for the model''s answer, or for a given label (model by name)';

CREATE FUNCTION @extschema@.mts_features(name pg_catalog.text)
RETURNS TABLE (
    feature integer, description pg_catalog.text, label pg_catalog.text, weight pg_catalog.float8,
    pattern @extschema@.mts
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 100000 ROWS 2000;
COMMENT ON FUNCTION @extschema@.mts_features(pg_catalog.text)
    IS 'what a model has learned: one row for each element of mts_transform (model by name)';

CREATE FUNCTION @extschema@.mts_describe(name pg_catalog.text)
RETURNS pg_catalog.jsonb
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_describe(pg_catalog.text)
    IS 'the method, task, options, labels and channels of a model (model by name)';

CREATE FUNCTION @extschema@.mts_refit_transition(
    state pg_catalog.internal, name pg_catalog.text, series @extschema@.mts, label pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_refit_transition(
    pg_catalog.internal, pg_catalog.text, @extschema@.mts, pg_catalog."any"
) IS 'collects a row for mts_refit by name';

CREATE AGGREGATE @extschema@.mts_refit(
    name pg_catalog.text, series @extschema@.mts, label pg_catalog."any"
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_refit_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_refit(pg_catalog.text, @extschema@.mts, pg_catalog."any")
    IS 'fits a model that starts from an earlier one (model by name)';

CREATE FUNCTION @extschema@.mts_refit_transition(
    state pg_catalog.internal, name pg_catalog.text, series @extschema@.mts, label pg_catalog."any",
    options pg_catalog.jsonb
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_refit_transition(
    pg_catalog.internal, pg_catalog.text, @extschema@.mts, pg_catalog."any", pg_catalog.jsonb
) IS 'collects a row for mts_refit by name';

CREATE AGGREGATE @extschema@.mts_refit(
    name pg_catalog.text, series @extschema@.mts, label pg_catalog."any", options pg_catalog.jsonb
) (
    STYPE = pg_catalog.internal, SFUNC = @extschema@.mts_refit_transition,
    FINALFUNC = @extschema@.mts_fit_final, COMBINEFUNC = @extschema@.mts_fit_combine,
    SERIALFUNC = @extschema@.mts_fit_serialize, DESERIALFUNC = @extschema@.mts_state_reader,
    PARALLEL = SAFE, FINALFUNC_MODIFY = READ_WRITE, SSPACE = 1000000
);
COMMENT ON AGGREGATE @extschema@.mts_refit(
    pg_catalog.text, @extschema@.mts, pg_catalog."any", pg_catalog.jsonb
)
    IS 'fits a model that starts from an earlier one, with options (model by name)';

-- Pictures of a series.

CREATE FUNCTION @extschema@.mts_sparkline(series @extschema@.mts, width integer DEFAULT 60)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_sparkline(@extschema@.mts, integer)
    IS 'a picture for the terminal: one line of at most width characters for each channel';

-- mts_svg takes a model by name or as a value, and channels in the four forms of mts_select. Bare
-- literals and NULLs resolve as text. It is STABLE because it shows times in the session's zone.

CREATE FUNCTION @extschema@.mts_svg(
    series @extschema@.mts, model pg_catalog.text DEFAULT NULL,
    channels pg_catalog.text DEFAULT NULL
)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 20000;
COMMENT ON FUNCTION @extschema@.mts_svg(@extschema@.mts, pg_catalog.text, pg_catalog.text)
    IS 'an SVG picture of a series, with the evidence of a named model marked';

CREATE FUNCTION @extschema@.mts_svg(
    series @extschema@.mts, model pg_catalog.text, channels pg_catalog.text[]
)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 20000;
COMMENT ON FUNCTION @extschema@.mts_svg(@extschema@.mts, pg_catalog.text, pg_catalog.text[])
    IS 'an SVG picture of the channels of those names, with the evidence of a named model marked';

CREATE FUNCTION @extschema@.mts_svg(
    series @extschema@.mts, model pg_catalog.text, channels bigint
)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 20000;
COMMENT ON FUNCTION @extschema@.mts_svg(@extschema@.mts, pg_catalog.text, bigint)
    IS 'an SVG picture of the channel at that position, with the evidence of a named model marked';

CREATE FUNCTION @extschema@.mts_svg(
    series @extschema@.mts, model pg_catalog.text, channels bigint[]
)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 20000;
COMMENT ON FUNCTION @extschema@.mts_svg(@extschema@.mts, pg_catalog.text, bigint[])
    IS 'an SVG picture of the channels at those positions, with the evidence of a named model marked';

CREATE FUNCTION @extschema@.mts_svg(
    series @extschema@.mts, model pg_catalog.bytea,
    channels pg_catalog.text DEFAULT NULL
)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 20000;
COMMENT ON FUNCTION @extschema@.mts_svg(@extschema@.mts, pg_catalog.bytea, pg_catalog.text)
    IS 'an SVG picture of a series, with the evidence of a model marked';

CREATE FUNCTION @extschema@.mts_svg(
    series @extschema@.mts, model pg_catalog.bytea, channels pg_catalog.text[]
)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 20000;
COMMENT ON FUNCTION @extschema@.mts_svg(@extschema@.mts, pg_catalog.bytea, pg_catalog.text[])
    IS 'an SVG picture of the channels of those names, with the evidence of a model marked';

CREATE FUNCTION @extschema@.mts_svg(
    series @extschema@.mts, model pg_catalog.bytea, channels bigint
)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 20000;
COMMENT ON FUNCTION @extschema@.mts_svg(@extschema@.mts, pg_catalog.bytea, bigint)
    IS 'an SVG picture of the channel at that position, with the evidence of a model marked';

CREATE FUNCTION @extschema@.mts_svg(
    series @extschema@.mts, model pg_catalog.bytea, channels bigint[]
)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 20000;
COMMENT ON FUNCTION @extschema@.mts_svg(@extschema@.mts, pg_catalog.bytea, bigint[])
    IS 'an SVG picture of the channels at those positions, with the evidence of a model marked';

-- Without a model. A default for it above would make mts_svg(series) ambiguous.

CREATE FUNCTION @extschema@.mts_svg(series @extschema@.mts, channels pg_catalog.text[])
RETURNS pg_catalog.text
LANGUAGE sql STABLE PARALLEL SAFE COST 20000
RETURN @extschema@.mts_svg(series, NULL::pg_catalog.text, channels);
COMMENT ON FUNCTION @extschema@.mts_svg(@extschema@.mts, pg_catalog.text[])
    IS 'an SVG picture of the channels of those names';

CREATE FUNCTION @extschema@.mts_svg(series @extschema@.mts, channels bigint)
RETURNS pg_catalog.text
LANGUAGE sql STABLE PARALLEL SAFE COST 20000
RETURN @extschema@.mts_svg(series, NULL::pg_catalog.text, channels);
COMMENT ON FUNCTION @extschema@.mts_svg(@extschema@.mts, bigint)
    IS 'an SVG picture of the channel at that position';

CREATE FUNCTION @extschema@.mts_svg(series @extschema@.mts, channels bigint[])
RETURNS pg_catalog.text
LANGUAGE sql STABLE PARALLEL SAFE COST 20000
RETURN @extschema@.mts_svg(series, NULL::pg_catalog.text, channels);
COMMENT ON FUNCTION @extschema@.mts_svg(@extschema@.mts, bigint[])
    IS 'an SVG picture of the channels at those positions';
