//go:build !linux

package store

import (
	"errors"
	"os"
)

func preallocate(*os.File, int64) error { return errors.ErrUnsupported }

func createInMemory(string) (*os.File, error) { return nil, errors.ErrUnsupported }
