CREATE EXTENSION mtsmine;

-- The power that 200 machine cycles drew: most are steady, some ramp up, and a few hunt.
CREATE TABLE cycles AS
SELECT id, array_agg(5 + hashint4(id * 100 + t) / 2 ^ 33
                     + CASE WHEN id % 10 = 0 THEN sin(t) WHEN id % 10 < 4 THEN t / 30.0 - 1 ELSE 0 END
                     ORDER BY t)::mts AS series
FROM generate_series(1, 200) id, generate_series(1, 60) t
GROUP BY id;

CREATE TABLE kinds AS SELECT mts_fit_clusters(series) AS model FROM cycles;

SELECT label, weight AS share, mts_length(pattern) AS steps FROM kinds, mts_features(model);

SELECT id, mts_predict(model, series) AS cluster FROM kinds, cycles WHERE id IN (3, 4, 10) ORDER BY id;
