-- mts_apply and mts_episodes, on tables of readings and on long series.
SET client_min_messages = warning;
SET TimeZone = 'UTC';
SELECT plan(35);

CREATE FUNCTION at(second float8) RETURNS timestamptz RETURN timestamptz '2020-01-01Z' + second * interval '1 s';
CREATE FUNCTION shake(device integer, i integer, worn boolean) RETURNS float8
RETURN CASE WHEN worn THEN 3 * sin(i * 1.4) ELSE sin(i * 0.7) END + 0.15 * hashint4(device * 100000 + i) / 2 ^ 31;

-- Ten pumps change their state every 300 s.
CREATE TABLE history AS
SELECT device, at(i) AS ts, shake(device, i, worn) AS vibration, CASE WHEN worn THEN 'worn' ELSE 'ok' END AS state,
       worn::integer * 10.0 AS wear
FROM generate_series(1, 10) device, generate_series(0, 1199) i, LATERAL (SELECT (i / 300 + device) % 2 = 1) w (worn);

SELECT ok(deployed, 'a classifier')
FROM mts_train('pump', 'history', 'rocket', order_by => 'ts', group_by => 'device', length => '20 s', stride => '20 s',
               label => 'state', channels => 'vibration');
SELECT ok(deployed, 'a regressor')
FROM mts_train('wear', 'history', 'rocket', order_by => 'ts', group_by => 'device', length => '20 s', stride => '20 s',
               target => 'wear', channels => 'vibration');

CREATE TABLE logs AS SELECT device, mts_agg(ts, 'vibration', vibration) AS series FROM history GROUP BY device;
CREATE TABLE scores AS SELECT * FROM mts_apply('pump', 'history');

SELECT set_eq('SELECT key, first, last, start_time, end_time, label, round(probability * 1e9), anomaly, version
               FROM scores', $$
    SELECT device::text, first, last, start_time, end_time, l,
           round((mts_predict_proba('pump', w.series) -> l)::float8 * 1e9),
           mts_anomaly('pump', w.series), 1
    FROM logs, mts_windows(series, '20 s') w, mts_predict('pump', w.series) l$$, 'each window gets the answer of mts_predict');
SELECT set_eq($$SELECT key, last, value, low, high, label FROM mts_apply('wear', 'history'::regclass, stride => 7)$$, $$
    SELECT device::text, last, mts_predict_value('wear', w.series), low, high, NULL::text
    FROM logs, mts_windows(series, '20 s', '7 s', 'clock') w, mts_predict_interval('wear', w.series)$$,
    'or of mts_predict_value, at another stride');
SELECT set_eq($$SELECT device::text, first, end_time, label, probability FROM logs, mts_apply(mts_load('pump'), series)$$,
              'SELECT key, first, end_time, label, probability FROM scores', 'a series gives what its table does');
SELECT set_eq($$SELECT first, end_time, label FROM logs, mts_apply('pump', series::float8[]::mts) WHERE device = 1$$,
              $$SELECT first, NULL::timestamptz, label FROM scores WHERE key = '1'$$, 'even without names and times');
SELECT is(count(*), 60::bigint, 'the source may be a query') FROM mts_apply('pump', 'SELECT * FROM history WHERE device = 3');

-- Ranges
SELECT bag_eq($$SELECT key, start_time, end_time, probability
                FROM unnest('{-5,19,20,33.5,39.5,500,2000}'::float8[], '{19,20,33.5,39.5,500,2000,2001}'::float8[]) r (a, b),
                     mts_apply('pump', 'history', at(a), at(b))$$,
              'SELECT key, start_time, end_time, probability FROM scores', 'adjoining ranges give each window once');
SELECT is(count(*), 10::bigint, 'since may be ' || bound)
FROM (VALUES ('''2020-01-01 00:19:39'''), ('timestamp ''2020-01-01 00:19:39'''), ('at(1179)::text')) v (bound),
     LATERAL (SELECT unnest(xpath('//row', query_to_xml(format('SELECT 1 FROM mts_apply(''pump'', ''history'', %s)', bound),
                                                        false, false, '')))) r
