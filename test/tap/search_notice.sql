-- A search that leaves out much of its input says so once. Only a client sees a NOTICE.
SELECT plan(3);

CREATE VIEW holed AS
SELECT mts_agg(i, CASE WHEN i NOT BETWEEN 31 AND 70 THEN sin(i * i) END) AS s, mts_agg(i, sin(i * i)) AS whole
FROM generate_series(1, 100) i;

\setenv PGOPTIONS '-c client_min_messages=notice'
\set twice `psql -XAt -d :'DBNAME' -c 'SELECT FROM holed, generate_series(1, 2) k, mts_discords(s, 10, k)' 2>&1`
\set whole `psql -XAt -d :'DBNAME' -c 'SELECT count(*) FROM holed, mts_discords(whole, 10, 1)' 2>&1`

-- The hole of 40 steps is in 40 + 10 - 1 of the 100 - 10 + 1 windows.
SELECT matches(:'twice'::text, 'NOTICE:  49 of 91 windows of 10 steps were left out', 'how much was left out');
SELECT is(count(*), 1::bigint, 'once in a statement') FROM regexp_matches(:'twice', 'NOTICE', 'g');
SELECT is(:'whole'::text, '1', 'nothing if all was compared');

SELECT * FROM finish();
