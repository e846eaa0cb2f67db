-- A short run of each target that is fuzzed through SQL: its seeds, and seeded mutations of them.
-- After a crash, "make fuzz FUZZ=target FUZZ_SEED=1" goes the same way and prints the input.
\ir ../fuzz/engine.sql
SELECT plan(13);

SELECT ok(accepted BETWEEN tried / 20 AND tried - tried / 20, format('%s: %s inputs tried, %s accepted', target, tried, accepted))
FROM (VALUES ('text', 10000), ('ts', 10000), ('options', 300), ('states', 2000), ('arguments', 2000),
             ('sections', 150), ('requests', 1000), ('replies', 100)) t (target, mutations),
     fuzz(target, seed => 1, mutations => mutations);

-- A state starts with its task.
SELECT matches(outcome(format($$SELECT merge_mts_fit('mts_state_reader', 'mts_fit_combine', %L)$$, set_byte(bytes, 0, task))),
               '^22P03', 'labelled rows are refused for task ' || task)
FROM fuzz_seeds, generate_series(1, 2) task WHERE form = 'mts_fit';

-- A census ends with its labels, its sensors and the hash of its key. Here the two lists change places.
SELECT matches(outcome(format($$SELECT fuzz_replies('wide 0', %L)$$,
                              overlay(bytes PLACING substr(bytes, labels + 14, 4) || substr(bytes, labels, 14) FROM labels))),
               'a census contradicts itself', 'a wide table has no sensors')
FROM fuzz_seeds, LATERAL (SELECT length(bytes) - 25) at (labels) WHERE target = 'replies' AND form = 'wide 0';

SELECT * FROM finish();
