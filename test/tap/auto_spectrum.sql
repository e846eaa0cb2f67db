-- auto's block of spectra.
SELECT plan(7);
SELECT setseed(0.5);

CREATE FUNCTION hum(hertz float8, steps int) RETURNS mts
RETURN (SELECT mts_agg(timestamptz '2027-01-01 00:00Z' + i * interval '1 ms', 'drive_end',
                       sin(2 * pi() * (hertz * i / 1000 + phase)) + 4 * random())
        FROM (SELECT random() AS phase) start, generate_series(1, steps) i);
CREATE TABLE models AS
SELECT mts_fit('auto', hum(234 + 16 * (n % 2), 512), (1 + n % 2)::text, '{"features": 2600}') AS model
FROM generate_series(1, 40) n;

SELECT ok(NOT mts_describe(model) -> 'details' ? 'weight_of_spectrum', 'few cycles get no spectrum')
FROM (SELECT mts_fit('auto', mts_smooth(hum(5 + n % 2 * 5, 512), 20), n % 2, '{"features": 200}') AS model
      FROM generate_series(1, 10) n) slow;
SELECT cmp_ok((mts_describe(model) #>> '{details, weight_of_spectrum}')::float8, '>', 0::float8,
              'many cycles get one') FROM models;
SELECT cmp_ok((mts_describe(model) ->> 'features')::int, '<=', 2600, 'within the budget') FROM models;
SELECT is(mts_predict(model, hum(250, steps)), '2', 'a row of ' || steps || ' steps')
FROM models, unnest('{300, 2000}'::int[]) steps;
SELECT isnt_empty($$
    SELECT FROM models, mts_features(model) WHERE description = 'energy at 246.1 to 253.9 Hz on drive_end'
$$, 'a band is named in hertz');
SELECT matches(description, 'energy at [0-9.]+ to [0-9.]+ Hz on drive_end$', 'and explains an answer')
FROM models, mts_explain(model, hum(250, 512)) LIMIT 1;

SELECT * FROM finish();
