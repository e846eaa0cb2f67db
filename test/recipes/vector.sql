CREATE EXTENSION vector;

CREATE TABLE encoder AS
SELECT mts_fit('stlfda', series, label, '{"dims": [1, 4]}') AS model FROM examples;

CREATE TABLE embedded AS
SELECT device, end_time, label, mts_transform(model, series)::vector(4) AS embedding
FROM examples, encoder;
CREATE INDEX ON embedded USING hnsw (embedding vector_l2_ops);

CREATE FUNCTION most_like(query mts) RETURNS SETOF embedded LANGUAGE sql STABLE AS $$
    SELECT * FROM embedded
    ORDER BY embedding <-> (SELECT mts_transform(model, query)::vector FROM encoder) LIMIT 5
$$;
