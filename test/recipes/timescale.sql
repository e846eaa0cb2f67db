SELECT create_hypertable('readings', by_range('ts', interval '1 min'), migrate_data => true);

CREATE MATERIALIZED VIEW minutes WITH (timescaledb.continuous) AS
SELECT device, time_bucket('1 min', ts) AS minute, mts_agg(ts, 'vibration', vibration) AS series
FROM readings GROUP BY 1, 2;

CREATE MATERIALIZED VIEW hours WITH (timescaledb.continuous) AS
SELECT device, time_bucket('1 hour', minute) AS hour, mts_concat(series) AS series
FROM minutes GROUP BY 1, 2;

CREATE PROCEDURE retrain(job integer, config jsonb) LANGUAGE sql AS $$
    SELECT mts_train('pump', 'readings', order_by => 'ts', group_by => 'device',
                     length => '20 s', stride => '20 s', label => 'state');
    SELECT mts_prune('pump', 5);
$$;

SELECT add_job('retrain', '1 day');
