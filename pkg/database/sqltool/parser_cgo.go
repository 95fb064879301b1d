//go:build cgo

package sqltool

import (
	pg_query "github.com/pganalyze/pg_query_go/v6"
	"github.com/pganalyze/pg_query_go/v6/parser"
)

type syntaxError = parser.Error

var (
	parseToJSON = pg_query.ParseToJSON
	parseToTree = pg_query.Parse
	deparse     = pg_query.Deparse
)
