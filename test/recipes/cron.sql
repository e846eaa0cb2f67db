CREATE EXTENSION pg_cron;

CREATE FUNCTION train_pump() RETURNS text
RETURN (SELECT reason FROM mts_train('pump', 'readings', order_by => 'ts', group_by => 'device',
                                     length => '20 s', stride => '20 s', label => 'state'));
SELECT train_pump();

SELECT cron.schedule('retrain pump', '0 3 * * *', $$
    SELECT train_pump();
    SELECT mts_prune('pump', keep => 7);
$$);

\ir score_pumps.sql

SELECT cron.schedule('score pumps', '* * * * *', $$CALL score_pumps(now() - interval '10 s')$$);
