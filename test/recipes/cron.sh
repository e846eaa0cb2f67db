#!/usr/bin/env bash
# Has pg_cron run the jobs of cron.sql, and runs room.sql.
set -euo pipefail
# shellcheck source=/dev/null
. ./support.sh

sql -c "ALTER SYSTEM SET cron.host = '$PGHOST'"
as_server pg_ctl restart -s -w -D "$PGHOST/data" -l "$PGHOST/log"

sql -o /dev/null -c 'CREATE EXTENSION mtsmine' -f pumps.sql -f cron.sql
sql -f room_log.sql >"$PGHOST/room.csv"
(cd "$PGHOST" && sql -o /dev/null) <room.sql

sql -o /dev/null <<'SQL'
UPDATE readings SET ts = ts + (date_trunc('minute', now()) - interval '11 min' - (SELECT min(ts) FROM readings));
INSERT INTO readings VALUES (11, now(), 0, NULL);
SELECT mts_save('pump', mts_load('pump')) FROM generate_series(2, 8);

-- The pumps' training reports progress, and then cannot end until the scoring job has.
CREATE FUNCTION await_scores() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE WARNING 'still training';
    WHILE NOT EXISTS (SELECT FROM cron.job_run_details JOIN cron.job USING (jobid)
                      WHERE jobname = 'score pumps' AND status = 'succeeded') LOOP
        PERFORM pg_sleep(0.05);
    END LOOP;
    RETURN NEW;
END
$$;
CREATE TRIGGER await_scores BEFORE INSERT ON mts_models
FOR EACH ROW WHEN (NEW.name = 'pump') EXECUTE FUNCTION await_scores();

-- Rather than wait for their times, run each job once when the server starts.
SELECT cron.alter_job(jobid, schedule => '@reboot') FROM cron.job;
SQL
as_server pg_ctl restart -s -w -D "$PGHOST/data" -l "$PGHOST/log"
await "SELECT count(*) = 2 FROM cron.job_run_details WHERE status IN ('succeeded', 'failed')"

expect 'failed jobs' '' "$(sql -c "SELECT return_message FROM cron.job_run_details WHERE status = 'failed'")"

# A job may be reported as done a moment before it commits.
await "SELECT mts_version('pump') = 9 AND EXISTS (SELECT FROM states)"
expect 'the oldest, newest and live versions' '3|9|9' \
	"$(sql -c "SELECT min(version), max(version), mts_version('pump') FROM mts_models WHERE name = 'pump'")"
expect 'the times when the room was in use' 10 "$(sql -c "SELECT count(*) FROM mts_episodes('room', 'room') WHERE label = '1'")"
expect 'devices scored, and rightly' '10|t' "$(sql -c '
	SELECT count(DISTINCT device), avg((s.state = r.state AND model_version = 8)::int) > 0.8
	FROM states s JOIN readings r USING (device, ts) WHERE problem IS NULL')"
