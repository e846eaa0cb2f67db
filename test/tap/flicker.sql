-- A weak shift in a sensor that reports whole numbers looks like a train of spikes, but is reported as a shift.
BEGIN;
SELECT plan(3);

CREATE TABLE flows AS
SELECT run, t, 32 + CASE WHEN t BETWEEN 2201 AND 2600 THEN -(chance < 0.45)::int ELSE (chance < 0.3)::int END
               + 0.02 * sin(t::float8 * t) AS flow
FROM generate_series(1, 8) run, generate_series(1, 3000) t, LATERAL (SELECT hashint8(t * 7919 + run) / 2 ^ 32 + 0.5) c (chance);
CREATE TABLE runs AS
SELECT run, series, (SELECT mts_fit_detector(past) FROM mts_slice(series, 1, 2000) past) AS model
FROM (SELECT run, mts_agg(t, 'flow', flow) AS series FROM flows GROUP BY run) r;

CREATE TABLE found AS SELECT run, a.* FROM runs, mts_anomalies(model, series, 100) a;

SELECT is_empty($$SELECT * FROM found WHERE first < 2201 - 32 OR last > 2600 + 32$$,
                'each anomaly is the shift or a part of it, to two of the finest windows');
SELECT cmp_ok(sum(last - first + 1) / (8 * 400.0), '>', 0.95, 'those that say so cover it')
FROM found WHERE description LIKE 'flow is low%';

SELECT matches(description, 'dips from 3\S* to 0$', 'a reading of 0 shows no rounding')
FROM (SELECT mts_agg(t, CASE t WHEN 700 THEN 0 ELSE flow / 10.3 END) AS series FROM flows WHERE run = 1 AND t <= 800) r,
     mts_anomalies(series, 1);

SELECT * FROM finish();
ROLLBACK;
