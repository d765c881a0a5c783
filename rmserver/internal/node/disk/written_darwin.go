package disk

import (
	"errors"
	"time"
)

// Now reads the clock that dates files.
func Now() time.Time { return time.Now() }

// Files finds none, because macOS has no /proc.
func (Writer) Files([]int, Device) []WrittenFile { return nil }

// Empty is not supported.
func (WrittenFile) Empty() error { return errors.ErrUnsupported }
