package owndb

// logTables makes unlogged tables ordinary ones, since PostgreSQL empties them after a crash. No ordinary table may
// refer to an unlogged one, so the foreign keys between them are set aside meanwhile.
const logTables = `DO $$
DECLARE
	item record;
	keys text[] := '{}';
	restore text;
BEGIN
	FOR item IN SELECT conrelid::regclass AS owner, conname, pg_get_constraintdef(k.oid) AS definition
		FROM pg_constraint k JOIN pg_class c ON c.oid = confrelid
		WHERE contype = 'f' AND conparentid = 0 AND relpersistence = 'u'
	LOOP
		EXECUTE format('ALTER TABLE %s DROP CONSTRAINT %I', item.owner, item.conname);
		keys := keys || format('ALTER TABLE %s ADD CONSTRAINT %I %s', item.owner, item.conname, item.definition);
		COMMIT;
	END LOOP;
	FOR item IN SELECT oid::regclass AS name FROM pg_class WHERE relkind = 'r' AND relpersistence = 'u' LOOP
		EXECUTE format('ALTER TABLE %s SET LOGGED', item.name);
		COMMIT;
	END LOOP;
	FOREACH restore IN ARRAY keys LOOP
		EXECUTE restore;
		COMMIT;
	END LOOP;
END $$`
