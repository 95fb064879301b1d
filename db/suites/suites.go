// Package suites holds the built-in suites, in the format that users write.
package suites

import "embed"

// Files holds each suite as NAME.yaml, and the scripts that it names.
//
//go:embed sales*.yaml sales*/*.sql warehouse.yaml warehouse/*.sql
var Files embed.FS

// Starter is the commented suite that "masbench init" writes.
//
//go:embed starter.yaml
var Starter string

// Names lists the built-in suites.
var Names = []string{"sales", "sales-full", "warehouse"}
