//go:build unix

package agents

import (
	"os/exec"
	"testing"
)

// refusing310 prints the installed packages that do not accept Python 3.10, and exits with 1 if there are any.
// NumPy has a second pin, since no release has wheels for both Python 3.10 and 3.14.
const refusing310 = `
import importlib.metadata, sys
from packaging.specifiers import SpecifierSet
sys.exit(" ".join(d.name for d in importlib.metadata.distributions()
    if d.name != "numpy" and "3.10.12" not in SpecifierSet(d.metadata.get("Requires-Python") or "")) or 0)
`

func TestThePythonExamplesPinsAcceptPython310(t *testing.T) {
	buildExamples(t)
	if out, err := exec.CommandContext(t.Context(), python(), "-c", refusing310).CombinedOutput(); err != nil {
		t.Errorf("these need a newer Python: %s", out)
	}
}
