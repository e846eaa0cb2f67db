CREATE EXTENSION vector;
CREATE INDEX ON shapes USING hnsw ((mts_embed(series, 32)::vector(32)) vector_l2_ops);

CREATE FUNCTION nearest_shapes(query mts) RETURNS SETOF shapes LANGUAGE sql STABLE
SET hnsw.ef_search = 100 AS $$
    SELECT * FROM (SELECT * FROM shapes
                   ORDER BY mts_embed(series, 32)::vector(32) <-> mts_embed(query, 32)::vector
                   LIMIT 100) candidates
    ORDER BY mts_dtw(series, query, warp => 0) LIMIT 10
$$;
