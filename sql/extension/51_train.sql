-- Training with validation.  The forms with text take parameters whose type the client leaves open.

CREATE FUNCTION @extschema@.mts_train(
    name pg_catalog.text, source pg_catalog."any", method pg_catalog.text DEFAULT 'auto',
    series pg_catalog.text DEFAULT 'series', label pg_catalog.text DEFAULT 'label',
    target pg_catalog.text DEFAULT NULL, group_by pg_catalog.text DEFAULT NULL,
    order_by pg_catalog.text DEFAULT NULL, deploy pg_catalog.text DEFAULT 'if_better',
    options pg_catalog.jsonb DEFAULT NULL, split pg_catalog.text DEFAULT NULL,
    metric pg_catalog.text DEFAULT NULL, length pg_catalog."any" DEFAULT NULL::pg_catalog.text,
    stride pg_catalog."any" DEFAULT NULL::pg_catalog.text, channels pg_catalog.text DEFAULT NULL,
    sensor pg_catalog.text DEFAULT NULL, value pg_catalog.text DEFAULT NULL,
    step pg_catalog."any" DEFAULT NULL::pg_catalog.text, kinds pg_catalog.jsonb DEFAULT NULL
)
RETURNS TABLE (
    version integer, deployed boolean, metrics pg_catalog.jsonb, live_metrics pg_catalog.jsonb,
    reason pg_catalog.text
)
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 1;
COMMENT ON FUNCTION @extschema@.mts_train(
    pg_catalog.text, pg_catalog."any", pg_catalog.text, pg_catalog.text, pg_catalog.text,
    pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.jsonb,
    pg_catalog.text, pg_catalog.text, pg_catalog."any", pg_catalog."any", pg_catalog.text,
    pg_catalog.text, pg_catalog.text, pg_catalog."any", pg_catalog.jsonb
) IS 'fits, validates and stores a version of a named model, and deploys it if it deserves that';

CREATE FUNCTION @extschema@.mts_train(
    name pg_catalog.text, source pg_catalog.text, method pg_catalog.text DEFAULT 'auto',
    series pg_catalog.text DEFAULT 'series', label pg_catalog.text DEFAULT 'label',
    target pg_catalog.text DEFAULT NULL, group_by pg_catalog.text DEFAULT NULL,
    order_by pg_catalog.text DEFAULT NULL, deploy pg_catalog.text DEFAULT 'if_better',
    options pg_catalog.jsonb DEFAULT NULL, split pg_catalog.text DEFAULT NULL,
    metric pg_catalog.text DEFAULT NULL, length pg_catalog.text DEFAULT NULL::pg_catalog.text,
    stride pg_catalog.text DEFAULT NULL::pg_catalog.text, channels pg_catalog.text DEFAULT NULL,
    sensor pg_catalog.text DEFAULT NULL, value pg_catalog.text DEFAULT NULL,
    step pg_catalog.text DEFAULT NULL::pg_catalog.text, kinds pg_catalog.jsonb DEFAULT NULL
)
RETURNS TABLE (
    version integer, deployed boolean, metrics pg_catalog.jsonb, live_metrics pg_catalog.jsonb,
    reason pg_catalog.text
)
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 1;
COMMENT ON FUNCTION @extschema@.mts_train(
    pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.text,
    pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.jsonb,
    pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.text,
    pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.jsonb
) IS 'fits, validates and stores a version of a named model, and deploys it if it deserves that';

CREATE FUNCTION @extschema@.mts_cross_validate(
    source pg_catalog."any", method pg_catalog.text DEFAULT 'auto',
    series pg_catalog.text DEFAULT 'series', label pg_catalog.text DEFAULT 'label',
    target pg_catalog.text DEFAULT NULL, group_by pg_catalog.text DEFAULT NULL,
    order_by pg_catalog.text DEFAULT NULL, folds integer DEFAULT 5,
    options pg_catalog.jsonb DEFAULT NULL, split pg_catalog.text DEFAULT NULL,
    metric pg_catalog.text DEFAULT NULL, length pg_catalog."any" DEFAULT NULL::pg_catalog.text,
    stride pg_catalog."any" DEFAULT NULL::pg_catalog.text, channels pg_catalog.text DEFAULT NULL,
    sensor pg_catalog.text DEFAULT NULL, value pg_catalog.text DEFAULT NULL,
    step pg_catalog."any" DEFAULT NULL::pg_catalog.text, kinds pg_catalog.jsonb DEFAULT NULL
)
RETURNS TABLE (fold integer, metrics pg_catalog.jsonb, fit_seconds pg_catalog.float8)
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 5;
COMMENT ON FUNCTION @extschema@.mts_cross_validate(
    pg_catalog."any", pg_catalog.text, pg_catalog.text, pg_catalog.text,
    pg_catalog.text, pg_catalog.text, pg_catalog.text, integer, pg_catalog.jsonb,
    pg_catalog.text, pg_catalog.text, pg_catalog."any", pg_catalog."any", pg_catalog.text,
    pg_catalog.text, pg_catalog.text, pg_catalog."any", pg_catalog.jsonb
) IS 'scores a method on each fold of a table, view or query, and stores nothing';

CREATE FUNCTION @extschema@.mts_cross_validate(
    source pg_catalog.text, method pg_catalog.text DEFAULT 'auto',
    series pg_catalog.text DEFAULT 'series', label pg_catalog.text DEFAULT 'label',
    target pg_catalog.text DEFAULT NULL, group_by pg_catalog.text DEFAULT NULL,
    order_by pg_catalog.text DEFAULT NULL, folds integer DEFAULT 5,
    options pg_catalog.jsonb DEFAULT NULL, split pg_catalog.text DEFAULT NULL,
    metric pg_catalog.text DEFAULT NULL, length pg_catalog.text DEFAULT NULL::pg_catalog.text,
    stride pg_catalog.text DEFAULT NULL::pg_catalog.text, channels pg_catalog.text DEFAULT NULL,
    sensor pg_catalog.text DEFAULT NULL, value pg_catalog.text DEFAULT NULL,
    step pg_catalog.text DEFAULT NULL::pg_catalog.text, kinds pg_catalog.jsonb DEFAULT NULL
)
RETURNS TABLE (fold integer, metrics pg_catalog.jsonb, fit_seconds pg_catalog.float8)
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 5;
COMMENT ON FUNCTION @extschema@.mts_cross_validate(
    pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.text,
    pg_catalog.text, pg_catalog.text, pg_catalog.text, integer, pg_catalog.jsonb,
    pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.text,
    pg_catalog.text, pg_catalog.text, pg_catalog.text, pg_catalog.jsonb
) IS 'scores a method on each fold of a table, view or query, and stores nothing';
