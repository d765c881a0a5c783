package httpapi

import (
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
)

func (s *server) getBackup(r *http.Request, caller *auth.Caller) (any, error) {
	return partsReply(func(w http.ResponseWriter) error {
		w.Header().Set("Content-Type", "application/gzip")
		w.Header().Set("Cache-Control", "no-store")
		return s.service.Backup(r.Context(), caller, w)
	}), nil
}
