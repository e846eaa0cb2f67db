CREATE EXTENSION mtsmine;
SET timezone = 'UTC';
SET intervalstyle = postgres;

-- Recordings of a quarter of a second at 4 kHz. A damaged race rings at 1,200 Hz each time that a ball strikes it.
CREATE TABLE recordings AS
SELECT id, fault, (SELECT mts_agg(to_timestamp(i / 4000.0), 'drive_end',
                                  sin(2 * pi() * 30 * i / 4000 + id) + hashint4(id * 10000 + i) / 2 ^ 32
                                  + size * exp(-((i + 7 * id) % period) / 5.0) * sin(2 * pi() * 1200 * i / 4000))
                   FROM generate_series(0, 999) i) AS series
FROM generate_series(1, 45) id,
     LATERAL (VALUES (0, 'none', 0, 1), (1, 'outer race', 2, 40), (2, 'inner race', 2, 25)) f (kind, fault, size, period)
WHERE kind = id % 3;

SELECT fault, round(peak_frequency / 10) * 10 AS blows_a_second
FROM recordings, mts_stats(mts_envelope(mts_filter(series, low => 800, high => 1600)))
WHERE id IN (1, 2) ORDER BY id;

CREATE VIEW examined AS SELECT series, fault AS label FROM recordings WHERE id <= 42;

SELECT deployed FROM mts_train('bearing', 'examined');

SELECT id, mts_predict('bearing', series) AS fault FROM recordings WHERE id > 42 ORDER BY id;
