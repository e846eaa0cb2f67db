-- Training with validation.

CREATE FUNCTION @extschema@.mts_train(name text, source regclass, method text DEFAULT 'auto',
    series text DEFAULT 'series', label text DEFAULT 'label', target text DEFAULT NULL,
    group_by text DEFAULT NULL, order_by text DEFAULT NULL,
    deploy text DEFAULT 'if_better', options jsonb DEFAULT NULL)
RETURNS TABLE (version integer, deployed boolean, metrics jsonb, live_metrics jsonb, reason text)
AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 1;
COMMENT ON FUNCTION @extschema@.mts_train(name text, source regclass, method text,
    series text, label text, target text,
    group_by text, order_by text,
    deploy text, options jsonb)
IS 'fits, validates and stores a version of a named model, and deploys it if it deserves that';

CREATE FUNCTION @extschema@.mts_cross_validate(source regclass, method text DEFAULT 'auto',
    series text DEFAULT 'series', label text DEFAULT 'label', target text DEFAULT NULL,
    group_by text DEFAULT NULL, order_by text DEFAULT NULL,
    folds integer DEFAULT 5, options jsonb DEFAULT NULL)
RETURNS TABLE (fold integer, metrics jsonb, fit_seconds float8)
AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE PARALLEL UNSAFE COST 1000000 ROWS 5;
COMMENT ON FUNCTION @extschema@.mts_cross_validate(source regclass, method text,
    series text, label text, target text,
    group_by text, order_by text,
    folds integer, options jsonb)
IS 'scores a method on each fold of a table or view, and stores nothing';

