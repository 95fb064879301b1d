//go:build !cgo

package sqltool

import (
	wasm "github.com/wasilibs/go-pgquery"
	"github.com/wasilibs/go-pgquery/parser"
)

type syntaxError = parser.Error

var (
	parseToJSON = wasm.ParseToJSON
	parseToTree = wasm.Parse
	deparse     = wasm.Deparse
)
