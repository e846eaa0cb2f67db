-- Explanations account for the answer, and point at its cause.
SELECT plan(18);

-- Even rows have a bump of 12 steps in the fourth of six channels.
CREATE TABLE marks AS
SELECT id, at, CASE id % 2 WHEN 0 THEN 'mark' ELSE 'ok' END AS label,
       (SELECT array_agg(ARRAY(
            SELECT sin(t / 9.0 + hashint4(id * 10 + c)) + 0.3 * hashint8(id * 1000003::bigint + c * 10007 + t) / 2 ^ 31
                   + CASE WHEN id % 2 = 0 AND c = 4 AND t - at BETWEEN 0 AND 11 THEN 5 * sin((t - at) * pi() / 11) ELSE 0 END
            FROM generate_series(1, 80) t))::mts
        FROM generate_series(1, 6) c) AS series
FROM (SELECT id, 45 + id * 37 % 15 AS at FROM generate_series(1, 160) id) s;

CREATE TABLE models AS
SELECT method, mts_fit(method, series, label) AS model
FROM marks, unnest('{auto,rocket,sjs,stem,stlfda,grucm}'::text[]) method WHERE id <= 100 GROUP BY method;

CREATE TABLE reasons AS
SELECT method, id, at, e.* FROM models, marks, mts_explain(model, series, 'mark') e WHERE id > 100 AND id % 2 = 0;

SELECT cmp_ok(count(*) FILTER (WHERE channel ~ '4' AND first <= at + 11 AND last >= at), '>=', 27::bigint,
              method || ': the top row is on the mark, nine times in ten')
FROM reasons WHERE rank = 1 GROUP BY method;

SELECT ok(min(top_five) >= 0.5 AND max(listed) <= 1 + 1e-9, method || ': five rows hold half of the evidence')
FROM (SELECT method, sum(share) FILTER (WHERE rank <= 5) AS top_five, sum(share) AS listed FROM reasons GROUP BY method, id) s
GROUP BY method;

SELECT ok(bool_and(merged > 10 * single), 'a merged row holds far more than a single feature')
FROM (SELECT (SELECT contribution FROM mts_explain(model, series) WHERE rank = 1) AS merged,
             (SELECT contribution FROM mts_explain(model, series, merged => false) WHERE rank = 1) AS single
      FROM models, marks WHERE method = 'auto' AND id IN (102, 104, 106)) s;

SELECT is(description, 'channel 4 peaks at ' || (SELECT max(v) FROM unnest(mts_select(series, 4)::float8[]) v)::numeric(3, 2)::float8,
          'the words have the reading, in the caller''s units')
FROM models, marks, mts_explain(model, series) WHERE method = 'auto' AND id = 102 AND rank = 1;

-- The target is the slope of one channel.
CREATE FUNCTION ramp(slope float8, seed integer) RETURNS mts
RETURN (SELECT mts_agg(t, 'noise', hashint4(seed * 100 + t) / 2 ^ 31, 'heat', 1000 + slope * t) FROM generate_series(1, 30) t);
CREATE TABLE regressor AS SELECT mts_fit_regressor('auto', ramp(i / 30.0 - 1, i), i / 30.0 - 1) AS model FROM generate_series(0, 60) i;

SELECT ok(description ~ words AND sign(contribution) = sign(slope) AND share > 0.5, 'a regressor''s reason: ' || description)
FROM regressor, (VALUES (0.9, '^heat rises from 10\d\d.* to 10'), (-0.9, '^heat falls from 9\d\d.* to 9')) v (slope, words),
     mts_explain(model, ramp(slope, 99))
WHERE rank = 1;

SELECT results_eq($$SELECT description, channel FROM regressor, mts_explain(model, mts_select(ramp(0.9, 99), '{2,1}'))$$,
                  $$SELECT description, channel FROM regressor, mts_explain(model, ramp(0.9, 99))$$,
                  'channels are worded by name, in any order');

SELECT ok(stddev(contribution / share) < 1e-9 * avg(contribution / share) AND sum(share) < 1,
          'single features have shares of one whole')
FROM models, marks, mts_explain(model, series, merged => false) WHERE method = 'sjs' AND id = 102;
