-- A first session, by a database's owner. It needs nothing but an installed mtsmine.
CREATE ROLE newcomer;
CREATE DATABASE first_session OWNER newcomer;
\connect first_session
SET ROLE newcomer;

CREATE TABLE readings AS
SELECT device, timestamptz '2027-01-01' + i * interval '100 ms' AS ts, sin(i * pace) AS x, cos(i * pace) AS y,
       hashint4(device * 10000 + i) / 2 ^ 31 AS z, (ARRAY['idle', 'walk', 'run'])[1 + phase] AS activity
FROM generate_series(1, 11) device, generate_series(0, 899) i,
     LATERAL (SELECT (i / 150 + device) % 3) p (phase),
     LATERAL (SELECT 0.1 + 0.35 * phase + 0.01 * (device % 6)) q (pace);

CREATE EXTENSION mtsmine;

-- One device is kept from the models.
CREATE TABLE incoming AS
WITH unseen AS (DELETE FROM readings WHERE device = 11 RETURNING *)
SELECT mts_agg(ts, 'x', x, 'y', y, 'z', z) AS series, activity
FROM unseen GROUP BY date_bin('5 s', ts, '2027-01-01'), activity;

-- sensor rows -> windows, each labelled by its last reading
CREATE VIEW examples AS
SELECT d.device, w.end_time, w.series, r.activity AS label
FROM (SELECT device, mts_agg(ts, 'x', x, 'y', y, 'z', z) AS series FROM readings GROUP BY device) d
CROSS JOIN mts_windows(d.series, '5 s') w
JOIN readings r ON r.device = d.device AND r.ts = w.end_time;

-- a model is a bytea value
CREATE TABLE models AS SELECT mts_fit('sjs', series, label) AS model FROM examples;
SELECT mts_predict(model, series) FROM models, incoming;
SELECT e.* FROM models, incoming, mts_explain(model, series) e WHERE rank <= 3;

-- or a named, versioned model that a job retrains
SELECT * FROM mts_train('activity', 'examples', group_by => 'device');
SELECT mts_predict('activity', series) FROM incoming;

DO $$
BEGIN
    ASSERT (SELECT count(*) = 18 FROM models, incoming WHERE mts_predict(model, series) = activity),
        'the value predicts';
    ASSERT (SELECT count(*) = 3 * 18 FROM models, incoming, mts_explain(model, series) WHERE rank <= 3),
        'each answer has evidence';
    ASSERT (SELECT count(*) = 18 FROM incoming WHERE mts_predict('activity', series) = activity),
        'the name predicts';
END
$$;
