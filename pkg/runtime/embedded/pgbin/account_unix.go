//go:build unix

package pgbin

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// Account is the user that PostgreSQL runs as. The zero value is the current one.
type Account struct {
	credential *syscall.Credential
}

// Adopt picks the account for a server whose files are in dir, and gives them to it.
// PostgreSQL refuses root, so root runs it as the folder's owner, or as nobody where that is root too.
func Adopt(dir string) (Account, error) {
	if os.Geteuid() != 0 {
		return Account{}, nil
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(dir, &stat); err != nil {
		return Account{}, &fs.PathError{Op: "stat", Path: dir, Err: err}
	}
	if stat.Uid != 0 {
		return Account{&syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}}, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return Account{}, fmt.Errorf("PostgreSQL cannot run as root, and no other account is at hand: %w", err)
	}
	uid, _ := strconv.Atoi(nobody.Uid) // decimal on every Unix
	gid, _ := strconv.Atoi(nobody.Gid)
	account := Account{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	return account, account.Own(dir)
}

// Own gives a file or a whole folder to the account.
func (a Account) Own(path string) error {
	if a.credential == nil {
		return nil
	}
	give := func(name string) error { return os.Lchown(name, int(a.credential.Uid), int(a.credential.Gid)) }
	err := filepath.WalkDir(path, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == path {
			return err
		}
		return give(name)
	})
	if err != nil {
		return err
	}
	return give(path) // last, so that Adopt repeats a hand-over that was cut short
}

// Command prepares a program to run as the account, in a session of its own and with a bare environment.
func (a Account) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = environment()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: a.credential}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return cmd
}

func unicodeLocale() string {
	if runtime.GOOS == "darwin" {
		return "en_US.UTF-8"
	}
	return "C.UTF-8"
}
