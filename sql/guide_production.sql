CREATE EXTENSION mtsmine;
SET timezone = 'UTC';
SET intervalstyle = postgres;

CREATE TABLE readings AS
SELECT device, timestamptz '2027-01-01 00:00Z' + i * interval '1 s' AS ts,
       sin(i * (0.3 + 0.6 * ((i / 200 + device) % 2))) + hashint4(device * 10000 + i) / 2 ^ 34 AS vibration,
       (ARRAY['ok', 'worn'])[1 + (i / 200 + device) % 2] AS state
FROM generate_series(1, 6) device, generate_series(0, 1199) i;

CREATE FUNCTION retrain() RETURNS TABLE (version int, deployed boolean, reason text) LANGUAGE sql AS $$
    SELECT version, deployed, reason
    FROM mts_train('pump', 'readings', 'rocket', order_by => 'ts', group_by => 'device', label => 'state',
                   length => '20 s', stride => '20 s')
$$;

SELECT version, deployed FROM retrain();

UPDATE readings SET state = (ARRAY['ok', 'worn'])[1 + abs(hashtext(device || ' ' || date_bin('20 s', ts, 'epoch'))) % 2];

SELECT version, deployed, mts_version('pump') AS live FROM retrain();

CREATE INDEX ON readings (ts);

SELECT count(*) AS windows, count(problem) AS unscored, count(*) FILTER (WHERE anomaly > 1) AS unfamiliar
FROM mts_apply('pump', 'readings', since => '2027-01-01 00:10Z', until => '2027-01-01 00:15Z');
