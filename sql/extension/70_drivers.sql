-- Forms for drivers, which send a string without a type and a list as an array.
--
-- A parameter without a type cannot be passed as "any", so these forms say that it is text.

CREATE FUNCTION @extschema@.mts_agg_add(
    state pg_catalog.internal, t pg_catalog."any", name pg_catalog.text,
    VARIADIC readings pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_agg_add(
    pg_catalog.internal, pg_catalog."any", pg_catalog.text, VARIADIC pg_catalog."any"
) IS 'part of mts_agg';

CREATE AGGREGATE @extschema@.mts_agg(
    t pg_catalog."any", name pg_catalog.text, VARIADIC readings pg_catalog."any"
) (
    SFUNC = @extschema@.mts_agg_add, STYPE = pg_catalog.internal, SSPACE = 1232,
    COMBINEFUNC = @extschema@.mts_agg_combine, FINALFUNC = @extschema@.mts_agg_finish,
    SERIALFUNC = @extschema@.mts_agg_serialize, DESERIALFUNC = @extschema@.mts_agg_deserialize,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_agg(
    pg_catalog."any", pg_catalog.text, VARIADIC pg_catalog."any"
) IS 'a series from rows of names and values';

CREATE FUNCTION @extschema@.mts_agg_binned_add(
    state pg_catalog.internal, step pg_catalog.text, t pg_catalog."any",
    VARIADIC readings pg_catalog."any"
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_agg_binned_add(
    pg_catalog.internal, pg_catalog.text, pg_catalog."any", VARIADIC pg_catalog."any"
) IS 'part of mts_agg_binned';
CREATE AGGREGATE @extschema@.mts_agg_binned(
    step pg_catalog.text, t pg_catalog."any", VARIADIC readings pg_catalog."any"
) (
    SFUNC = @extschema@.mts_agg_binned_add, STYPE = pg_catalog.internal, SSPACE = 1232,
    COMBINEFUNC = @extschema@.mts_agg_combine, FINALFUNC = @extschema@.mts_agg_finish,
    SERIALFUNC = @extschema@.mts_agg_serialize, DESERIALFUNC = @extschema@.mts_agg_deserialize,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_agg_binned(
    pg_catalog.text, pg_catalog."any", VARIADIC pg_catalog."any"
) IS 'as mts_agg, with the mean of each step';

CREATE FUNCTION @extschema@.mts_pivot_add(
    state pg_catalog.internal, t pg_catalog."any", sensor pg_catalog."any", value pg_catalog."any",
    step pg_catalog.text
)
RETURNS pg_catalog.internal
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.mts_pivot_add(
    pg_catalog.internal, pg_catalog."any", pg_catalog."any", pg_catalog."any", pg_catalog.text
) IS 'part of mts_pivot';
CREATE AGGREGATE @extschema@.mts_pivot(
    t pg_catalog."any", sensor pg_catalog."any", value pg_catalog."any", step pg_catalog.text
) (
    SFUNC = @extschema@.mts_pivot_add, STYPE = pg_catalog.internal, SSPACE = 1232,
    COMBINEFUNC = @extschema@.mts_agg_combine, FINALFUNC = @extschema@.mts_agg_finish,
    SERIALFUNC = @extschema@.mts_agg_serialize, DESERIALFUNC = @extschema@.mts_agg_deserialize,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE @extschema@.mts_pivot(
    pg_catalog."any", pg_catalog."any", pg_catalog."any", pg_catalog.text
) IS 'as mts_pivot, with the mean of each step';

-- Beside the form for an array, a bare literal would be ambiguous without the one for text.

CREATE FUNCTION @extschema@.mts_predict(name pg_catalog.text, series pg_catalog.float8[])
RETURNS pg_catalog.text LANGUAGE sql STABLE STRICT PARALLEL SAFE COST 2000
RETURN @extschema@.mts_predict(name, series::@extschema@.mts);
COMMENT ON FUNCTION @extschema@.mts_predict(pg_catalog.text, pg_catalog.float8[])
    IS 'as mts_predict, for a series given as an array';

CREATE FUNCTION @extschema@.mts_predict(name pg_catalog.text, series pg_catalog.text)
RETURNS pg_catalog.text LANGUAGE sql STABLE STRICT PARALLEL SAFE COST 2000
RETURN @extschema@.mts_predict(name, series::@extschema@.mts);
COMMENT ON FUNCTION @extschema@.mts_predict(pg_catalog.text, pg_catalog.text)
    IS 'as mts_predict, for a series given as text';

CREATE FUNCTION @extschema@.mts_predict_proba(name pg_catalog.text, series pg_catalog.float8[])
RETURNS pg_catalog.jsonb LANGUAGE sql STABLE STRICT PARALLEL SAFE COST 2000
RETURN @extschema@.mts_predict_proba(name, series::@extschema@.mts);
COMMENT ON FUNCTION @extschema@.mts_predict_proba(pg_catalog.text, pg_catalog.float8[])
    IS 'as mts_predict_proba, for a series given as an array';

CREATE FUNCTION @extschema@.mts_predict_proba(name pg_catalog.text, series pg_catalog.text)
RETURNS pg_catalog.jsonb LANGUAGE sql STABLE STRICT PARALLEL SAFE COST 2000
RETURN @extschema@.mts_predict_proba(name, series::@extschema@.mts);
COMMENT ON FUNCTION @extschema@.mts_predict_proba(pg_catalog.text, pg_catalog.text)
    IS 'as mts_predict_proba, for a series given as text';

CREATE FUNCTION @extschema@.mts_predict_value(name pg_catalog.text, series pg_catalog.float8[])
RETURNS pg_catalog.float8 LANGUAGE sql STABLE STRICT PARALLEL SAFE COST 2000
RETURN @extschema@.mts_predict_value(name, series::@extschema@.mts);
COMMENT ON FUNCTION @extschema@.mts_predict_value(pg_catalog.text, pg_catalog.float8[])
    IS 'as mts_predict_value, for a series given as an array';

CREATE FUNCTION @extschema@.mts_predict_value(name pg_catalog.text, series pg_catalog.text)
RETURNS pg_catalog.float8 LANGUAGE sql STABLE STRICT PARALLEL SAFE COST 2000
RETURN @extschema@.mts_predict_value(name, series::@extschema@.mts);
COMMENT ON FUNCTION @extschema@.mts_predict_value(pg_catalog.text, pg_catalog.text)
    IS 'as mts_predict_value, for a series given as text';
