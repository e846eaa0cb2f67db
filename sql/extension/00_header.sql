-- The extension is trusted: any role that may create in the database runs these files as a
-- superuser, in a schema that it may have filled.  So every name is qualified, every call matches
-- its function's types exactly, and nothing is replaced or taken over if it exists already.

