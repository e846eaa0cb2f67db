-- Failures that lie within the wide limits of varied training rows.
SELECT plan(5);
SELECT setseed(0.2) \gset

-- Two channels of 200 steps: a tone of some speed and size, with noise.
CREATE FUNCTION tone(speed float8, size float8, noise float8) RETURNS mts LANGUAGE sql VOLATILE
RETURN (SELECT mts_agg(t, size * sin(speed * t) + noise * (random() - 0.5), size * cos(speed * t) + noise * (random() - 0.5))
        FROM generate_series(1, 200) t);

-- Some tones are as rough as white noise, and some are all but flat.
CREATE TABLE tones AS
SELECT id, tone(0.2 + 2 * random(), size, size) AS series
FROM (SELECT id, 10 ^ -(id % 7 + random()) AS size FROM generate_series(1, 240) id) s;
CREATE TABLE fitted AS SELECT mts_fit_features('stem', series) AS model FROM tones WHERE id <= 140;

SELECT cmp_ok(avg((mts_anomaly(model, series) > 1)::int), '<=', 0.02, 'ordinary rows raise no alarm') FROM fitted, tones WHERE id > 140;
SELECT cmp_ok(avg((mts_anomaly(model, tone(0, 0, 0.5)) > 1)::int), '>=', 0.95, 'white noise does') FROM fitted, generate_series(1, 100);
SELECT cmp_ok(mts_anomaly(model, tone(0, 0, 0)), '>', 1::float8, 'and so does a dead sensor') FROM fitted;

-- Neither is a failure once training has it.
INSERT INTO tones SELECT 0, tone(0, 0, noise) FROM unnest('{0,0.5}'::float8[]) noise, generate_series(1, 5);
UPDATE fitted SET model = (SELECT mts_fit_features('stem', series) FROM tones);
SELECT cmp_ok(avg((mts_anomaly(model, tone(0, 0, 0.5)) > 1)::int), '<=', 0.02, 'noise may be familiar') FROM fitted, generate_series(1, 100);
SELECT cmp_ok(mts_anomaly(model, tone(0, 0, 0)), '<', 1::float8, 'and so may a flat channel') FROM fitted;
