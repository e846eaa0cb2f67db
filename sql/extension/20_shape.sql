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

CREATE FUNCTION @extschema@.mts_slice(
    series @extschema@.mts, "from" pg_catalog.timestamptz, "to" pg_catalog.timestamptz
)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME', 'mts_slice_between' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_slice(
    @extschema@.mts, pg_catalog.timestamptz, pg_catalog.timestamptz
) IS 'the steps from one time to another, both included';

CREATE FUNCTION @extschema@.mts_slice(series @extschema@.mts, within pg_catalog.numrange)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME', 'mts_slice_within' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_slice(@extschema@.mts, pg_catalog.numrange)
    IS 'the steps within a range of an axis of numbers';

CREATE FUNCTION @extschema@.mts_slice(
    series @extschema@.mts, first pg_catalog.text, last pg_catalog.text
)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME', 'mts_slice_text_ends' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_slice(@extschema@.mts, pg_catalog.text, pg_catalog.text)
    IS 'the steps between two positions or two times';

CREATE FUNCTION @extschema@.mts_slice(series @extschema@.mts, during pg_catalog.text)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME', 'mts_slice_text_range' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.mts_slice(@extschema@.mts, pg_catalog.text)
    IS 'the steps within a range of times or of numbers';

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
    max_gap pg_catalog."any" DEFAULT NULL::pg_catalog.text, kinds pg_catalog.jsonb DEFAULT NULL
)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_resample(
    @extschema@.mts, pg_catalog."any", pg_catalog."any", pg_catalog.jsonb
) IS 'the series on an evenly spaced axis';

CREATE FUNCTION @extschema@.mts_resample(
    series @extschema@.mts, step pg_catalog.text,
    max_gap pg_catalog.text DEFAULT NULL::pg_catalog.text, kinds pg_catalog.jsonb DEFAULT NULL
)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_resample(
    @extschema@.mts, pg_catalog.text, pg_catalog.text, pg_catalog.jsonb
) IS 'the series on an evenly spaced axis';

