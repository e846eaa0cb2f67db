-- A short history of slow channels gives no false alarms, and their relations are still watched.
SELECT plan(6);

CREATE FUNCTION jitter(t bigint, seed int) RETURNS float8 IMMUTABLE LANGUAGE sql
RETURN (hashint8(t * 7919 + seed) / 2 ^ 31 + hashint8(t * 104729 + seed + 50) / 2 ^ 31
        + hashint8(t * 1299709 + seed + 99) / 2 ^ 31);

-- Moving sums of 600 steps are stationary, but the 1,200 healthy steps hold few independent ones.
-- They are sums of integers, which PostgreSQL slides instead of adding them up for each row.
CREATE TABLE slow AS
SELECT * FROM (SELECT trial, t, sum(round(1e6 * jitter(t, 1000 * trial + 1))::int) OVER w / sqrt(600e12::float8) AS a,
                      sum(round(1e6 * jitter(t, 1000 * trial + 2))::int) OVER w / sqrt(600e12::float8) AS b,
                      sum(round(1e6 * jitter(t, 1000 * trial + 3))::int) OVER w / sqrt(600e12::float8) AS c
               FROM generate_series(1, 8) trial, generate_series(-600, 3600) t
               WINDOW w AS (PARTITION BY trial ORDER BY t ROWS 599 PRECEDING)) sums
WHERE t > 0;

CREATE FUNCTION alarm_share(channels text, OUT share float8) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT avg((score > 1)::int)
                    FROM (SELECT mts_agg(t, %s) AS series FROM slow GROUP BY trial) trials,
                         LATERAL (SELECT mts_fit_detector(healthy) AS model
                                  FROM mts_slice(series, 1, 1200) healthy) fitted,
                         unnest((mts_anomaly_profile(model, series))[1301:]) score', channels)
    INTO share;
END $$;

SELECT cmp_ok(alarm_share(channels), '<=', 0.002::float8, 'few false alarms in ' || what)
FROM (VALUES ('a', 'one slow channel'), ('a, b, c', 'unrelated slow channels'),
             ('a + 2 * sin(t / 7.0), b + 2 * sin(t / 7.0), c + 2 * sin(t / 7.0)', 'slow channels under a cycle'),
             ('jitter(t, trial) + jitter(t, 7000 + trial) / 9, jitter(t, trial)', 'two channels that agree closely')
     ) cases (channels, what);

SELECT cmp_ok(alarm_share(format('%1$s + jitter(t, 1) / 50, %1$s + jitter(t, 2) / 50 + (t > 1200)::int / 2.0', cause)),
              '>', 0.9::float8, 'channels that share ' || what || ' are seen to part')
FROM (VALUES ('a', 'a slow cause'), ('sin(t / 60.0)', 'three cycles')) cases (cause, what);

SELECT * FROM finish();
