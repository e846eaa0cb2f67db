CREATE EXTENSION mtsmine;

CREATE TABLE strokes AS
SELECT id, label, mts_agg(t, 'x', cos(angle), 'y', sin(angle)) AS series
FROM generate_series(1, 40) id, generate_series(1, 16) t,
     LATERAL (VALUES (CASE WHEN id % 2 = 0 THEN 'clockwise' ELSE 'anticlockwise' END)) l (label),
     LATERAL (VALUES (id + t * CASE label WHEN 'clockwise' THEN -0.5 ELSE 0.5 END)) a (angle)
GROUP BY id, label;

CREATE TABLE models AS
SELECT mts_fit('stem', series, label, '{"scales": 1, "percentiles": 33, "max_length": 3}') AS model
FROM strokes WHERE id > 1;

SELECT rank, e.label, description, first, last
FROM models, strokes, mts_explain(model, series, merged => false) e WHERE id = 1 AND rank <= 3;

SELECT DISTINCT ON (label) label, description
FROM models, mts_features(model) ORDER BY label, weight DESC;

SELECT cardinality(mts_transform(model, series)) > 0 AS has_features
FROM (SELECT mts_fit_features('stem', series) AS model FROM strokes) m, strokes WHERE id = 1;