GROUP BY bound;
SELECT is(count(*), 600::bigint, 'an infinity is no bound') FROM mts_apply('pump', 'history', '-infinity', 'infinity');
SELECT set_eq($$SELECT key, end_time FROM mts_apply('pump', 'history', until => at(110), latest => true)$$,
              'SELECT device::text, at(99) FROM logs', 'latest gives each key''s newest window');

-- One bad device costs only its own windows. All are worn from second 100.
CREATE TABLE feed AS
SELECT device, at(i) AS ts,
       CASE WHEN device = 3 AND i > 280 THEN NULL WHEN device = 6 AND i = 290 THEN 'Infinity' ELSE shake(device, i, i >= 100) END AS vibration
FROM generate_series(1, 7) device, generate_series(0, 299) i
WHERE NOT (device = 2 AND i BETWEEN 40 AND 297) AND NOT (device = 7 AND i % 5 <> 4);
INSERT INTO feed VALUES (4, '2138-01-19Z', 0), (5, at(290), 0.5), (5, NULL, 1);

SELECT results_eq($$SELECT key, label, problem IS NOT NULL, end_time >= at(280) FROM mts_apply('pump', 'feed', latest => true) ORDER BY key$$,
                  $$VALUES ('1', 'worn', false, true), ('2', NULL, true, true), ('3', NULL, true, true), ('4', 'worn', false, true),
                           ('5', 'worn', false, true), ('6', 'worn', false, true), ('7', NULL, true, true)$$,
                  'an outage, NULLs, a wrong clock, a repeat, an infinity and a slow rate');
SELECT results_eq($$SELECT key, problem IS NOT NULL FROM mts_apply('pump', 'feed', at(279), at(299)) ORDER BY key$$,
                  $$SELECT key::text, key IN (2, 3, 7) FROM generate_series(1, 7) key$$, 'and the same within a range');
SELECT is(count(*), 0::bigint, 'a window with a problem has only its place')
FROM mts_apply('pump', 'feed') WHERE problem IS NOT NULL AND (num_nonnulls(label, probability, anomaly) > 0 OR end_time IS NULL);
SELECT is(max(end_time), at(279), 'a window that is still filling is left for later')
FROM mts_apply('pump', 'SELECT * FROM feed WHERE device = 1 AND ts < at(295)');

-- Episodes
SELECT set_eq($$SELECT key, first, last, start_time, end_time, label, windows FROM mts_episodes('pump', 'history')$$, $$
    SELECT device::text, 300 * n + 1::bigint AS first, 300 * n + 300::bigint AS last, at(300 * n), at(300 * n + 299) AS until,
           CASE (n + device) % 2 WHEN 1 THEN 'worn' ELSE 'ok' END, 15::bigint
    FROM logs, generate_series(0, 3) n$$, 'episodes are the runs of each state');
SELECT ok(bool_and(abs(e.probability - (SELECT avg(s.probability) FROM scores s WHERE s.key = e.key AND s.last BETWEEN e.first AND e.last)) < 1e-6
                   AND description LIKE 'vibration %'), 'with their mean probability and a reason')
FROM mts_episodes('pump', 'history') e;

CREATE FUNCTION run(steps integer, worn int4range, lost int4range DEFAULT 'empty') RETURNS mts
RETURN (SELECT mts_agg(at(i), 'vibration', shake(0, i, worn @> i)) FROM generate_series(0, steps - 1) i WHERE NOT lost @> i);

SELECT results_eq($$SELECT label, first, windows FROM mts_episodes('pump', run(600, '[200,240)'))$$,
                  $$VALUES ('ok', 1::bigint, 10::bigint), ('worn', 201, 2), ('ok', 241, 18)$$, 'a clear event of two windows survives');
SELECT results_eq($$SELECT start_time, end_time FROM mts_episodes('pump', run(600, 'empty', '[205,300)'))$$,
                  $$VALUES (at(0), at(199)), (at(300), at(599))$$, 'no episode bridges a gap');
