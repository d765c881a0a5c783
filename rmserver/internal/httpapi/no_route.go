package httpapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
)

// noRoute answers every request that matches no route.
func (s *server) noRoute(r *http.Request, _ *auth.Caller) (any, error) {
	methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete}
	allowed := slices.DeleteFunc(methods, func(method string) bool {
		_, pattern := s.mux.Handler(&http.Request{Method: method, URL: r.URL, Host: r.Host})
		return pattern == "/"
	})
	if len(allowed) == 0 {
		return nil, unknownPath(r.URL.Path)
	}
	return rawReply(func(w http.ResponseWriter) {
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		writeRefusal(w, api.Errorf(api.CodeMethodNotAllowed, "", "%q does not take %s; use %s",
			r.URL.Path, r.Method, strings.Join(allowed, " or ")))
	}), nil
}

// unknownPath says why there is nothing at a path, and what to do instead.
func unknownPath(path string) error {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, api.BasePath+"/"), "/")
	remedy := "its API begins at " + api.BasePath
	switch first {
	case "reservation":
		remedy = "it has no reservations, so guarantee the resources with a queue's capacity"
	case "delegation-token":
		remedy = "it has no delegation tokens, so make a token with rmserver token create"
	case "get-node-labels", "get-rm-node-labels", "get-node-to-labels", "label-mappings":
		remedy = "read nodeLabels in " + api.BasePath + "/nodes"
	case "add-node-labels", "remove-node-labels", "replace-node-to-labels":
		remedy = "a node takes its label from rmserver node --label"
	case "userinfo":
		remedy = "read " + api.BasePath + "/whoami"
	case "queues":
		remedy = "read queueAcls in " + api.BasePath + "/scheduler"
	default:
		if strings.HasPrefix(path, api.BasePath+"/") {
			remedy = "the guide REST API lists its routes"
		}
	}
	return api.Errorf(api.CodeNoRoute, "", "rmserver does not serve %q; %s", path, remedy)
}
