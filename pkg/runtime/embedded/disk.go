package embedded

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
)

// minFreeBytes is the size of one file of PostgreSQL's write-ahead log. With less, the server may fail at any commit.
const minFreeBytes = 16 << 20

// DiskFull reports whether a write failed because the disk, or the user's share of it, is used up.
func DiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// CheckFreeSpace returns an error that says so if the state folder's disk has too little space for its servers.
// It finds out by writing 16 MiB, so it is for explaining a fault.
func CheckFreeSpace(stateDir string) error {
	if DiskFull(TryWrite(stateDir, minFreeBytes)) {
		return fmt.Errorf("the disk of the state folder %s is full", stateDir)
	}
	return nil
}

// TryWrite writes a file of the given size in a folder, and removes it.
func TryWrite(dir string, size int64) error {
	file, err := os.CreateTemp(dir, ".room")
	if err != nil {
		return err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	if os.Remove(file.Name()) != nil {
		defer os.Remove(file.Name())
	}
	_, err = io.CopyN(file, rand.Reader, size) // Zeros would take no space on a disk that compresses.
	return errors.Join(err, file.Close())
}
