CREATE EXTENSION pg_cron;

SELECT version, reason FROM mts_train('pump', 'examples', group_by => 'device');

SELECT cron.schedule('retrain pump', '0 3 * * *', $$
    SELECT mts_train('pump', 'examples', group_by => 'device');
    SELECT mts_prune('pump', keep => 7);
$$);

CREATE TABLE states (
    device integer, ts timestamptz, state text, model_version integer, PRIMARY KEY (device, ts)
);

SELECT cron.schedule('score pumps', '* * * * *', $$
    INSERT INTO states
    SELECT device, ts, mts_predict('pump', series), mts_version('pump')
    FROM (SELECT device, max(ts) AS ts,
                 mts_tail(mts_agg(ts, 'vibration', vibration), '20 s') AS series
          FROM readings WHERE ts > now() - interval '5 min' GROUP BY device) newest
    WHERE mts_check('pump', series) IS NULL
    ON CONFLICT DO NOTHING
$$);
