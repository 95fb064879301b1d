// Package pkg holds the source of the packages below it, from which a design's code is fingerprinted.
package pkg

import "embed"

// Source has their Go files.
//
//go:embed */*.go */*/*.go
var Source embed.FS
