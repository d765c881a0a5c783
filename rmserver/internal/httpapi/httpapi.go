// Package httpapi serves Hadoop's ResourceManager REST API, and rmserver's additions to it.
//
// It is a thin front end. A handler decodes its request, calls one operation of package
// service, and returns a typed reply. Every rule, from authorization to audit, is the
// service's. The larger shapes of Hadoop's replies are in package hadoopjson.
package httpapi

import (
	"log/slog"
	"net/http"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

type server struct {
	service *service.Service
	flow    *flowcontrol.Controller
	mux     *http.ServeMux

	log          *slog.Logger
	failureLimit flowcontrol.LogLimit[struct{}]
}

// handler answers a request with a value to send as JSON, or with one of the types in
// reply.go. The reply is ignored if there is an error.
type handler func(r *http.Request, caller *auth.Caller) (any, error)

// New returns the API. A long poll returns when its request's context ends. Serve
// it behind [GuardBrowsers].
func New(svc *service.Service, log *slog.Logger) http.Handler {
	s := &server{service: svc, flow: svc.Flow(), log: log, mux: http.NewServeMux()}
	for _, rt := range s.routes() {
		method, path, _ := strings.Cut(rt.pattern, " ")
		if strings.HasPrefix(path, "//") {
			path = path[1:]
		} else {
			path = api.BasePath + path
		}
		s.mux.Handle(method+" "+path, s.serve(rt))
	}
	s.mux.Handle("/", s.serve(route{"/", service.UsersAndAgents, flowcontrol.Quick, s.noRoute}))
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Hadoop takes any path with a trailing slash, and the design paper of YARN-3813
	// writes /timeouts/. An escaped slash is part of a name.
	if path := r.URL.Path; len(path) > 1 && strings.HasSuffix(r.URL.EscapedPath(), "/") {
		r = r.Clone(r.Context())
		r.URL.Path = path[:len(path)-1]
		r.URL.RawPath = strings.TrimSuffix(r.URL.RawPath, "/")
	}
	s.mux.ServeHTTP(w, r)
}