SELECT results_eq($$SELECT label, first, last FROM mts_episodes('pump', run(50000, '[20000,30000)'))$$,
                  $$VALUES ('ok', 1::bigint, 20000::bigint), ('worn', 20001, 30000), ('ok', 30001, 50000)$$,
                  'an episode may have more windows than are held');
SELECT results_eq($$SELECT label, start_time, description LIKE 'the value goes from %' FROM mts_episodes('wear', $q$
                        SELECT device, ts, vibration * CASE WHEN ts >= at(600) THEN 1000 ELSE 1 END AS vibration
                        FROM history WHERE device = 1 $q$)$$,
                  $$VALUES ('normal', at(0), true), ('anomaly', at(600), true)$$, 'a regressor''s states are familiar or not');

SELECT ok(deployed, 'a classifier of overlapping windows')
FROM mts_train('fine', 'history', 'rocket', order_by => 'ts', group_by => 'device', length => '20 s', stride => '5 s',
               label => 'state', channels => 'vibration');
SELECT ok(count(*) = 4 AND bool_and(first = before + 1 AND start_time = at(before) AND abs(before - round(before / 300.0) * 300) <= 10),
          'whose episodes adjoin, near the true changes')
FROM (SELECT *, lag(last, 1, 0::bigint) OVER (ORDER BY first) AS before FROM mts_episodes('fine', 'history') WHERE key = '1') e;

-- A model that an aggregate fitted has no recipe.
SELECT mts_save('plain', mts_fit('rocket', w.series, state)) AS version
FROM logs l, mts_windows(series, '20 s') w, history h WHERE h.device = l.device AND h.ts = w.end_time \gset
SELECT results_eq($$SELECT label, first, last FROM mts_episodes('plain', run(600, '[200,400)'))$$,
                  $$VALUES ('ok', 1::bigint, 200::bigint), ('worn', 201, 400), ('ok', 401, 600)$$,
                  'its windows are as long as its training rows');
SELECT ok(count(anomaly) = 30 AND count(label) + count(value) = 0, 'a model of features gives only the anomaly')
FROM mts_apply((SELECT mts_fit_features('rocket', w.series) FROM logs, mts_windows(series, '20 s') w), run(600, 'empty'));
SELECT is(count(*), 0::bigint, 'no readings give no rows')
FROM (SELECT label FROM mts_apply('pump', NULL::mts) UNION ALL SELECT label FROM mts_apply('pump', run(1, 'empty'))
      UNION ALL SELECT label FROM mts_episodes('pump', 'SELECT * FROM history WHERE false')) r;

CREATE ROLE apply_guest;
GRANT SELECT ON mts_models TO apply_guest;
SELECT matches(outcome('SELECT * FROM ' || call), expected, call) FROM (VALUES
    ($$mts_apply('plain', 'history')$$, '^22023 .* not trained on a table of readings'),
    ($$mts_apply('pump', 'history', since => 5)$$, '^42804 since cannot be of type integer'),
    ($$mts_apply('pump', 'history', stride => '1 ms')$$, '^22023 the stride .* shorter than the step'),
    ($$mts_apply('pump', mts_rename(run(60, 'empty'), '{heat}'))$$, 'vibration'),
    ($$mts_episodes('pump', 'SELECT device, ts FROM history')$$, '^42703 .*vibration')
) cases (call, expected);

SET ROLE apply_guest;
SELECT matches(outcome($$SELECT * FROM mts_apply('pump', 'history')$$), '^42501', 'the caller''s privileges apply');
RESET ROLE;
GRANT SELECT ON history TO apply_guest;
ALTER TABLE history ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON history USING (device = 2);
SET ROLE apply_guest;
SELECT results_eq($$SELECT DISTINCT key FROM mts_episodes('pump', 'history')$$, $$VALUES ('2')$$, 'and so does row security');
RESET ROLE;
DROP OWNED BY apply_guest;
DROP ROLE apply_guest;
