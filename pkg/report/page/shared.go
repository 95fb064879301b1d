package page

import (
	"html/template"
	"strings"

	"github.com/masbench/masbench/pkg/report/summary"
)

// Style returns report.html's style sheet, which `masbench view` gives its own pages too.
func Style() string { return style }

// Card returns a table as report.html shows it, or nothing if it has no rows.
func Card(table summary.Table) (template.HTML, error) {
	page, err := template.New("page").Funcs(functions()).Parse(layout)
	if err != nil {
		return "", err
	}
	var html strings.Builder
	err = page.ExecuteTemplate(&html, "card", table)
	return template.HTML(html.String()), err //nolint:gosec // A template has escaped it.
}
