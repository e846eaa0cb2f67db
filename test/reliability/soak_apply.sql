-- For pgbench: mts_apply answers by the live version, and reads a table the same way each time.
\set id random(1, :rows)
SELECT abs(probability - (answer ->> a.label)::float8) < 1e-6
       AND (TABLE applied) = (TABLE first_applied) AS right
FROM waves JOIN expected USING (id) JOIN mts_models USING (version), mts_apply('soak', series) a
WHERE id = :id AND name = 'soak' AND live \gset
\if not :right
DO $$ BEGIN RAISE 'wrong answer from mts_apply'; END $$;
\endif
