package server

import (
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/webhdfs"
)

// splitWebHDFS sends the requests for WebHDFS to one handler, and the others to the rest.
func splitWebHDFS(staging, rest http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if webhdfs.Matches(r) {
			staging.ServeHTTP(w, r)
		} else {
			rest.ServeHTTP(w, r)
		}
	})
}
