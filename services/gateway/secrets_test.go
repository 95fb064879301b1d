package gateway

import (
	"cmp"
	"net/url"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/agent"
)

func TestOnlyWhatCannotBeChanceIsHiddenInAQuery(t *testing.T) {
	const given = "customer_order_summary(id, status)"
	for _, c := range []struct{ address, sent, forScoring, forRecord string }{
		{"http://h/v1/generate?status=completed&n=1000", "generate WHERE status=completed LIMIT 1000", "",
			"[secret] WHERE [secret] LIMIT [secret]"},
		{"http://h/text2sql-agent/generateSqlQuery", "text2sql-agent generateSqlQuery", "", "[secret] [secret]"},
		{"http://h/revenue_by_month", "total/revenue_by_month", "", "total[secret]"},
		{"http://h?city=San%20Francisco", "city = 'San Francisco'", "", "city = '[secret]'"},
		{"http://h?key=1&zipcode=10001", "key=1 AND zipcode=10001", "", "[secret] AND [secret]"},
		{"http://h/answer?chart=line", "The answer is a line", "", ""},
		{"http://h/v1/a?n=5", "v1 a 5, /v1 n=5", "", "v1 a 5, [secret] [secret]"},
		{"http://h?k=Zq7ab", "?k=Zq7ab {'k': 'Zq7ab'}", "[secret] {'k': 'Zq7ab'}", "[secret] {'k': '[secret]'}"},
		{"http://h?a=1&t=Zq7x9K2", "&t=Zq7x9K2 Zq7x9K2", "[secret] Zq7x9K2", "[secret] [secret]"},
		{"http://h/zqhookwordsx", "//h/zqhookwordsx zqhookwordsx", "[secret] zqhookwordsx", "[secret] [secret]"},
		{"http://h/hook?k=word", "POST /hook?k=word", "POST [secret]", "POST [secret]"},
		{"http://h/customer_order_summary", "FROM Customer_Order_Summary", "", ""},
		{"http://h/text2sql", "a text2sql agent", "", "a [secret] agent"},
		{"http://me:admin@h", "role = 'admin'", "", "role = '[secret]'"},
		{"http://me:status@h", "status, me:status", "status, [secret]", "status, [secret]"},
		{"http://me:pw@h", "pw bWU6cHc=", "pw [secret]", "pw [secret]"},
		{"http://me:hunter2@h", "me hunter2", "me [secret]", "me [secret]"},
		{"http://tok_123@h", "tok_123", "[secret]", "[secret]"},
		{"http://h/a1b2c3d4/answer", "/a1b2c3d4/x", "[secret]/x", "[secret]/x"},
		{"http://h?clave=a1b2c3d4e5f6", "a1b2c3d4e5f6", "[secret]", "[secret]"},
		{"http://h?a1b2c3d4e5f6", "a1b2c3d4e5f6", "[secret]", "[secret]"},
		{"http://h?key=abc", "abc /?key=abc", "abc [secret]", "abc [secret]"},
	} {
		address, err := url.Parse(c.address)
		if err != nil {
			t.Fatal(err)
		}
		hide := secretsOf(address, given)
		// An empty want is the text as it was sent.
		got := [2]string{hide.forScoring(c.sent), hide.forRecord(c.sent)}
		if want := [2]string{cmp.Or(c.forScoring, c.sent), cmp.Or(c.forRecord, c.sent)}; got != want {
			t.Errorf("%s: %q became %q, want %q", c.address, c.sent, got, want)
		}
	}
}

func TestAnAnswerKeepsWhatDecidesItsScoreAndLosesTheRest(t *testing.T) {
	hide := secretsOf(&url.URL{User: url.UserPassword("me", "line"), Path: "/admin"})
	for sql, want := range map[string]string{
		"SELECT 1 -- /admin": "SELECT 1 -- [secret]", "SELECT /* admin */ 1": "SELECT /* [secret] */ 1",
		"SELECT '-- /admin'": "", "SELECT 1/admin": "", "SELECT admin FROM": "",
	} {
		got, err := replyReader{hide: hide}.read(
			[]byte(`{"sql": "` + sql + `", "chart": "line", "summary": "Sent to /admin.", "claim": "admin"}`))
		report := agent.ReportReply{Chart: "line", Summary: "Sent to [secret]. (admin)", Claim: "admin"}
		if err != nil || got.sql != cmp.Or(want, sql) || got.report != report {
			t.Errorf("%s: got %+v, %v", sql, got, err)
		}
	}
}

func TestAnExcerptCutsNoSecretInHalf(t *testing.T) {
	hide := secretsOf(&url.URL{RawQuery: "key=a1b2c3d4e5f6"})
	got := hide.excerpt([]byte(strings.Repeat(".", excerptBytes-6) + "a1b2c3d4e5f6"))
	if strings.Contains(got, "a1b2") {
		t.Errorf("the excerpt is %s", got)
	}
}
