-- Signal processing and arithmetic.

CREATE FUNCTION @extschema@.mts_stats(series @extschema@.mts, rate pg_catalog.float8 DEFAULT NULL)
RETURNS TABLE (
    channel pg_catalog.text, readings bigint, mean pg_catalog.float8,
    std pg_catalog.float8, rms pg_catalog.float8, min pg_catalog.float8,
    max pg_catalog.float8, median pg_catalog.float8, skewness pg_catalog.float8,
    kurtosis pg_catalog.float8, crest pg_catalog.float8, slope pg_catalog.float8,
    autocorrelation pg_catalog.float8, period pg_catalog.float8, peak_frequency pg_catalog.float8,
    spectral_entropy pg_catalog.float8
)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 1000 ROWS 10;
COMMENT ON FUNCTION @extschema@.mts_stats(@extschema@.mts, pg_catalog.float8)
    IS 'a row for each channel, with its distribution, its trend and its strongest cycle';

CREATE FUNCTION @extschema@.mts_spectrum(
    series @extschema@.mts, segment pg_catalog."any" DEFAULT NULL::pg_catalog.text,
    rate pg_catalog.float8 DEFAULT NULL
)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_spectrum(@extschema@.mts, pg_catalog."any", pg_catalog.float8)
    IS 'the power density by the method of Welch, as a series whose axis is frequency';

CREATE FUNCTION @extschema@.mts_spectrum(
    series @extschema@.mts, segment pg_catalog.text, rate pg_catalog.float8 DEFAULT NULL
)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_spectrum(@extschema@.mts, pg_catalog.text, pg_catalog.float8)
    IS 'the power density by the method of Welch, as a series whose axis is frequency';

CREATE FUNCTION @extschema@.mts_filter(
    series @extschema@.mts, low pg_catalog.float8 DEFAULT NULL, high pg_catalog.float8 DEFAULT NULL,
    rate pg_catalog.float8 DEFAULT NULL
)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_filter(
    @extschema@.mts, pg_catalog.float8, pg_catalog.float8, pg_catalog.float8
) IS 'keeps the frequencies above low and below high, with no delay';

