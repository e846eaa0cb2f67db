-- Fuzzing inside the server. A target is a function fuzz_NAME(form, input), which returns if the input
-- was accepted, and its seeds. An input is a mutation of a seed, or of an input that was accepted.
\getenv home PGHOST
\set module :home/fuzz.so
\! cp ../../build/fuzz.so "$PGHOST"

CREATE FUNCTION fuzz_mutate(input bytea, donor bytea, is_text boolean, seed bigint, round bigint)
RETURNS bytea AS :'module' LANGUAGE c STRICT;
CREATE FUNCTION fuzz_checksum(bytes bytea) RETURNS bytea AS :'module' LANGUAGE c STRICT;
CREATE FUNCTION fuzz_watch(note text) RETURNS void AS :'module' LANGUAGE c;
CREATE FUNCTION fuzz_cancel_after(milliseconds integer) RETURNS void AS :'module' LANGUAGE c STRICT;
CREATE FUNCTION fuzz_merge(state internal, deserial regproc, combine regproc, partial bytea)
RETURNS internal AS :'module' LANGUAGE c;

-- A seed has either text or bytes. Inputs that once showed a fault are among them.
CREATE TABLE fuzz_seeds (id serial, target text, form text, input text, bytes bytea);

-- Every form of a series must give it back.
CREATE FUNCTION fuzz_round_trip(series mts) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF series IS NULL THEN
        RETURN;
    END IF;
    ASSERT series::text::mts = series, 'the text form gives another series';
    ASSERT series::jsonb::mts = series, 'the jsonb form gives another series';
EXCEPTION WHEN data_exception THEN
    ASSERT false, 'a form of the series is refused: ' || SQLERRM;
END
$$;

-- An input may rightly ask for long work, which must then stop when it is told to. Returns what the
-- query gave.
CREATE FUNCTION fuzz_briefly(query text, OUT result text) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM fuzz_cancel_after(300);
    EXECUTE query INTO result;
    PERFORM fuzz_cancel_after(0);
    PERFORM pg_sleep(0);
EXCEPTION WHEN OTHERS OR query_canceled THEN
    PERFORM fuzz_cancel_after(0);
    IF SQLERRM LIKE '%statement timeout' THEN
        RAISE program_limit_exceeded;
    END IF;
    RAISE;
END
$$;

-- Tries the seeds, and then mutations until either bound is met. Class 22 is bad data, 54 a limit,
-- and 0A something unsupported; any other error is a fault, and ends the run.
CREATE FUNCTION fuzz(target text, seed bigint, mutations bigint, seconds float8 DEFAULT 'infinity',
                     OUT tried bigint, OUT accepted bigint)
LANGUAGE plpgsql SET client_min_messages = error AS $$
DECLARE
    kept_per_seed CONSTANT integer := 8;
    start CONSTANT timestamptz := clock_timestamp();
    is_text boolean;
    forms text[];
    pool bytea[];
    first_of_form integer[];
    seeds_of_form integer[];
    n_seeds integer;
    parent integer;
    donor integer;
    input bytea;
    call text;
BEGIN
    SELECT bool_and(s.bytes IS NULL), array_agg(form ORDER BY place),
           array_agg(coalesce(bytes, convert_to(s.input, 'UTF8')) ORDER BY place),
           array_agg(place - within + 1 ORDER BY place), array_agg(siblings ORDER BY place), count(*)
    INTO is_text, forms, pool, first_of_form, seeds_of_form, n_seeds
    FROM (SELECT *, row_number() OVER (ORDER BY form, id) AS place,
                 row_number() OVER (PARTITION BY form ORDER BY id) AS within,
                 count(*) OVER (PARTITION BY form) AS siblings
          FROM fuzz_seeds WHERE fuzz_seeds.target = fuzz.target) s;
    ASSERT n_seeds > 0, format('there is no target "%s"', target);
    PERFORM setseed(1.0 / (1 + seed));
    tried := 0;
    accepted := 0;
    WHILE tried - n_seeds < mutations AND date_part('epoch', clock_timestamp() - start) < seconds LOOP
        parent := 1 + tried % n_seeds;
        input := pool[parent];
        IF tried >= n_seeds THEN
            donor := first_of_form[parent] + floor(random() * seeds_of_form[parent]);
            input := coalesce(pool[parent + n_seeds * floor(random() * (1 + kept_per_seed))], input);
            input := fuzz_mutate(input, pool[donor], is_text, seed, tried);
        END IF;
        tried := tried + 1;
        call := format('SELECT fuzz_%s(%L, %L)', target, forms[parent],
                       CASE WHEN is_text THEN convert_from(input, 'UTF8') ELSE input::text END);
        PERFORM fuzz_watch(format('seed %s, input %s: %s', seed, tried, call));
        BEGIN
            EXECUTE call;
            accepted := accepted + 1;
            pool[parent + n_seeds * (1 + floor(random() * kept_per_seed))] := input;
        EXCEPTION WHEN OTHERS OR assert_failure THEN
            IF left(SQLSTATE, 2) NOT IN ('22', '54', '0A') THEN
                PERFORM fuzz_watch(NULL);
                RAISE 'seed %, input %: %', seed, tried, call USING DETAIL = SQLSTATE || ' ' || SQLERRM;
            END IF;
        END;
    END LOOP;
    PERFORM fuzz_watch(NULL);
END
$$;

\ir text.sql
\ir ts.sql
\ir options.sql
\ir states.sql
\ir arguments.sql
\ir parts.sql
\ir sections.sql
