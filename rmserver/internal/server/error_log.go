package server

import (
	"log"
	"log/slog"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
)

// newErrorLog returns the log for net/http. It limits the lines about failed handshakes, which anyone can cause.
func newErrorLog(to *slog.Logger) *log.Logger { return log.New(&errorLog{to: to}, "", 0) }

type errorLog struct {
	to    *slog.Logger
	limit flowcontrol.LogLimit[bool] // keyed so that handshakes cannot crowd out a panic
}

func (l *errorLog) Write(line []byte) (int, error) {
	text := strings.TrimSpace(string(line))
	isHandshake := strings.Contains(text, "TLS handshake")
	if isHandshake {
		const maxBytes = 1024 // the rest would quote the client
		text = text[:min(len(text), maxBytes)]
	}
	if omitted, ok := l.limit.Allow(isHandshake, time.Now()); ok {
		l.to.Warn(text, omitted)
	}
	return len(line), nil
}
