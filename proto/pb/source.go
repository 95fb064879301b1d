package pb

import "embed"

// Source has the package's Go files. Some write parts of prompts, so they belong to a design's code.
//
//go:embed *.go
var Source embed.FS
