-- Alarms stay near their fault, though the longest window is 512 steps.
SELECT plan(7);

CREATE TABLE readings AS
SELECT fault, t,
       1 + noise / 20 + CASE WHEN fault = 'shift' AND is_faulty THEN 8 ELSE 0 END AS vibration,
       CASE WHEN fault = 'frozen' AND is_faulty THEN 40
            WHEN fault = 'noise' AND is_faulty THEN 40 + sin(t / 20.0) + other
            WHEN fault = 'pace' AND t > 5000 THEN 40 + sin(250 + (t - 5000) / 22.0) + other / 10
            ELSE 40 + sin(t / 20.0) + other / 10 END AS flow
FROM unnest('{shift,frozen,noise,pace}'::text[]) fault, generate_series(1, 6800) t,
     LATERAL (SELECT hashint4(t) / 2 ^ 31, hashint4(-t) / 2 ^ 31, t BETWEEN 5401 AND 5490) n (noise, other, is_faulty);
CREATE TABLE logs AS SELECT fault, mts_agg(t, 'vibration', vibration, 'flow', flow) AS series FROM readings GROUP BY fault;
CREATE TABLE health AS SELECT mts_fit_detector(mts_slice(series, 1, 4320)) AS model FROM logs WHERE fault = 'shift';
CREATE TABLE scores AS
SELECT fault, t, score FROM health, logs, unnest(mts_anomaly_profile(model, series)) WITH ORDINALITY p (score, t) WHERE t > 4320;

SELECT ok(bool_and(score > 1), 'every step of a fault is an alarm') FROM scores WHERE fault <> 'pace' AND t BETWEEN 5401 AND 5490;
SELECT is_empty($$SELECT fault, t FROM scores WHERE fault <> 'pace' AND score > 1 AND t NOT BETWEEN 5401 - 64 AND 5490 + 64$$,
                'and no step far from it');
SELECT is_empty($$SELECT fault, t
                  FROM health, logs, generate_series(5490 + 90, 5490 + 540, 30) t,
                       mts_anomaly_profile(model, mts_slice(series, 4321, t)) profile
                  WHERE fault <> 'pace' AND profile[cardinality(profile)] > 1$$,
                'nor the newest step, all of whose long windows hold the fault');
SELECT ok(count(*) > 0 AND min(t) >= 5401 - 90 AND max(t) <= 5490 + 90, 'the same holds without a model')
FROM logs, unnest(mts_anomaly_profile(series)) WITH ORDINALITY p (score, t) WHERE fault = 'shift' AND score > 1;
SELECT ok(bool_and(score > 1), 'a fault that only long windows see keeps its alarms') FROM scores WHERE fault = 'pace' AND t > 5300;

-- The step that explains an alarm may be a window away, and has windows of its own.
SELECT is((mts_anomaly_profile(model, mts_slice(series, 4800, 6800))) [1025:], (mts_anomaly_profile(model, series)) [5824:],
          'a score depends on no reading beyond twice the longest window')
FROM health, logs WHERE fault = 'shift';
SELECT is(count(*), 3::bigint, 'each short fault is listed once')
FROM health, logs, mts_anomalies(model, series) WHERE fault <> 'pace' AND first > 4320;
