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
    k bigint DEFAULT 3, znorm boolean DEFAULT true, warp pg_catalog.float8 DEFAULT 0
)
RETURNS TABLE (
    rank integer, first bigint, last bigint, start_time pg_catalog.timestamptz,
    end_time pg_catalog.timestamptz, start_at pg_catalog.float8, end_at pg_catalog.float8,
    distance pg_catalog.float8
)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 1000 ROWS 3;
COMMENT ON FUNCTION @extschema@.mts_matches(
    @extschema@.mts, @extschema@.mts, bigint, boolean, pg_catalog.float8
) IS 'the best matches of a query in a series, which do not overlap';

CREATE FUNCTION @extschema@.mts_dtw(
    a @extschema@.mts, b @extschema@.mts,
    warp pg_catalog.float8 DEFAULT 0.1, znorm boolean DEFAULT true
)
RETURNS pg_catalog.float8
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION @extschema@.mts_dtw(
    @extschema@.mts, @extschema@.mts, pg_catalog.float8, boolean
) IS 'the distance between two whole series under dynamic time warping';

CREATE FUNCTION @extschema@.mts_embed(series @extschema@.mts, dims integer DEFAULT 32)
RETURNS real[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION @extschema@.mts_embed(
    @extschema@.mts, integer
) IS 'a short vector to index, whose distances never exceed those between the shapes';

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
