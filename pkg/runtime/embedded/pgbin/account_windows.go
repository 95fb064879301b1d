package pgbin

import (
	"context"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// Account is the user that PostgreSQL runs as: on Windows the current one, since initdb and pg_ctl shed an
// administrator's rights themselves.
type Account struct{}

// Adopt picks the account for a server whose files are in the given folder.
func Adopt(string) (Account, error) { return Account{}, nil }

// Own gives a file or a whole folder to the account, which on Windows has it already.
func (Account) Own(string) error { return nil }

// Command prepares a program to run on a hidden console of its own, with a bare environment.
func (Account) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(environment(), "TEMP="+os.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	return cmd
}

func unicodeLocale() string { return "en-US" }
