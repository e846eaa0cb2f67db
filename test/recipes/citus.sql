SELECT create_distributed_table('readings', 'device');
SELECT create_reference_table('mts_models');

SELECT deployed FROM mts_train('pump', 'readings', order_by => 'ts', group_by => 'device',
                               length => '20 s', stride => '20 s', label => 'state');

SELECT * FROM mts_apply('pump', 'readings', since => now() - interval '1 hour');
SELECT * FROM mts_episodes('pump', 'readings');

CREATE VIEW windows AS
SELECT device, (mts_windows(series, '20 s')).*
FROM (SELECT device, mts_agg(ts, 'vibration', vibration) AS series FROM readings GROUP BY device) d;

CREATE VIEW predicted AS SELECT device, end_time, mts_predict('pump', series) AS state FROM windows;

CREATE VIEW fits AS
SELECT w.device, mts_fit('auto', w.series, r.state) AS model
FROM windows w JOIN readings r ON r.device = w.device AND r.ts = w.end_time GROUP BY w.device;
