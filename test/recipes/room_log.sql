-- Prints five days of an office as CSV. The header has no name for the row number, and the clock
-- is a second early at times.
\echo '"date","Temperature","Humidity","Light","CO2","HumidityRatio","Occupancy"'
COPY (
    SELECT n::text, ts - (n % 3 = 0)::int * interval '1 s' AS ts, 20 + occupied + sin(n / 300.0),
           27 + sin(n / 700.0), 430 * occupied + 20 * abs(sin(n)), 450 + 300 * occupied + 90 * sin(n / 50.0),
           0.004, occupied
    FROM generate_series(1, 5 * 1440) n,
         LATERAL (SELECT timestamp '2027-01-04' + n * interval '1 min') t(ts),
         LATERAL (SELECT (extract(hour FROM ts) IN (8, 9, 10, 11, 13, 14, 15, 16))::int) o(occupied)
) TO STDOUT (FORMAT csv, FORCE_QUOTE (n, ts));
