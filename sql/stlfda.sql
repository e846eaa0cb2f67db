CREATE EXTENSION mtsmine;
SELECT setseed(0.1);

-- 60 clips of a 6x8 pressure mat, 12 frames each, with a press on the left or on the right.
CREATE TABLE presses AS
SELECT id, side, mts_reshape(ARRAY(
    SELECT ARRAY(SELECT random() + 2 * (y IN (3, 4) AND x = spot AND t BETWEEN 5 AND 7)::int
                 FROM generate_series(1, 12) t)
    FROM generate_series(1, 6) y, generate_series(1, 8) x ORDER BY y, x)::mts, '{6,8}') AS clip
FROM generate_series(1, 30) id, (VALUES ('left', 2), ('right', 7)) s(side, spot);

CREATE TABLE mat AS SELECT mts_fit('stlfda', clip, side) AS model FROM presses WHERE id <= 10;

SELECT count(*) FILTER (WHERE mts_predict(model, clip) = side) AS correct, count(*) AS clips
FROM mat, presses WHERE id > 10;

CREATE TABLE small AS
SELECT mts_fit('stlfda', clip, side, '{"dims":[1,1,1], "sparsity":[2,2,3]}') AS model FROM presses;

SELECT feature, description FROM small, mts_features(model);
