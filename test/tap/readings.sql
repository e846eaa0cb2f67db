-- Training on tables of readings.
BEGIN;
SELECT plan(49);
SET client_min_messages = warning;

CREATE FUNCTION at(i float8) RETURNS timestamptz LANGUAGE sql
RETURN timestamptz '2027-01-01Z' + i * interval '1 s';
CREATE FUNCTION wave(i integer, worn boolean) RETURNS float8 LANGUAGE sql
RETURN CASE WHEN worn THEN 3 * sin(i * 1.4) ELSE sin(i * 0.7) END + sin(i::float8 * i) / 5;

-- Six pumps at 1 Hz for 20 minutes: 60 windows of 20 s each.
CREATE TABLE pumps AS
SELECT row_number() OVER (ORDER BY i, d) AS line, d AS pump, 100 + d AS site, 7 AS batch_id,
       at(i) AS ts, wave(i, worn) AS x, wave(i + d, worn)::real AS y, worn::text AS state,
       i, worn
FROM generate_series(1, 6) d, generate_series(0, 1199) i,
     LATERAL (SELECT (i / 100 + d) % 2 = 1) w (worn);
CREATE VIEW plain AS SELECT pump, ts, x, y, state FROM pumps;

CREATE FUNCTION train(source text, name text DEFAULT 'm', group_by text DEFAULT 'pump')
RETURNS jsonb LANGUAGE sql AS $$
    SELECT metrics FROM mts_train(name, source, 'stem', label => 'state', order_by => 'ts',
                                  group_by => group_by, length => '20 s', stride => '20 s')
$$;
CREATE FUNCTION model_of(text) RETURNS bytea LANGUAGE sql
RETURN (SELECT model FROM mts_models WHERE name = $1 ORDER BY version DESC LIMIT 1);
CREATE FUNCTION model_from(source text) RETURNS bytea LANGUAGE sql
AS $$ SELECT train(source, 'same'); SELECT model_of('same') $$;

SELECT train('plain', 'plain') AS clean \gset
SELECT is(:'clean'::jsonb -> 'readings', '{"keys": 6, "rows": 7200, "step": "1 s", "length": "20 s",
    "stride": "20 s", "windows": 360, "channels": ["x", "y"], "windows_used": 360,
    "repeated_rows": 0, "ignored_columns": [], "infinite_values": 0, "skipped_because": null,
    "windows_skipped": 0, "rows_without_time": 0}', 'the result says what was used');
SELECT is(:'clean'::jsonb ->> 'accuracy', '1', 'and the states are learned');
SELECT is(:'clean'::jsonb ->> 'split', 'group', 'six keys are split by group');
SELECT is(train('SELECT * FROM plain WHERE pump < 4') ->> 'split', 'order', 'and three by time');
SELECT is(avg((mts_predict('plain', w.series) = r.state)::integer), 1.0, 'the model takes any series')
FROM (SELECT pump, mts_agg(ts, ARRAY[x, y]) AS s FROM plain GROUP BY pump) d
CROSS JOIN mts_windows(d.s, '20 s') w JOIN plain r ON (r.pump, r.ts) = (d.pump, w.end_time);

-- The same readings in another form give the same model.
SELECT is(model_from(source), model_of('plain'), what)
FROM (VALUES
    ('SELECT * FROM plain ORDER BY md5(ts::text || pump);', 'rows in any order'),
    (E'SELECT * FROM plain ORDER BY pump DESC, ts DESC -- newest first', 'rows in reverse'),
    ('TABLE plain UNION ALL TABLE plain', 'a file that was loaded twice'),
    ('SELECT line, site, batch_id, pump, ts, x, y, state FROM pumps', 'keys and a row counter'),
    ('SELECT pump, ts, x, y, worn AS state FROM pumps', 'a boolean label'),
    ('SELECT pump::numeric, ts, x, y, state::varchar FROM plain', 'other types'),
    ($$TABLE plain UNION ALL SELECT 1, t::timestamptz, 9, 9, 'true'
       FROM unnest('{NULL, infinity, -infinity, 1970-01-01, 2038-01-19, 200000-01-01}'::text[]) t$$,
     'wrong clocks'),
    ($$TABLE plain UNION ALL SELECT 99, at(i * 4), 9, 9, 'true' FROM generate_series(0, 299) i$$,
     'a device that is far too slow'),
    ($$TABLE plain UNION ALL SELECT NULL, at(0), i, 9, 'true' FROM generate_series(0, 9999) i$$,
     'a device whose clock stands still')
) forms (source, what);
SELECT is(train('SELECT line, site, batch_id, pump, ts, x, state FROM pumps') #> '{readings,ignored_columns}',
          '["batch_id", "line", "site"]', 'ignored columns are listed');
