package testenv_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEachDatabaseIsEmpty(t *testing.T) {
	for range 2 {
		conn, err := pgx.Connect(t.Context(), testenv.Postgres(t))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := conn.Exec(t.Context(), "CREATE TABLE only_once (n int)"); err != nil {
			t.Error(err)
		}
		conn.Close(t.Context())
	}
}
