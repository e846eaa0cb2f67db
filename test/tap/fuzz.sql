-- A short run of each target that is fuzzed through SQL: its seeds, and seeded mutations of them.
-- After a crash, "make fuzz FUZZ=target FUZZ_SEED=1" goes the same way and prints the input.
\ir ../fuzz/engine.sql
SELECT no_plan();

SELECT ok(accepted BETWEEN tried / 20 AND tried - tried / 20, format('%s: %s inputs tried, %s accepted', target, tried, accepted))
FROM (VALUES ('text', 10000), ('ts', 10000), ('options', 300), ('states', 2000)) t (target, mutations),
     fuzz(target, seed => 1, mutations => mutations);

SELECT * FROM finish();
