package page

import (
	"html/template"
	"testing"
)

func TestTextIsSetApartAndStaysText(t *testing.T) {
	for _, c := range []struct{ got, want template.HTML }{
		{Own("מה היתרה (-5) ב-2025 <i>?"), `<bdi dir="rtl">מה היתרה (<bdi dir="ltr">-5</bdi>) ב-2025 &lt;i&gt;?</bdi>`},
		{Own("Is תל אביב -5 <i>, or more?"), `Is <bdi dir="rtl">תל אביב</bdi> -5 &lt;i&gt;, or more?`},
		{Own("`masbench review`"), "`masbench review`"},
		{prose("`masbench review <i>` shows `a`."), "<code>masbench review &lt;i&gt;</code> shows `a`."},
		{prose("Add `--reuse 1`"), "Add <code>--reuse 1</code>"},
		{prose("mas@…<8b wins"), `mas<span class="unbroken">@…&lt;</span>8b wins`},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}
