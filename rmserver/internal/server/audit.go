package server

import (
	"fmt"
	"log/slog"
	"os"
)

// openAudit returns where audit lines go.
func openAudit(cfg Config) (slog.Handler, error) {
	if cfg.AuditLog == "" {
		return cfg.Log.Handler(), nil
	}
	file := appendOnlyFile(cfg.AuditLog)
	if _, err := file.Write(nil); err != nil {
		return nil, fmt.Errorf("cannot write the audit log: %w; choose another file with --audit-log", err)
	}
	return slog.NewJSONHandler(file, nil), nil
}

// appendOnlyFile is opened for each write, so it can be rotated by renaming it.
// That costs far less than the commit that each line follows.
type appendOnlyFile string

func (path appendOnlyFile) Write(line []byte) (int, error) {
	f, err := os.OpenFile(string(path), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	n, err := f.Write(line)
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return n, err
}
