CREATE TABLE states (
    device integer, ts timestamptz, state text, problem text, model_version integer, PRIMARY KEY (device, ts)
);
CREATE TABLE scored AS SELECT NULL::timestamptz AS since, timestamptz '-infinity' AS until;

CREATE PROCEDURE score_pumps(up_to timestamptz) LANGUAGE sql AS $$
    WITH turn AS (UPDATE scored SET since = until, until = greatest(until, date_bin('20 s', up_to, 'epoch'))
                  RETURNING *)
    INSERT INTO states
    SELECT key::integer, end_time, label, problem, version
    FROM turn, mts_apply('pump', 'readings', since, until)
    ON CONFLICT DO NOTHING
$$;