SELECT is(train('SELECT *, pump % 2 AS a, repeat(''long'', 3) || pump / 2 AS b FROM plain', group_by => 'a, b')
              #>> '{readings,keys}', '6', 'a key of two columns');

-- Bad readings cost their own windows.
SELECT is(train($$SELECT * FROM plain WHERE NOT (pump = 2 AND ts BETWEEN at(110) AND at(205))$$)
              #>> '{readings,skipped_because}',
          '1 like key "2" at 2027-01-01T00:03:20Z, which has no readings at its start; '
          '1 like key "2" at 2027-01-01T00:01:40Z, which has a gap', 'an outage');
SELECT ok(train($$TABLE plain UNION ALL VALUES (1, at(5), 0.5::float8, 'Infinity'::real, 'true')$$)
              -> 'readings' @> '{"repeated_rows": 1, "infinite_values": 1, "windows": 360}',
          'a repeat and an infinite value are counted');
SELECT cmp_ok((train($$SELECT pump, ts + sin(line * line) * interval '0.4 s' AS ts, x, y, state
                       FROM pumps$$) #>> '{readings,windows}')::integer, '>=', 354, 'jitter loses nothing');
SELECT is(train($$TABLE plain UNION ALL
                  SELECT 7, at(i / 5.0), wave(i, false), 0, 'false' FROM generate_series(0, 999) i$$)
              #>> '{readings,windows}', '370', 'a faster device is resampled');
SELECT is(train($$SELECT pump, ts, x, nullif(state, CASE pump WHEN 3 THEN state END) AS state FROM plain$$)
              #>> '{readings,windows_skipped}', '60', 'windows without a label are counted');
SELECT throws_like($$SELECT train('SELECT ts, x, y, state FROM plain', group_by => NULL)$$,
                   '100% of the times in the query have several rows%2027-01-01T00:00:0_Z', 'a missing key');
SELECT throws_like($$SELECT train('SELECT pump, date_trunc(''minute'', ts) AS ts, x, state FROM plain')$$,
                   '100% of the times%key "_" at 2027%', 'a coarse clock');

-- Narrow tables, numeric axes, kinds and defaults.
CREATE VIEW narrow AS
SELECT pump, ts, sensor, value, state, i FROM pumps, LATERAL (VALUES ('y', y::float8), ('x', x)) v (sensor, value);
SELECT is(metrics - 'readings', :'clean'::jsonb - 'readings', 'a narrow table scores as the wide one')
FROM mts_train('narrow', 'narrow', 'stem', label => 'state', order_by => 'ts', group_by => 'pump',
               length => 20, stride => 20, sensor => 'sensor', value => 'value');
SELECT ok(metrics @> '{"accuracy": 1, "readings": {"step": "1 s", "channels": ["s3", "S1"]}}', 'sensors that take turns')
FROM mts_train('turns', $$SELECT pump, ts + s * interval '0.1 s' AS ts, CASE s WHEN 1 THEN 'S' ELSE 's' END || s AS sensor,
                                 x, state FROM plain, generate_series(1, 8) s$$, 'stem', label => 'state',
               order_by => 'ts', group_by => 'pump', length => interval '20 s', stride => 20,
               sensor => 'sensor', value => 'x', channels => 's3, S1');
SELECT is(metrics #>> '{readings,windows}', '360', 'an axis of tenths')
FROM mts_train('tenths', 'SELECT pump, i / 10.0 AS t, x, state FROM pumps', 'stem', label => 'state',
               order_by => 't', group_by => 'pump', length => 20, stride => 20);
SELECT ok(bool_and(metrics -> 'readings' @> '{"channels": ["x"], "stride": "1"}'), 'few windows overlap')
FROM mts_cross_validate('SELECT pump, i, x, worn::integer AS wear FROM pumps WHERE i < 200', 'stem',
                        target => 'wear', order_by => 'i', group_by => 'pump', length => 10, folds => 2);
SELECT ok(metrics @> '{"accuracy": 1, "readings": {"windows": 330}}', 'a channel that is logged on change')
FROM mts_train('held', 'SELECT pump, ts, worn AS valve, state FROM pumps WHERE i % 100 = 0', label => 'state',
               order_by => 'ts', group_by => 'pump', length => '20 s', stride => '20 s', step => '1 s',
               kinds => '{"*": "held"}');

-- More windows than memory holds.
SET mtsmine.fit_memory = '12MB';
SELECT ok((metrics #>> '{readings,windows_used}')::integer BETWEEN 1500 AND 3000
          AND metrics #>> '{readings,windows}' = '7086', 'windows are sampled') || E'\n' ||
       ok(mts_describe(model_of('sampled')) -> 'labels' ? 'rare', 'and a rare label is kept')
FROM mts_train('sampled', $$SELECT pump, ts, x, CASE WHEN i = 500 THEN 'rare' ELSE state END AS label FROM pumps$$,
               'rocket', order_by => 'ts', group_by => 'pump', length => 20, stride => 1, deploy => 'always',
               options => '{"features": 84}');
RESET mtsmine.fit_memory;

-- Names stay text, and the caller's rights apply.
CREATE TABLE "odd ""one" AS SELECT pump AS "a, b", ts AS "select", x AS "x); --", state FROM plain;
SELECT is(metrics #> '{readings,channels}', '["x); --"]', 'odd names')
FROM mts_train('odd', '"odd ""one"', 'stem', label => 'state', order_by => 'select', group_by => 'a, b',
               length => 20, stride => 20);
CREATE ROLE readings_analyst;
GRANT SELECT (pump, ts, x, state) ON pumps TO readings_analyst;
DO $$ BEGIN EXECUTE format('GRANT USAGE ON SCHEMA %I TO readings_analyst', current_schema); END $$;
ALTER TABLE pumps ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON pumps USING (pump <= 2);
SET ROLE readings_analyst;
SELECT is(min(metrics #>> '{readings,keys}'), '2', 'row security applies')
FROM mts_cross_validate('pumps', 'stem', label => 'state', order_by => 'ts', group_by => 'pump',
                        length => 20, stride => 20, channels => 'x', folds => 2);
SELECT throws_ok($$SELECT mts_cross_validate('pumps', label => 'state', order_by => 'ts', length => 20)$$,
                 '42501', NULL, 'and so do privileges on columns');
RESET ROLE;
DROP OWNED BY readings_analyst;
DROP ROLE readings_analyst;

PREPARE untyped AS SELECT count(*) AS n FROM mts_cross_validate($1, 'stem', label => 'state', order_by => 'ts',
                                                                group_by => 'pump', length => $2, folds => 2);
SELECT results_eq($$EXECUTE untyped('plain', '1 min')$$, 'VALUES (2::bigint)', 'parameters without a type');

SELECT throws_ok(format($$SELECT mts_train('m', %L, label => 'state', group_by => 'pump', %s)$$, source, arguments),
                 state, NULL, what)
FROM (VALUES
    ('plain', $$length => 20$$, '22023', 'no order_by'),
    ('plain', $$order_by => 'ts', stride => 5$$, '22023', 'a stride without a length'),
    ('plain', $$order_by => 'state', length => 5$$, '42804', 'text for a time'),
    ('pumps', $$order_by => 'i', length => '5 s'$$, '22023', 'an interval on numbers'),
    ('plain', $$order_by => 'ts', length => '1 ms'$$, '22023', 'a length below the step'),
    ('plain', $$order_by => 'ts', length => 1e9$$, '22023', 'a huge length'),
    ('plain', $$order_by => 'ts', length => '1 day'$$, '22000', 'a length above the data'),
    ('plain', $$order_by => 'ts', length => 5, channels => 'x, z'$$, '42703', 'an unknown channel'),
    ('SELECT *, x::text AS note FROM plain', $$order_by => 'ts', length => 5, channels => 'note'$$, '42804', 'text for a channel'),
    ('plain', $$order_by => 'ts', length => 5, sensor => 'x'$$, '22023', 'a sensor without a value'),
    ('narrow', $$order_by => 'ts', length => 5, sensor => 'sensor', value => 'value', channels => 'x, Y'$$,
     '22000', 'an unknown sensor'),
    ('SELECT * FROM plain WHERE false', $$order_by => 'ts', length => 5$$, '22000', 'no rows'),
    ('SELECT 1; SELECT 2', $$order_by => 'ts', length => 5$$, '22023', 'two statements'),
    ('DELETE FROM pumps RETURNING *', $$order_by => 'ts', length => 5$$, '22023', 'a change'),
    ('SELECT 1) a, (SELECT 2', $$order_by => 'ts', length => 5$$, '42601', 'half a query')
) mistakes (source, arguments, state, what);

SELECT * FROM finish();
ROLLBACK;
