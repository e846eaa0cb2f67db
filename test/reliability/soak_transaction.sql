-- For pgbench: under REPEATABLE READ, a name keeps its version whatever is deployed meanwhile.
\set id random(1, :rows)
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT version FROM mts_models WHERE name = 'soak' AND live \gset
SELECT mts_predict_proba('soak', series) = answer AS right
FROM waves JOIN expected USING (id) WHERE id = :id AND version = :version \gset
COMMIT;
\if not :right
DO $$ BEGIN RAISE 'wrong answer in a transaction'; END $$;
\endif
