//go:build cgo

package syntax

import (
	pg_query "github.com/pganalyze/pg_query_go/v6"
	"github.com/pganalyze/pg_query_go/v6/parser"
)

type parserError = parser.Error

var (
	scan        = pg_query.Scan
	parseToJSON = pg_query.ParseToJSON
	parseToTree = pg_query.Parse
	deparse     = pg_query.Deparse
)
