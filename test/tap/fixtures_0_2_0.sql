-- What 0.2.0 stored still opens, and gives the same answers. See docs/formats.md.
-- If this fails, mend the code: a fixture is never made again.
SELECT plan(128);
\set release 0.2.0
\ir ../fixtures/open.sql

CREATE TABLE packed (name text, bytes text, packed text);
CREATE TABLE applied (name text, expected jsonb);
\copy packed FROM '../fixtures/0.2.0/packed.tsv'
\copy applied FROM '../fixtures/0.2.0/applied.tsv'

SELECT is(packed::mts::text, text, name || ': packed text') FROM packed JOIN series USING (name);
SELECT same_answers(25);
SELECT at_each_level(3, $$
    SELECT is(ARRAY(SELECT departures(answer(name), expected, '')), '{}', name || ': windows and episodes') FROM applied$$);

-- Refits that build on a stored model
SELECT is(mts_predict(refitted, probe), mts_predict(model, probe), 'a refit keeps the number of a cluster')
FROM models JOIN probes USING (name),
     LATERAL (SELECT mts_refit(model, fixture_row(form, i)) FROM generate_series(101, 100 + n) i) r (refitted)
WHERE name = 'clusters';
SELECT is(mts_describe(refitted) -> 'regimes', described -> 'regimes', 'a fine-tuning keeps the regimes')
FROM models, LATERAL (SELECT mts_refit(model, fixture_row(form, i), fixture_target(form, i))
                      FROM generate_series(101, 112) i) r (refitted)
WHERE name = 'grucm regimes';

-- The record of windows. Equal values are seen at any time, and equal times only on the same device.
SELECT is(t.live_metrics IS NULL AND t.reason LIKE '%trained on all held-out rows%', seen,
          format('narrow_readings(%s) count as %s', arguments, CASE WHEN seen THEN 'seen' ELSE 'new' END))
FROM (VALUES ('1, 0, 0', true), ('1, 0, 16', true), ('1, 1, 0', true), ('4, 1, 0', false), ('1, 1, 16', false)
     ) cases (arguments, seen),
     mts_train('narrow', format('SELECT * FROM narrow_readings(%s)', arguments), 'stem', order_by => 'cycle',
               group_by => 'device', target => 'wear', sensor => 'sensor', value => 'value', length => 16, stride => 16,
               deploy => 'never', options => '{"features": 20}') t;

SELECT * FROM finish();
