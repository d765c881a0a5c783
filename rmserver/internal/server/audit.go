package server

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

// openAudit returns where audit lines go.
func openAudit(cfg Config) (slog.Handler, error) {
	if cfg.AuditLog == "" {
		return cfg.Log.Handler(), nil
	}
	file := &auditFile{path: cfg.AuditLog}
	if _, err := file.Write(nil); err != nil && !fileutil.IsFull(err) {
		return nil, fmt.Errorf("cannot write the audit log: %w; choose another file with --audit-log", err)
	}
	return slog.NewJSONHandler(file, nil), nil
}

// maxUnwrittenAudit bounds the lines that wait in memory for a full disk.
const maxUnwrittenAudit = 4 << 20

// auditFile is opened for each write, so it can be rotated by renaming it.
// That costs far less than the commit that each line follows. Its handler serializes the writes.
type auditFile struct {
	path string
	// unwritten is the lines that found the disk full, and go before the next one. The
	// server's log gets them too, but may well be on the same disk.
	unwritten []byte
}

func (a *auditFile) Write(line []byte) (int, error) {
	lines := append(a.unwritten, line...) //nolint:gocritic // it is assigned below
	err := appendWhole(a.path, lines)
	if err == nil {
		a.unwritten = nil
		return len(line), nil
	}
	if fileutil.IsFull(err) && len(lines) <= maxUnwrittenAudit {
		a.unwritten = lines
	}
	return 0, err
}

// appendWhole appends all of data or nothing, so that the file never has half a line.
func appendWhole(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	n, err := f.Write(data)
	if err != nil && n > 0 {
		if info, statErr := f.Stat(); statErr == nil {
			_ = f.Truncate(info.Size() - int64(n))
		}
	}
	return errors.Join(err, f.Close())
}
