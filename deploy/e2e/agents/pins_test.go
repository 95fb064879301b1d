//go:build unix

package agents

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

// refusing310 prints the installed packages that do not accept Python 3.10, and exits with 1 if there are any.
const refusing310 = `
import importlib.metadata, sys
from packaging.specifiers import SpecifierSet
sys.exit(" ".join(d.name for d in importlib.metadata.distributions()
    if "3.10.12" not in SpecifierSet(d.metadata.get("Requires-Python") or "")) or 0)
`

func TestThePythonExamplesPinsAcceptPython310(t *testing.T) {
	buildExamples(t)
	python := filepath.Join(harness.Root(), "examples", "python", ".venv", "bin", "python")
	if out, err := exec.CommandContext(t.Context(), python, "-c", refusing310).CombinedOutput(); err != nil {
		t.Errorf("these need a newer Python: %s", out)
	}
}
