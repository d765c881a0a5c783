package httpapi

import (
	"fmt"
	"net/http"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi/hadoopjson"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// Standby returns the handler of a server while another is active. activeEndpoint gives
// that one's address, or "". It asks for no token, and tells nothing of the cluster's work.
func Standby(version string, activeEndpoint func() string) http.Handler {
	info := infoReply{hadoopjson.NewClusterInfo(service.StandbyInfo(version, time.Now()))}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		path, active := r.URL.EscapedPath(), activeEndpoint()
		switch {
		case r.Method == http.MethodGet && path == api.BasePath+"/info":
			writeJSON(w, http.StatusOK, info)
		case path == "/isActive":
			writeText(w, http.StatusMethodNotAllowed, "I am not Active!")
		case active == "" || path == "" || path[0] != '/': // anything else could change the host of the Location
			w.Header().Set("Refresh", "1")
			w.Header().Set("Retry-After", "1")
			writeText(w, http.StatusTemporaryRedirect, "No server is active. Repeat the request in a second.\n")
		default:
			w.Header().Set("Location", active+r.URL.RequestURI())
			writeText(w, http.StatusTemporaryRedirect, fmt.Sprintf("This server is a standby. The active one is %s.\n", active))
		}
	})
}

// isActive is for load balancers, which check for Hadoop's status or its words.
func (s *server) isActive(*http.Request, *auth.Caller) (any, error) {
	return rawReply(func(w http.ResponseWriter) { writeText(w, http.StatusOK, "I am Active!") }), nil
}
