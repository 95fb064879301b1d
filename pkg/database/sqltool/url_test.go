package sqltool

import (
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

func TestMalformedURLsShowNoPassword(t *testing.T) {
	for _, address := range []string{
		"postgres://u:s3cret@h:port/d", "postgres://u:a@s3cret@h/d", "postgres://u:12/s3cret@h/d",
		"postgres://u:s3cret%zz@h/d",
		"postgres://u:s3cret/d", "postgresql+psycopg2://u:s3cret@h/d?sslmode=disable", "u:s3cret@h/d",
		"host=h password=a s3cret",
		"jdbc:postgresql://h/d?password=s3cret", "postgres://u:s3cret@h/d?sslmode=maybe", "postgres://u:s3cret@{db}.test/d",
	} {
		_, err := ParseURL("DATABASE_URL", address, "name")
		if !usererr.Is(err) || strings.Contains(err.Error()+Describe(address), "s3cret") ||
			!strings.Contains(err.Error(), "DATABASE_URL") {
			t.Errorf("%s: got %v, described as %s", address, err, Describe(address))
		}
	}
}

func TestConnectionErrorsAreOneClearLine(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		address, database, want string
		waitingHelps            bool
	}{
		{"", "", "set DATABASE_URL (or --database)", false},
		{f.templateURL(), "", "names no database", false},
		{f.templateURL(), "absent", `database "absent" does not exist`, false},
		{strings.Replace(f.roleURL, testPassword, testPassword+"x", 1), "", "password authentication failed", false},
		{"postgres://u:" + testPassword + "@/d?host=" + t.TempDir(), "", "no such file", true},
	} {
		err := newTool(t, Config{UserURL: c.address, OwnURL: f.roleURL}).Verify(t.Context(), &pb.Database{Name: c.database})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), testPassword) ||
			strings.Contains(err.Error(), "\n") || Unavailable(err) != c.waitingHelps || usererr.Is(err) == c.waitingHelps {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
	if err := newTool(t, Config{OwnURL: f.roleURL}).Verify(t.Context(), &pb.Database{Own: true}); err != nil {
		t.Error(err)
	}
}

func TestFingerprintIsOfThePlaceAndRole(t *testing.T) {
	base := Fingerprint("postgres://u:one@h/{db}")
	for address, same := range map[string]bool{
		"postgresql://u:two@h:5432/{db}?sslmode=disable": true, "host=h user=u dbname={db}": true,
		"postgres://v@h/{db}": false, "postgres://u@g/{db}": false, "postgres://u@h:1/{db}": false, "postgres://u@h/d": false,
	} {
		if (Fingerprint(address) == base) != same {
			t.Errorf("%s: want same = %t", address, same)
		}
	}
	if Fingerprint("") != "" {
		t.Error("no URL has a fingerprint")
	}
}
