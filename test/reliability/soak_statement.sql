-- For pgbench: within one statement, a name stands for the version that its snapshot sees as live.
\set id random(1, :rows)
SELECT mts_predict_proba('soak', series) = answer AS right
FROM waves JOIN expected USING (id) JOIN mts_models USING (version)
WHERE id = :id AND name = 'soak' AND live \gset
\if not :right
DO $$ BEGIN RAISE 'wrong answer in a statement'; END $$;
\endif
