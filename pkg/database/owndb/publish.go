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

// publish makes every row readable, gathers statistics, and puts all schemas on the search path, after any that a
// script chose. The grants go to PUBLIC, so that the right to connect is all that a reader role needs.
// It commits after each table, since one transaction can hold only so many locks.
const publish = `DO $$
DECLARE
	item record;
	path text := (SELECT substr(setting, length('search_path=') + 1)
		FROM pg_db_role_setting, unnest(setconfig) setting
		WHERE setdatabase = (SELECT oid FROM pg_database WHERE datname = current_database())
			AND setting LIKE 'search_path=%');
BEGIN
	FOR item IN SELECT nspname, nspowner FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
		ORDER BY nspname <> 'public', nspname
	LOOP
		path := concat_ws(', ', nullif(path, '""'), quote_ident(item.nspname));
		IF pg_has_role(item.nspowner, 'USAGE') THEN
			EXECUTE format('GRANT USAGE ON SCHEMA %I TO PUBLIC', item.nspname);
		END IF;
	END LOOP;
	IF path IS NOT NULL THEN
		EXECUTE format('ALTER DATABASE %I SET search_path = %s', current_database(), path);
	END IF;
	FOR item IN SELECT oid::regclass AS name, relkind, relrowsecurity FROM pg_class
		WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'f') AND relpersistence <> 't'
			AND pg_has_role(relowner, 'USAGE')
	LOOP
		EXECUTE format('GRANT SELECT ON %s TO PUBLIC', item.name);
		IF item.relrowsecurity THEN
			EXECUTE format('ALTER TABLE %s DISABLE ROW LEVEL SECURITY', item.name);
		END IF;
		IF item.relkind IN ('r', 'p', 'm') THEN
			EXECUTE format('ANALYZE %s', item.name);
		END IF;
		COMMIT;
	END LOOP;
END $$`
