CREATE EXTENSION cube;
CREATE INDEX ON shapes USING gist (cube(mts_embed(series, 8)));

CREATE FUNCTION shapes_within(query mts, radius float8) RETURNS SETOF shapes LANGUAGE sql STABLE AS $$
    SELECT * FROM shapes
    WHERE cube(mts_embed(series, 8)) <@ cube_enlarge(cube(mts_embed(query, 8)), radius + 0.001, 0)
      AND mts_dtw(series, query, warp => 0) <= radius
$$;
