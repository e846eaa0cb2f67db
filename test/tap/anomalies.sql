-- Detectors and the search of a series against itself find planted faults, and nothing else.
SELECT plan(36);

CREATE FUNCTION jitter(t bigint, seed int) RETURNS float8 IMMUTABLE LANGUAGE sql
RETURN (hashint8(t * 7919 + seed) / 2 ^ 31 + hashint8(t * 104729 + seed + 50) / 2 ^ 31
        + hashint8(t * 1299709 + seed + 99) / 2 ^ 31);

-- Flow follows speed, the valve never moves, and the first 4,000 steps are the healthy past.
CREATE TABLE plant AS
SELECT t, timestamptz '2027-01-01' + t * interval '1 s' AS ts,
       1 + 0.05 * jitter(t, 1) AS vibration, 50 + 10 * sin(t / 31.0) + 0.2 * jitter(t, 2) AS speed,
       5 + sin(t / 31.0) + 0.02 * jitter(t, 3) AS flow, 3::float8 AS valve
FROM generate_series(1, 6000) t;

CREATE FUNCTION readings(vibration text DEFAULT 'vibration', flow text DEFAULT 'flow',
                         valve text DEFAULT 'valve', condition text DEFAULT 't > 4000', OUT series mts)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format($q$SELECT mts_agg(ts, 'vibration', %s, 'speed', speed, 'flow', %s, 'valve', %s)
                      FROM plant WHERE %s$q$, vibration, flow, valve, condition) INTO series;
END $$;
CREATE FUNCTION during(fault text, otherwise text) RETURNS text LANGUAGE sql
RETURN format('CASE WHEN t BETWEEN 5001 AND 5150 THEN %s ELSE %s END', fault, otherwise);

CREATE TABLE fitted AS SELECT mts_fit_detector(s) AS model FROM readings(condition => 't <= 4000') s;

CREATE TABLE faults (channel, first, last, slack, words, series) AS VALUES
    ('vibration', 1001, 1150, 2, 'vibration is 9 times its usual level', readings(during('vibration + 8', 'vibration'))),
    ('vibration', 1001, 1150, 4, 'vibration is low, at 0.% against a usual %', readings(during('vibration - 0.3', 'vibration'))),
    ('vibration', 1001, 1150, 8, 'vibration is % times as noisy as usual', readings(during('1 + 5 * (vibration - 1)', 'vibration'))),
    ('vibration', 1001, 1150, 0, 'vibration is frozen at 1', readings(during('1', 'vibration'))),
    ('vibration', 1001, 1150, 0, 'vibration has no readings', readings(during('NULL', 'vibration'))),
    ('vibration', 1001, 1001, 0, 'vibration spikes from % to 2', readings('CASE t WHEN 5001 THEN 2 ELSE vibration END')),
    ('vibration', 1001, 1001, 0, 'vibration spikes from % to 1e+200', readings('CASE t WHEN 5001 THEN 1e200 ELSE vibration END')),
    ('valve', 1001, 1150, 2, 'valve is 3.01, but used to be constant at 3', readings(valve => during('3.01', 'valve')));

SELECT ok(a.channel = f.channel AND abs(a.first - f.first) <= slack AND abs(a.last - f.last) <= slack
          AND description LIKE words AND n = 1,
          format('%s: %s to %s, first of %s', description, a.first, a.last, n))
FROM fitted, faults f
LEFT JOIN LATERAL (SELECT *, count(*) OVER () AS n FROM mts_anomalies((TABLE fitted), series) LIMIT 1) a ON true;

SELECT ok(channel IN ('flow', 'speed') AND first >= 990 AND last <= 1160 AND last - first > 50,
          format('channels that look usual but disagree: %s, %s to %s', description, first, last))
FROM fitted, mts_anomalies(model, readings(flow => during('5 + 0.6 * (flow - 5)', 'flow')), 1);

SELECT cmp_ok(avg((score > 1)::int), '<=', 0.002, 'healthy steps raise few alarms')
FROM fitted, unnest(mts_anomaly_profile(model, readings())) score;

SELECT is((mts_anomaly_profile(model, readings(condition => 't > 4137')))[900:950],
          (mts_anomaly_profile(model, readings()))[1037:1087], 'a score does not depend on where the call starts')
FROM fitted;

SELECT is(mts_anomaly(model, series), (SELECT max(x) FROM unnest(mts_anomaly_profile(model, series)) x),
          'mts_anomaly is the highest score')
FROM fitted, faults WHERE words LIKE '%low%';
SELECT is(ARRAY[mts_predict(model, readings(condition => 't > 5900')), mts_predict(model, series)],
          '{normal,anomaly}', 'mts_predict')
FROM fitted, faults WHERE words LIKE '%low%';
SELECT cmp_ok((mts_predict_proba(model, series) ->> 'anomaly')::float8, '>', 0.9::float8, 'mts_predict_proba')
FROM fitted, faults WHERE words LIKE '%9 times%';
SELECT results_eq($$SELECT e.first, e.last, e.channel, description FROM fitted, faults, mts_explain(model, series) e ORDER BY 1, 4$$,
                  $$SELECT a.first, a.last, a.channel, description FROM fitted, faults, mts_anomalies(model, series, 20) a ORDER BY 1, 4$$,
                  'mts_explain lists the anomalies');
SELECT alike(mts_svg(series, model), '%Predicted: anomaly%is frozen%', 'mts_svg marks them')
FROM fitted, faults WHERE words LIKE '%frozen%';

