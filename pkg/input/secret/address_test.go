package secret

import (
	"strings"
	"testing"
)

func TestPasswordsAreHiddenAndTheRestStays(t *testing.T) {
	// Each password stands between two |.
	for _, marked := range []string{
		`no suite "postgres://me:|s3cret|@db/shop": it is no file`,
		`open /home/me/postgres:/me:|s3/c@r\"et#?|@db:5432/shop: no such file`,
		`POSTGRESQL+psycopg://me@corp:|a:b|@db and nats://n:|s3cret|@h`,
		`unknown key "postgres://me:|s3c|…"`,
		`no run "me:|s3cret|@db/shop"`,
		`"postgres://db/shop?password=|s3cret|&sslmode=disable"`,
		`host=db password=|'s3 \'cret'| user=me`,
		`{"url":"http://h:80/a","mail":"a@b.test","db":"postgres://me:|s3cret|@db"}`,
		`write postgres://USER:PASSWORD@HOST:PORT/DATABASE, or postgres://reader@db:5432/shop...`,
		`reader@db:5432/shop, single@llama3:8b, http://localhost:8000/@me`,
	} {
		parts := strings.Split(marked, "|")
		text := strings.Join(parts, "")
		for i := 1; i < len(parts); i += 2 {
			parts[i] = Mask
		}
		if got, want := HidePasswords(text), strings.Join(parts, ""); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestADatabaseAddressIsToldFromTextThatMentionsOne(t *testing.T) {
	for text, want := range map[string]bool{
		"postgresql://db/shop": true, "jdbc:postgresql://db": true, "DATABASE_URL='postgres://db'": true,
		"host=db password = x": true, "PGPASSWORD=x": true,
		"What is postgres://db for?": false, "mine=http://me:pw@h": false, "postgres/questions.csv": false,
		"mine=python agent.py postgres://db": false, "Is password=x safe?": false,
		"password = null for how many players?": false, "password=null for how many?": false, "password = null": false,
		"user = bob password = '' in which rows?": false, "host = 'a' and password = null: how many?": false,
		"postgres://db is the source of how many rows?": false, "mysql:// links, by month": false,
		"user=me password='a b' port=1": true, "password = x dbname = shop": true, "URL='host=db password=x'": true,
		"host=db password=a b": true, "postgres://me:a b@db": true, "postgres://me:pw@db/shop who buys?": true,
	} {
		if IsDatabaseAddress(text) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}
