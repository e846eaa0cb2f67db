CREATE EXTENSION mtsmine;

CREATE FUNCTION noise(id integer, t integer) RETURNS float8
RETURN 0.2 * hashint4(id * 1000 + t) / 2 ^ 31;

CREATE TABLE strokes AS
SELECT id, knock_at, CASE WHEN knock_at IS NULL THEN 'ok' ELSE 'knock' END AS label,
       mts_agg(t, 'force', cos(t / 15.0) + noise(id, t),
                  'current', sin(t / 9.0 + id) + noise(-id, t)
                      + CASE WHEN t - knock_at BETWEEN 0 AND 11 THEN 2 * sin(t - knock_at) ELSE 0 END) AS series
FROM (SELECT id, CASE WHEN id % 2 = 0 THEN 10 + id * 37 % 120 END AS knock_at
      FROM generate_series(1, 120) id) s, generate_series(1, 150) t
GROUP BY id, knock_at;

CREATE TABLE models AS
SELECT mts_fit('sjs', series, label) AS model FROM strokes WHERE id <= 60;

SELECT label, mts_predict(model, series) AS predicted, count(*)
FROM models, strokes WHERE id > 66 GROUP BY 1, 2 ORDER BY 1, 2;

SELECT id, knock_at, e.first, e.last
FROM models, strokes, mts_explain(model, series) e
WHERE id IN (68, 70, 72) AND rank = 1 ORDER BY id;

SELECT f.description, mts_sparkline(f.pattern) AS pattern
FROM models, mts_features(model) f
WHERE f.description LIKE 'distance%(shape over%"knock"%channel current'
ORDER BY abs(f.weight) DESC LIMIT 1;

SELECT details -> 'joins_made' AS made, details -> 'joins_reused' AS reused
FROM (SELECT mts_describe(mts_refit(model, series, label)) -> 'details' AS details
      FROM models, strokes WHERE id <= 66) r;
