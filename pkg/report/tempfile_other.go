//go:build !linux

package report

import (
	"errors"
	"os"
)

func createUnnamed(_, _ string) (*os.File, error) { return nil, errors.ErrUnsupported }

func link(*os.File, string) error { return errors.ErrUnsupported }
