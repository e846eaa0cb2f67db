-- A noisy wave whose frequency and level depend on kind; the same seed gives the same noise.
CREATE FUNCTION wave(kind integer, seed integer, steps integer DEFAULT 24, channels integer DEFAULT 2)
RETURNS mts LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT array_agg(ARRAY(
            SELECT kind + sin(0.4 * (kind + 1) * t) + 0.2 * hashint8(seed * 1000003::bigint + c * 10007 + t) / 2 ^ 31
            FROM generate_series(1, steps) t))::mts
        FROM generate_series(1, channels) c);

-- The SQLSTATE and message of a statement, or 'ok'.
CREATE FUNCTION outcome(statement text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE statement;
    RETURN 'ok';
EXCEPTION WHEN OTHERS OR query_canceled THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END
$$;
