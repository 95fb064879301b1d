package services

import (
	"testing"
	"testing/fstest"

	"github.com/masbench/masbench/pkg"
	"github.com/masbench/masbench/proto/pb"
)

func TestARolesCodeHashFollowsWhatItImports(t *testing.T) {
	hashWith := func(changed string) string {
		files := fstest.MapFS{}
		for name, code := range map[string]string{
			"roles/sqlagent/role.go": `import "github.com/masbench/masbench/pkg/agent"`,
			"agent/turn.go":          `import "github.com/masbench/masbench/pkg/model/chat"`,
			"model/chat/client.go":   "", "runtime/worker/step.go": "", "brief.go": "",
			"agent/turn_test.go": "", "roles/critic/role.go": "", "eval/grade/grade.go": "",
		} {
			if name == changed {
				code += "// Changed."
			}
			files[name] = &fstest.MapFile{Data: []byte(code)}
		}
		return codeHash(files, files, files, "sql-agent")
	}
	for name, matters := range map[string]bool{
		"roles/sqlagent/role.go": true, "model/chat/client.go": true, "runtime/worker/step.go": true, "brief.go": true,
		"agent/turn_test.go": false, "roles/critic/role.go": false, "eval/grade/grade.go": false,
	} {
		if changed := hashWith(name) != hashWith(""); changed != matters {
			t.Errorf("a change to %s changes the hash: %v", name, changed)
		}
	}
}

func TestEveryRolesSourceIsFound(t *testing.T) {
	none := codeHash(roleSource, pkg.Source, pb.Source, "missing")
	for _, design := range Builtin().Designs {
		for _, role := range design.Roles {
			if role.Code() == none {
				t.Errorf("no folder of services/roles is named for %s", role.Name)
			}
		}
	}
}
