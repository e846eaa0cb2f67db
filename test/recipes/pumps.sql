-- The tables that docs/recipes.md starts from: ten pumps of two types, which rattle at times.
CREATE TABLE devices AS
SELECT device, CASE WHEN device <= 5 THEN 'piston' ELSE 'rotary' END AS type
FROM generate_series(1, 10) device;

CREATE TABLE readings AS
SELECT device, timestamptz '2027-01-01 00:00Z' + i * interval '1 s' AS ts,
       sin(i * CASE state WHEN 'rattling' THEN 2.0 ELSE 0.3 END + device) AS vibration, state
FROM devices, generate_series(0, 599) i,
     LATERAL (SELECT CASE (i / 60 + device) % 2 WHEN 0 THEN 'smooth' ELSE 'rattling' END) s(state);

CREATE VIEW examples AS
SELECT d.device, w.end_time, w.series, r.state AS label
FROM (SELECT device, mts_agg(ts, 'vibration', vibration) AS series FROM readings GROUP BY device) d
CROSS JOIN mts_windows(d.series, '20 s') w
JOIN readings r ON r.device = d.device AND r.ts = w.end_time;