CREATE FUNCTION @extschema@.mts_envelope(series @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_envelope(@extschema@.mts)
    IS 'the size of the analytic signal';

CREATE FUNCTION @extschema@.mts_smooth(
    series @extschema@.mts, length pg_catalog."any", how pg_catalog.text DEFAULT 'mean'
)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_smooth(@extschema@.mts, pg_catalog."any", pg_catalog.text)
    IS 'a centred moving mean or median';

CREATE FUNCTION @extschema@.mts_smooth(
    series @extschema@.mts, length pg_catalog.text, how pg_catalog.text DEFAULT 'mean'
)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_smooth(@extschema@.mts, pg_catalog.text, pg_catalog.text)
    IS 'a centred moving mean or median';

CREATE FUNCTION @extschema@.mts_diff(series @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_diff(@extschema@.mts)
    IS 'the change from each reading to the next';

CREATE FUNCTION @extschema@.mts_scale(series @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_scale(@extschema@.mts)
    IS 'each channel with mean 0 and deviation 1';

CREATE FUNCTION @extschema@.mts_scale(series @extschema@.mts, reference @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_scale(@extschema@.mts, @extschema@.mts)
    IS 'each channel scaled by the mean and deviation of a reference';

CREATE FUNCTION @extschema@.mts_magnitude(series @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_magnitude(@extschema@.mts)
    IS 'the length of the vector of channels at each step';

CREATE FUNCTION @extschema@.mts_stack(a @extschema@.mts, b @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_stack(@extschema@.mts, @extschema@.mts)
    IS 'the channels of both series';

CREATE FUNCTION @extschema@.mts_add(a @extschema@.mts, b @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_add(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator +';
CREATE OPERATOR @extschema@.+ (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts,
    FUNCTION = @extschema@.mts_add
);
COMMENT ON OPERATOR @extschema@.+ (@extschema@.mts, @extschema@.mts) IS 'add, value by value';

CREATE FUNCTION @extschema@.mts_add_number(a @extschema@.mts, b pg_catalog.float8)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_add_number(@extschema@.mts, pg_catalog.float8)
    IS 'implements the operator +';
CREATE OPERATOR @extschema@.+ (
    LEFTARG = @extschema@.mts, RIGHTARG = pg_catalog.float8,
    FUNCTION = @extschema@.mts_add_number
);
COMMENT ON OPERATOR @extschema@.+ (@extschema@.mts, pg_catalog.float8) IS 'add, value by value';

CREATE FUNCTION @extschema@.mts_number_add(a pg_catalog.float8, b @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_number_add(pg_catalog.float8, @extschema@.mts)
    IS 'implements the operator +';
CREATE OPERATOR @extschema@.+ (
    LEFTARG = pg_catalog.float8, RIGHTARG = @extschema@.mts,
    FUNCTION = @extschema@.mts_number_add
);
COMMENT ON OPERATOR @extschema@.+ (pg_catalog.float8, @extschema@.mts) IS 'add, value by value';

CREATE FUNCTION @extschema@.mts_subtract(a @extschema@.mts, b @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_subtract(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator -';
CREATE OPERATOR @extschema@.- (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts,
    FUNCTION = @extschema@.mts_subtract
);
COMMENT ON OPERATOR @extschema@.- (@extschema@.mts, @extschema@.mts) IS 'subtract, value by value';

CREATE FUNCTION @extschema@.mts_subtract_number(a @extschema@.mts, b pg_catalog.float8)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_subtract_number(@extschema@.mts, pg_catalog.float8)
    IS 'implements the operator -';
CREATE OPERATOR @extschema@.- (
    LEFTARG = @extschema@.mts, RIGHTARG = pg_catalog.float8,
    FUNCTION = @extschema@.mts_subtract_number
);
COMMENT ON OPERATOR @extschema@.- (@extschema@.mts, pg_catalog.float8) IS 'subtract, value by value';

CREATE FUNCTION @extschema@.mts_number_subtract(a pg_catalog.float8, b @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_number_subtract(pg_catalog.float8, @extschema@.mts)
    IS 'implements the operator -';
CREATE OPERATOR @extschema@.- (
    LEFTARG = pg_catalog.float8, RIGHTARG = @extschema@.mts,
    FUNCTION = @extschema@.mts_number_subtract
);
COMMENT ON OPERATOR @extschema@.- (pg_catalog.float8, @extschema@.mts) IS 'subtract, value by value';

CREATE FUNCTION @extschema@.mts_multiply(a @extschema@.mts, b @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_multiply(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator *';
CREATE OPERATOR @extschema@.* (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts,
    FUNCTION = @extschema@.mts_multiply
);
COMMENT ON OPERATOR @extschema@.* (@extschema@.mts, @extschema@.mts) IS 'multiply, value by value';

CREATE FUNCTION @extschema@.mts_multiply_number(a @extschema@.mts, b pg_catalog.float8)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_multiply_number(@extschema@.mts, pg_catalog.float8)
    IS 'implements the operator *';
CREATE OPERATOR @extschema@.* (
    LEFTARG = @extschema@.mts, RIGHTARG = pg_catalog.float8,
    FUNCTION = @extschema@.mts_multiply_number
);
COMMENT ON OPERATOR @extschema@.* (@extschema@.mts, pg_catalog.float8) IS 'multiply, value by value';

CREATE FUNCTION @extschema@.mts_number_multiply(a pg_catalog.float8, b @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_number_multiply(pg_catalog.float8, @extschema@.mts)
    IS 'implements the operator *';
CREATE OPERATOR @extschema@.* (
    LEFTARG = pg_catalog.float8, RIGHTARG = @extschema@.mts,
    FUNCTION = @extschema@.mts_number_multiply
);
COMMENT ON OPERATOR @extschema@.* (pg_catalog.float8, @extschema@.mts) IS 'multiply, value by value';

CREATE FUNCTION @extschema@.mts_divide(a @extschema@.mts, b @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_divide(@extschema@.mts, @extschema@.mts)
    IS 'implements the operator /';
CREATE OPERATOR @extschema@./ (
    LEFTARG = @extschema@.mts, RIGHTARG = @extschema@.mts,
    FUNCTION = @extschema@.mts_divide
);
COMMENT ON OPERATOR @extschema@./ (@extschema@.mts, @extschema@.mts) IS 'divide, value by value';

CREATE FUNCTION @extschema@.mts_divide_number(a @extschema@.mts, b pg_catalog.float8)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_divide_number(@extschema@.mts, pg_catalog.float8)
    IS 'implements the operator /';
CREATE OPERATOR @extschema@./ (
    LEFTARG = @extschema@.mts, RIGHTARG = pg_catalog.float8,
    FUNCTION = @extschema@.mts_divide_number
);
COMMENT ON OPERATOR @extschema@./ (@extschema@.mts, pg_catalog.float8) IS 'divide, value by value';

CREATE FUNCTION @extschema@.mts_number_divide(a pg_catalog.float8, b @extschema@.mts)
RETURNS @extschema@.mts
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION @extschema@.mts_number_divide(pg_catalog.float8, @extschema@.mts)
    IS 'implements the operator /';
CREATE OPERATOR @extschema@./ (
    LEFTARG = pg_catalog.float8, RIGHTARG = @extschema@.mts,
    FUNCTION = @extschema@.mts_number_divide
);
COMMENT ON OPERATOR @extschema@./ (pg_catalog.float8, @extschema@.mts) IS 'divide, value by value';
