package services

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/masbench/masbench/pkg"
	"github.com/masbench/masbench/proto/pb"
)

//go:embed roles/*/*.go
var roleSource embed.FS

var ownImport = regexp.MustCompile(`"github.com/masbench/masbench/pkg/([a-z/]+)"`)

func init() {
	for _, design := range Builtin().Designs {
		for _, role := range design.Roles {
			role.Code = sync.OnceValue(func() string { return codeHash(roleSource, pkg.Source, pb.Source, role.Name) })
		}
	}
}

// codeHash hashes the source of a role, of the worker that serves it, and of all that they import from pkg and proto.
func codeHash(roles, packages, messages fs.FS, role string) string {
	sum, seen := sha256.New(), map[string]bool{}
	var add func(source fs.FS, dir string)
	add = func(source fs.FS, dir string) {
		if seen[dir] {
			return
		}
		seen[dir] = true
		names, _ := fs.Glob(source, path.Join(dir, "*.go")) // The pattern is valid.
		for _, name := range names {
			if code, err := fs.ReadFile(source, name); err == nil && !strings.HasSuffix(name, "_test.go") {
				sum.Write(code)
				for _, imported := range ownImport.FindAllSubmatch(code, -1) {
					add(packages, string(imported[1]))
				}
			}
		}
	}
	add(roles, "roles/"+strings.ReplaceAll(role, "-", ""))
	add(packages, "runtime/worker")
	add(messages, ".")
	return hex.EncodeToString(sum.Sum(nil))
}
