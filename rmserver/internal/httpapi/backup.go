package httpapi

import (
	"io"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
)

// getBackup relies on [deadlineWriter] to drop a reader who stalls.
func (s *server) getBackup(r *http.Request, caller *auth.Caller) (any, error) {
	return rawReply(func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "application/gzip")
		w.Header().Set("Cache-Control", "no-store")
		out := &trackingWriter{w: w}
		err := s.service.Backup(r.Context(), caller, out)
		switch {
		case err != nil && !out.started:
			s.writeError(w, r, err)
		case err != nil:
			s.log.Error("a backup was broken off", "error", err)
			panic(http.ErrAbortHandler) // so that the client cannot take the part for the whole
		}
	}), nil
}

// trackingWriter notes whether the reply has started, after which it cannot become a refusal.
type trackingWriter struct {
	w       io.Writer
	started bool
}

func (w *trackingWriter) Write(data []byte) (int, error) {
	w.started = true
	return w.w.Write(data)
}