SELECT cmp_ok(max(abs(a - b)), '<', 0.02::float8, 'units and offsets change no score')
FROM fitted, (SELECT mts_fit_detector(s) AS other FROM readings('vibration * 1e-9', 'flow + 1e6', condition => 't <= 4000') s) o,
     unnest(mts_anomaly_profile(model, readings()), mts_anomaly_profile(other, readings('vibration * 1e-9', 'flow + 1e6'))) u (a, b);

-- Lost rows and a gap, in training and after it.
CREATE TABLE patchy AS
SELECT mts_fit_detector(s) AS model FROM readings(condition => 't <= 4000 AND t NOT BETWEEN 900 AND 1200 AND jitter(t, 4) < 1.7') s;
SELECT is((SELECT array_agg(start_time) FROM patchy, mts_anomalies(model, readings('CASE t WHEN 5501 THEN 2 ELSE vibration END',
           condition => 't > 4000 AND t NOT BETWEEN 4500 AND 4800 AND (jitter(t, 4) < 1.7 OR t BETWEEN 5490 AND 5510)'))),
          ARRAY[timestamptz '2027-01-01' + interval '5501 s'], 'gaps and lost rows are no anomalies, and move no place');
SELECT is(cardinality(mts_anomaly_profile(model, s)), mts_length(s)::int, 'the profile has the caller''s steps')
FROM patchy, readings(condition => 't > 4000 AND t NOT BETWEEN 4500 AND 4800 AND jitter(t, 4) < 1.7') s;

SELECT is(count(*), 2::bigint, 'faults in training do not hide the same ones later')
FROM (SELECT mts_fit_detector(s) AS model
      FROM readings('CASE WHEN t = 1 THEN 1e30 WHEN t BETWEEN 2001 AND 2040 THEN vibration + 1 ELSE vibration END', condition => 't <= 4000') s) m,
     mts_anomalies(model, readings('CASE WHEN t = 4300 THEN 2 WHEN t BETWEEN 5501 AND 5540 THEN vibration + 1 ELSE vibration END'));

SELECT cmp_ok(max(abs(a - b))::numeric, '<', 0.02, 'overlapping windows teach what their recording does')
FROM fitted, (SELECT mts_fit_detector(w.series) AS other FROM readings(condition => 't <= 4000') s, mts_windows(s, 200, 20) w) o,
     unnest(mts_anomaly_profile(model, readings()), mts_anomaly_profile(other, readings())) u (a, b);

SELECT is((mts_describe(mts_fit_detector(mts_slice(s, 1, 2000 + more * i))) #>> '{details,steps}')::int, 2000 + more * 12,
          'rows that start alike count once')
FROM (SELECT mts_agg(t, hashint4(t)) AS s FROM generate_series(1, 2100) t) r, generate_series(1, 12) i, generate_series(0, 1) more
GROUP BY more;
SELECT is((mts_describe(mts_fit_detector(s)) #>> '{details,steps}')::int, 5000, 'rows of an exact cycle are not taken to overlap')
FROM (SELECT period, mts_agg(t, t % period) AS s FROM generate_series(0, 4999) t, unnest('{23,25,151}'::int[]) period
      GROUP BY period, t / 50) w GROUP BY period;

-- A fleet of short rows, in two modes.
CREATE TABLE fleet AS
SELECT id, mts_agg(t, CASE WHEN t > 1 OR id % 7 > 0 THEN 10 * (id % 2) + jitter(t, id * 200) / 5 END) AS series
FROM generate_series(1, 60) id, generate_series(1, 100) t GROUP BY id;
SELECT is(mts_fit_detector(series ORDER BY id), mts_fit_detector(series ORDER BY id DESC), 'the order of rows does not matter') FROM fleet;
SELECT is(array_agg(mts_predict((SELECT mts_fit_detector(series) FROM fleet), s) ORDER BY level), '{normal,anomaly,normal}',
          'between two modes is neither')
FROM (SELECT level, mts_agg(t, level + jitter(t, 7) / 5) AS s FROM generate_series(0, 10, 5) level, generate_series(1, 100) t GROUP BY level) q;

-- Without a model.
SELECT results_eq(format($$SELECT first, last, description FROM mts_anomalies((
    SELECT mts_agg(h, CASE WHEN h BETWEEN 300 AND 371 THEN 15.5 ELSE %s + jitter(h, 5) / 3 END) FROM generate_series(1, 720) h))$$, signal),
    $$VALUES (300::bigint, 371::bigint, 'the value is frozen at 15.5')$$, 'a frozen sensor in ' || signal)
FROM unnest(ARRAY['15.5', '15 + 5 * sin(2 * pi() * h / 24)']) signal;
SELECT is((SELECT count(*) FROM mts_anomalies(readings(condition => 'true'))), 0::bigint, 'a healthy series has none');
SELECT is((mts_anomaly_profile(array_fill(1::float8, ARRAY[200])::mts))[100] < 1, true, 'nor has a constant one');

SELECT throws_like($$SELECT mts_fit_detector(s) FROM readings(condition => 't <= 50') s$$, '%needs 100 readings%there are 50');
SELECT throws_ok($$SELECT mts_fit('detector', series, 'a') FROM fleet$$, '0A000');
SELECT throws_like($$SELECT mts_anomaly_profile(mts_fit_features('rocket', series), min(series::text)::mts) FROM fleet$$, '%not a detector');
SELECT throws_ok($$SELECT mts_anomaly_profile(model, series) FROM fitted, fleet$$, '22000');
