-- A mark that may lie anywhere is found in the series itself, not in the model's weights.
SELECT plan(6);

-- Even rows have a bump of 12 steps in the fifth of six channels, which is not the first of stem's group.
CREATE TABLE marks AS
SELECT id, at, CASE id % 2 WHEN 0 THEN 'mark' ELSE 'ok' END AS label,
       (SELECT array_agg(ARRAY(
            SELECT 0.5 * sin(t / 9.0::float8 + hashint4(id * 10 + c)) + 0.3::float8 * hashint8(id * 1000003::bigint + c * 10007 + t) / 2 ^ 31
                   + CASE WHEN id % 2 = 0 AND c = 5 AND t - at BETWEEN 0 AND 11 THEN 5 * sin((t - at) * pi() / 11) ELSE 0 END
            FROM generate_series(1, 60) t))::mts
        FROM generate_series(1, 6) c) AS series
FROM (SELECT id, 2 + id * 37 % 45 AS at FROM generate_series(1, 200) id) s;

CREATE TABLE models AS
SELECT method || ' ' || options AS name, mts_fit(method, series, label, options::jsonb) AS model
FROM marks, (VALUES ('stem', '{}'), ('stem', '{"head": "svm"}'), ('stlfda', '{}'),
                    ('stlfda', '{"head": "ridge", "normalize": true}'), ('stlfda', '{"flatten": true}')) v (method, options)
WHERE id <= 140 GROUP BY method, options;

SELECT cmp_ok(count(*) FILTER (WHERE channel ~ '^5' AND first <= at + 11 AND last >= at AND last - first < 36), '>=', 27::bigint,
              name || ': the top row is on the mark, and not much longer')
FROM models, marks, mts_explain(model, series, 'mark') WHERE id > 140 AND id % 2 = 0 AND rank = 1 GROUP BY name;

-- Here only the maximum tells, since the level varies from row to row.
CREATE TABLE spikes AS
SELECT id, at, ARRAY(SELECT sin(t / 2.0::float8 + id) + hashint4(id) / 2 ^ 31 + CASE WHEN id % 2 = 0 AND t = at THEN 6 ELSE 0 END
                     FROM generate_series(1, 60) t)::mts AS series
FROM (SELECT id, 2 + id * 37 % 55 AS at FROM generate_series(1, 220) id) s;
SELECT ok(bool_and(at BETWEEN first AND last AND last - first < 12), 'auto: a high maximum lies on its peak')
FROM (SELECT mts_fit('auto', series, id % 2, '{"features": 2000}') AS model FROM spikes WHERE id <= 200) m, spikes, mts_explain(model, series)
WHERE id > 200 AND id % 2 = 0 AND rank = 1;
