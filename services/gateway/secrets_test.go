package gateway

import (
	"cmp"
	"net/url"
	"strings"
	"testing"
)

func TestOnlyWhatCannotBeChanceIsHiddenInAQuery(t *testing.T) {
	const given = "customer_order_summary(id, status)"
	for _, c := range []struct{ address, sent, harmless, forRecord string }{
		{"http://h/v1/generate?status=completed&n=1000", "generate WHERE status=completed LIMIT 1000", "", ""},
		{"http://h/customer_order_summary", "FROM Customer_Order_Summary", "", ""},
		{"http://h/text2sql", "a text2sql agent", "", "a [secret] agent"},
		{"http://me:admin@h", "role = 'admin'", "", "role = '[secret]'"},
		{"http://me:status@h", "status, me:status", "status, [secret]", "status, [secret]"},
		{"http://me:pw@h", "pw bWU6cHc=", "pw [secret]", "pw [secret]"},
		{"http://me:hunter2@h", "me hunter2", "me [secret]", "me [secret]"},
		{"http://tok_123@h", "tok_123", "[secret]", "[secret]"},
		{"http://h/a1b2c3d4/answer", "/a1b2c3d4/answer", "[secret]/answer", "[secret]/answer"},
		{"http://h?clave=a1b2c3d4e5f6", "a1b2c3d4e5f6", "[secret]", "[secret]"},
		{"http://h?a1b2c3d4e5f6", "a1b2c3d4e5f6", "[secret]", "[secret]"},
		{"http://h?key=abc", "abc /?key=abc", "abc /?[secret]", "abc /?[secret]"},
	} {
		address, err := url.Parse(c.address)
		if err != nil {
			t.Fatal(err)
		}
		hide := secretsOf(address, given)
		// An empty want is the text as it was sent.
		got := [2]string{hide.harmless(c.sent), hide.forRecord(c.sent)}
		if want := [2]string{cmp.Or(c.harmless, c.sent), cmp.Or(c.forRecord, c.sent)}; got != want {
			t.Errorf("%s: %q became %q, want %q", c.address, c.sent, got, want)
		}
	}
}

func TestASummaryKeepsItsClaimAndAnExcerptCutsNoSecretInHalf(t *testing.T) {
	hide := secretsOf(&url.URL{User: url.UserPassword("me", "admin"), RawQuery: "key=a1b2c3d4e5f6"})
	if got := hide.summary("Most are admin.", "admin"); got != "Most are admin." {
		t.Errorf("the summary is %q", got)
	}
	if got := hide.summary("7, for admin.", "7"); got != "7, for [secret]." {
		t.Errorf("the summary is %q", got)
	}
	got := hide.excerpt([]byte(strings.Repeat(".", excerptBytes-6) + "a1b2c3d4e5f6"))
	if strings.Contains(got, "a1b2") {
		t.Errorf("the excerpt is %s", got)
	}
}
