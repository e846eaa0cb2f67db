-- One device that lacks a sensor costs only its own windows; many such devices are a fleet.
BEGIN;
SELECT plan(9);
SET client_min_messages = warning;

CREATE VIEW sound AS
SELECT device, t, sensor, sin(t * CASE WHEN worn THEN 1.4 ELSE 0.5 END + device) AS value, worn AS label
FROM generate_series(1, 6) device, generate_series(0, 239) t, unnest('{x,y}'::text[]) sensor,
     LATERAL (SELECT t / 40 % 2 = 0) w (worn);

CREATE FUNCTION trained(method text, condition text, OUT model bytea, OUT readings jsonb) LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM mts_models;
    SELECT metrics -> 'readings' INTO readings
    FROM mts_train('m', 'SELECT * FROM sound WHERE ' || condition, method, order_by => 't', group_by => 'device',
                   sensor => 'sensor', value => 'value', length => 20, stride => 20, deploy => 'always');
    model := mts_load('m');
END
$$;

SELECT is((trained(method, $$(device, sensor) <> (2, 'y') AND device <= $$ || devices)).model,
          (trained(method, 'device <> 2 AND device <= ' || devices)).model,
          format('%s on %s devices learns as without the bad one', method, devices))
FROM (VALUES ('stlfda', 3), ('stlfda', 6), ('auto', 3)) v (method, devices);

SELECT results_eq($q$SELECT readings ->> 'windows', readings ->> 'windows_skipped', readings ->> 'skipped_because' ~ 'channel "y"'
                     FROM trained('stlfda', $$(device, sensor) <> (2, 'y')$$)$q$,
                  $$VALUES ('60', '12', true)$$, 'its windows are reported');
SELECT results_eq($q$SELECT DISTINCT key, problem
                     FROM mts_apply('m', $$SELECT * FROM sound WHERE (device, sensor) <> (2, 'y')$$) WHERE label IS NULL$q$,
                  $$VALUES ('2', 'channel "y" has only missing values')$$, 'scoring names the key');
SELECT throws_like($q$SELECT trained('stlfda', $$device > 2 OR sensor = 'x'$$)$q$, '%only missing values', 'a fleet');

CREATE TABLE whole AS SELECT model FROM trained('stlfda', $$(device, sensor) <> (2, 'y')$$);
SET mtsmine.pushdown = always;
SELECT is((trained('stlfda', $$(device, sensor) <> (2, 'y')$$)).model, model, 'the same in parts') FROM whole;

-- A coarse clock: the error leads to calls that work.
CREATE TABLE coarse AS
SELECT line, timestamp '2027-01-01' + line * 2 / 3 * interval '15 ms' AS ts, sin(line) AS x FROM generate_series(0, 300) line;
CREATE FUNCTION hint_of_repeats(OUT hint text) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM mts_agg(ts, x) FROM coarse;
EXCEPTION WHEN data_exception THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
END
$$;
SELECT matches(hint_of_repeats(), 'clock is coarser.*mts_agg_binned.*mts_inspect', 'the hint');
SELECT results_eq($$SELECT readings::int, step FROM (
                        SELECT unnest(ARRAY[mts_agg_binned('1 microsecond', ts, x),
                                            mts_set_time(mts_agg(line, x), min(ts), (max(ts) - min(ts)) / (count(*) - 1))])
                        FROM coarse) s (series), mts_inspect(series)$$,
                  $$VALUES (201, interval '15 ms'), (301, '10 ms')$$, 'the clock''s step, and the sensor''s');

SELECT * FROM finish();
ROLLBACK;
