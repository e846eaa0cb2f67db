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

-- One device is kept from the model.
CREATE TABLE incoming AS
WITH unseen AS (DELETE FROM readings WHERE device = 11 RETURNING *) TABLE unseen;

SELECT * FROM mts_train('activity', 'readings', order_by => 'ts', group_by => 'device', length => '5 s',
                        label => 'activity');

DO $$
BEGIN
    ASSERT (SELECT count(*) = 18 FROM mts_apply('activity', 'incoming') a
            JOIN incoming ON ts = end_time AND activity = a.label), 'every window has its label';
    ASSERT (SELECT count(*) = 6 AND count(description) = 6 FROM mts_episodes('activity', 'incoming')),
        'each episode is found and described';
END
$$;
