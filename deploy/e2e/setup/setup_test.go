//go:build unix

// Package setup tests the Makefile and deploy/setup.sh on a PATH of stand-ins for Python, apt and the like.
package setup

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

// machine is a copy of the Makefile and the script, with a PATH of two folders: first and last.
type machine struct {
	*testing.T
	dir string
}

func newMachine(t *testing.T) machine {
	m := machine{t, t.TempDir()}
	for _, path := range []string{
		"Makefile", "deploy/setup.sh", "examples/python/requirements.txt", "deploy/bench/package.json",
		"deploy/bench/package-lock.json",
	} {
		text, err := os.ReadFile(filepath.Join(harness.Root(), path))
		m.must(err)
		m.write(path, string(text))
	}
	for _, name := range []string{"make", "mkdir", "cp", "touch"} {
		path, err := exec.LookPath(name)
		m.must(err)
		m.program("last/"+name, fmt.Sprintf(`exec %q "$@"`, path))
	}
	m.program("last/id", "echo 1000")
	m.program("last/go", "")
	return m
}

func (m machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m machine) write(path, text string) {
	path = filepath.Join(m.dir, path)
	m.must(os.MkdirAll(filepath.Dir(path), 0o755))
	m.must(os.WriteFile(path, []byte(text), 0o755))
}

func (m machine) program(path, script string) { m.write(path, "#!/bin/sh\n"+script+"\n") }

// python stands in for Python 3.minor. Its pip prints the version.
func (m machine) python(path string, minor int) {
	m.program(fmt.Sprint("pip", minor), fmt.Sprintf("echo pip of 3.%d", minor))
	m.program(path, fmt.Sprintf(`case $1:$2 in
-c:*"(3, "*) wanted=${2##*"(3, "}; [ %[1]d -ge "${wanted%%%%)*}" ] ;;
-m:venv) for dir; do :; done; mkdir -p "$dir/bin"; cp pip%[1]d "$dir/bin/pip" ;;
esac`, minor))
}

// node stands in for Node.js and its npm, which prints the version of the first node on the PATH.
func (m machine) node(dir string, major int) {
	m.program(dir+"/node", fmt.Sprintf(`if [ "$1" = -e ]; then [ %[1]d -ge 18 ]; else echo %[1]d; fi`, major))
	m.program(dir+"/npm", `echo "npm on $(node -v)"`)
}

// expect runs make, and checks whether it succeeds and what it prints. A text that starts with ! must be absent.
func (m machine) expect(target string, succeeds bool, texts ...string) {
	m.Helper()
	cmd := exec.CommandContext(m.Context(), "make", "--silent", target)
	cmd.Dir, cmd.Env = m.dir, []string{fmt.Sprintf("PATH=%[1]s/first:%[1]s/last", m.dir)}
	out, err := cmd.CombinedOutput()
	if (err == nil) != succeeds {
		m.Errorf("make %s: %v\n%s", target, err, out)
	}
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(string(out), text) == absent {
			m.Errorf("make %s: is %q absent: %v\n%s", target, text, !absent, out)
		}
	}
}

const (
	pythonAgent = "examples/python/.venv/installed"
	nodeTools   = ".cache/bench/installed"
)

func TestAnOldPythonIsPassedOver(t *testing.T) {
	m := newMachine(t)
	m.python("first/python3", 9)
	m.expect(pythonAgent, false, "please install Python 3.10 or later", "!pip of")
	m.python("last/python3.12", 12)
	m.expect(pythonAgent, true, "pip of 3.12")
}

func TestPython310IsEnough(t *testing.T) {
	m := newMachine(t)
	m.python("first/python3", 10)
	m.python("last/python3.12", 12)
	m.expect(pythonAgent, true, "pip of 3.10")
}

func TestHomebrewSuppliesANewerPython(t *testing.T) {
	m := newMachine(t)
	m.python("first/python3", 9)
	m.python("cellar/python3", 14)
	m.program("last/brew", `[ "$*" = "install python" ] && echo pouring && cp cellar/python3 last`)
	m.expect(pythonAgent, true, "installing python", "pip of 3.14")
}

func TestSnapSuppliesANewerNode(t *testing.T) {
	m := newMachine(t)
	m.node("first", 12)
	m.expect(nodeTools, false, "please install Node.js 18 or later", "!npm on")
	m.node("store", 22)
	m.program("last/apt-get", "exit 1")
	m.program("last/sudo", `case $1 in true) ;; snap) exec "$@" ;; *) exit 1 ;; esac`)
	m.program("last/snap", `[ "$*" = "install node --classic" ] && cp store/* last`)
	m.expect(nodeTools, true, "npm on 22")
}

func TestTheGoTestsRunEvenIfTheExamplesCannotBeBuilt(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{"postgres", "pgbouncer", "chromium", "chromedriver", "firefox", "prometheus"} {
		m.program("last/"+name, "")
	}
	m.program("last/go", `[ "$1" != test ] || echo "go $*"`)
	m.expect("test", false, "go test", "please install Python")
}

func TestMakeRunInstallsPostgreSQLOnlyIfMasbenchHasNone(t *testing.T) {
	m := newMachine(t)
	m.program("bin/masbench", "echo masbench ran")
	m.program("deploy/setup.sh", `echo "setup $*"; exit 1`)
	m.expect("run", true, "masbench ran", "!setup")
	m.program("last/go", `[ "$*" != "run ./deploy/findpostgres" ]`)
	m.expect("run", true, "setup postgres", "masbench ran")
}
