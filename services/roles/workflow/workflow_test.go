package workflow

import (
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

func TestTheMostSpecificTemplateWhoseKeywordsAllOccurWins(t *testing.T) {
	templates := []*pb.Template{
		{Name: "total", Keywords: []string{"Revenue|выручк"}},
		{Name: "monthly", Keywords: []string{"revenue|выручк", "month|месяц"}},
		{Name: "later", Keywords: []string{"revenue", "month"}},
	}
	for question, want := range map[string]string{
		"What is our REVENUE?": "total", "Revenue by month": "monthly", "Выручка по месяцам": "monthly",
		"Returns by month": "",
	} {
		if got := pick(templates, question).GetName(); got != want {
			t.Errorf("%q picks %q, want %q", question, got, want)
		}
	}
}
