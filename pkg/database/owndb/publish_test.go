package owndb_test

import "testing"

func TestUnloggedTablesAreLoadedSoThatACrashKeepsTheirRows(t *testing.T) {
	f := newFixture(t, false)
	database := must(f.Load(t.Context(), "shop", script(`
		CREATE UNLOGGED TABLE a (id serial PRIMARY KEY, b int);
		CREATE UNLOGGED TABLE b (id int PRIMARY KEY, a int REFERENCES a);
		INSERT INTO a VALUES (1, 2); INSERT INTO b VALUES (2, 1);
		ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES b;`)))
	f.want(t, database, "SELECT count(*) FROM pg_class WHERE relpersistence = 'u' AND relkind = 'r'", "0")
	f.want(t, database, "SELECT count(*) FROM pg_constraint WHERE contype = 'f'", "2")
	f.want(t, database, "SELECT b.id FROM a JOIN b ON b.a = a.id", "2")
}
