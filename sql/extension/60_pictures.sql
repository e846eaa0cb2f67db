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

CREATE FUNCTION @extschema@.mts_svg(series @extschema@.mts, spans pg_catalog.jsonb)
RETURNS pg_catalog.text
AS 'MODULE_PATHNAME', 'mts_svg_spans' LANGUAGE C STABLE PARALLEL SAFE COST 20000;
COMMENT ON FUNCTION @extschema@.mts_svg(@extschema@.mts, pg_catalog.jsonb)
    IS 'an SVG picture of a series, with the given spans marked';
