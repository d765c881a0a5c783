package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// migratedFormat is that of release 0.1.0. It is migrated when a server starts on it.
const migratedFormat = 2

// formatError refuses a store or a backup whose format this release does not read.
type formatError struct {
	what   string
	format int
}

func (e *formatError) Error() string {
	if e.format > record.Format {
		return fmt.Sprintf("%s has format %d, and this rmserver reads up to %d; run the newer rmserver that wrote it",
			e.what, e.format, record.Format)
	}
	return fmt.Sprintf("%s has format %d, which predates the first release; open it once with rmserver 0.1.0, which upgrades it",
		e.what, e.format)
}

// checkFormat returns a [formatError] unless this release reads the format. Format 0
// is that of a store that nothing has been written to.
func checkFormat(what string, format int) error {
	if format != 0 && format != migratedFormat && format != record.Format {
		return &formatError{what, format}
	}
	return nil
}

// readFormatFile returns the checked format of a data directory, or 0 for an unused one.
// Call it before reading anything else: another format may not have the same files.
func readFormatFile(dir string) (int, error) {
	path := filepath.Join(dir, formatFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, fmt.Errorf("cannot read the data directory: %w", err)
	}
	format, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || format < 1 {
		return 0, fmt.Errorf("%s does not hold a format number; check that --data-dir is a data directory of rmserver serve", path)
	}
	return format, checkFormat("the data directory "+dir, format)
}
