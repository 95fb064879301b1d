package report

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// createUnnamed opens a file in dir that vanishes with the process unless it is linked. Errors call it name.
// It fails on a file system without O_TMPFILE, and where /proc is not mounted.
func createUnnamed(dir, name string) (*os.File, error) {
	if _, err := os.Stat(descriptors); err != nil {
		return nil, err
	}
	fd, err := unix.Open(dir, unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

const descriptors = "/proc/self/fd/"

// link gives an unnamed file a name, in the way that open(2) describes.
func link(file *os.File, path string) error {
	open := descriptors + strconv.Itoa(int(file.Fd()))
	err := unix.Linkat(unix.AT_FDCWD, open, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	if err != nil {
		return &os.PathError{Op: "link", Path: path, Err: err}
	}
	return nil
}
