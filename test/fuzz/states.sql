-- The partial states that parallel workers hand over. For each aggregate AGG, state_of_AGG gives the
-- bytes of its state, and merge_AGG takes such bytes in and finishes.
DO $$
DECLARE
    agg record;
BEGIN
    FOR agg IN
        SELECT proname, pg_get_function_identity_arguments(oid) AS arguments, a.*
        FROM pg_aggregate a JOIN pg_proc ON oid = aggfnoid
        WHERE proname LIKE 'mts\_%' AND aggserialfn <> 0
    LOOP
        EXECUTE format('CREATE AGGREGATE state_of_%s(%s) (STYPE = internal, SFUNC = %s, FINALFUNC = %s)',
                       agg.proname, agg.arguments, (SELECT proname FROM pg_proc WHERE oid = agg.aggtransfn), agg.aggserialfn);
        EXECUTE format('CREATE OR REPLACE AGGREGATE merge_%s(regproc, regproc, bytea) (STYPE = internal, SFUNC = fuzz_merge, FINALFUNC = %s)',
                       agg.proname, agg.aggfinalfn);
    END LOOP;
END
$$;

-- The state is merged alone, or after a sound one. The form is the aggregate.
CREATE FUNCTION fuzz_states(form text, input bytea) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    sound CONSTANT bytea[] := ARRAY(SELECT bytes FROM fuzz_seeds s WHERE s.form = fuzz_states.form ORDER BY id);
    states CONSTANT bytea[] := array_remove(ARRAY[sound[1 + (hashtext(input::text) & 7)], input], NULL);
    agg pg_aggregate;
BEGIN
    SELECT a.* INTO agg FROM pg_aggregate a JOIN pg_proc ON oid = aggfnoid WHERE proname = form LIMIT 1;
    EXECUTE format('SELECT %s(merge_%s($1, $2, state)) FROM unnest($3) state',
                   CASE agg.aggfinalfn WHEN 'mts_agg_finish'::regproc THEN 'fuzz_round_trip'
                                       WHEN 'mts_concat_finish'::regproc THEN 'fuzz_round_trip'
                                       WHEN 'mts_mean_finish'::regproc THEN 'fuzz_round_trip'
                                       WHEN 'mts_fit_final'::regproc THEN 'mts_describe' END, form)
    USING agg.aggdeserialfn, agg.aggcombinefn, states;
END
$$;

CREATE VIEW fuzz_readings AS
SELECT i, timestamptz '2027-01-01' + i * interval '1 s' AS t, chr(97 + i % 2) AS label, wave(i % 2, i, 4) AS series
FROM generate_series(1, 4) i;

INSERT INTO fuzz_seeds (target, form, bytes)
SELECT 'states', form, unnest(states) FROM (
    SELECT 'mts_agg', ARRAY[state_of_mts_agg(t, i, 0.1 * i), state_of_mts_agg(i, 'x', i, 'y', NULL::real),
                            state_of_mts_agg(t::timestamp, ARRAY[[i, 1], [2, 3]])] FROM fuzz_readings
    UNION ALL
    SELECT 'mts_agg_binned', ARRAY[state_of_mts_agg_binned(interval '2 s', t, i), state_of_mts_agg_binned(1.5, i, i)]
    FROM fuzz_readings
    UNION ALL
    SELECT 'mts_pivot', ARRAY[state_of_mts_pivot(t, label, i), state_of_mts_pivot(i, label, i, 2)] FROM fuzz_readings
    UNION ALL
    SELECT 'mts_fit', ARRAY[state_of_mts_fit('stem', series, label),
                            state_of_mts_fit('stem', mts_set_time(mts_rename(series, '{x,y}'), 0, 1), label, '{"head": "knn"}')]
    FROM fuzz_readings
    UNION ALL
    SELECT 'mts_fit_regressor', ARRAY[state_of_mts_fit_regressor('stlfda', series, i)] FROM fuzz_readings
    UNION ALL
    SELECT 'mts_fit_detector', ARRAY[state_of_mts_fit_detector(wave(0, i, 60))] FROM fuzz_readings WHERE i < 3
    UNION ALL
    SELECT 'mts_refit', ARRAY[state_of_mts_refit((SELECT mts_fit('stem', series, label, '{"features": 4}') FROM fuzz_readings),
                                                 series, label)]
    FROM fuzz_readings
    UNION ALL
    SELECT 'mts_fit_features', ARRAY[state_of_mts_fit_features('rocket', series, '{"features": 84}')] FROM fuzz_readings
    UNION ALL
    SELECT 'mts_concat', ARRAY[state_of_mts_concat(mts_set_time(series, t, '1 s')), state_of_mts_concat(mts_set_time(series, 3 * i, 1))]
    FROM fuzz_readings
    UNION ALL
    SELECT 'mts_mean', ARRAY[state_of_mts_mean(series), state_of_mts_mean(mts_set_time(mts_rename(series, '{x,y}'), t, '1 s'))]
    FROM fuzz_readings
    UNION ALL
    SELECT 'mts_score', ARRAY[state_of_mts_score(label, chr(97 + i % 3))] FROM fuzz_readings
    UNION ALL
    SELECT 'mts_score_ranking', ARRAY[state_of_mts_score_ranking(i > 2, 0.9 * i)] FROM fuzz_readings
    UNION ALL
    SELECT 'mts_score_values', ARRAY[state_of_mts_score_values(i, 0.9 * i)] FROM fuzz_readings
) s (form, states);
