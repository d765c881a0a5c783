// Package webhdfs serves as much of Hadoop's WebHDFS as Spark, Flink and MapReduce need to stage their files.
//
// It is a thin front end: which paths exist, whose they are and how long they live is for package
// service to say. Every request carries a Hadoop token in the parameter delegation, so no URL is logged.
package webhdfs

import (
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// prefix comes before the path of a file.
const prefix = "/webhdfs/v1"

// Matches reports whether a request is for this front end.
func Matches(r *http.Request) bool { return strings.HasPrefix(r.URL.Path+"/", prefix+"/") }

type server struct {
	service *service.Service
	connOf  func(*http.Request) *flowcontrol.Conn

	log          *slog.Logger
	failureLimit flowcontrol.LogLimit[struct{}]
}

// New returns the handler of the requests that [Matches] accepts. connOf gives a request's connection.
func New(svc *service.Service, connOf func(*http.Request) *flowcontrol.Conn, log *slog.Logger) http.Handler {
	return &server{service: svc, connOf: connOf, log: log}
}

// request is an authenticated request on one path.
type request struct {
	*http.Request
	w      http.ResponseWriter
	caller *auth.Caller
	path   string
	params url.Values
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	req := &request{Request: r, w: w, path: path.Join("/", strings.TrimPrefix(r.URL.Path, prefix)), params: r.URL.Query()}
	send, err := s.run(req)
	if err == nil {
		err = send()
	}
	if err != nil {
		s.refuse(req, err)
	}
}

// run takes a request through the steps of package flowcontrol, up to the one that goes at the client's pace.
func (s *server) run(r *request) (reply, error) {
	token, err := hadooptoken.ParseURL(r.params.Get("delegation"))
	if err != nil {
		return nil, auth.UnknownHadoopToken()
	}
	r.caller, err = s.service.AuthenticateHadoop(token.Identifier, token.Password, r.RemoteAddr)
	if err != nil {
		return nil, err
	}
	if err := s.service.Authorize(r.caller, service.UsersAndContainers, service.Target{}); err != nil {
		return nil, err
	}
	principal := s.service.Principal(r.caller, service.UsersAndContainers, service.Target{})
	if err := s.connOf(r.Request).Claim(principal); err != nil {
		r.w.Header().Set("Connection", "close")
		return nil, err
	}
	name := r.Method + " " + strings.ToUpper(r.params.Get("op"))
	op, known := operations[name]
	if !known {
		return nil, api.Errorf(api.CodeUnsupported, "",
			"rmserver stores only what a job stages, and does not serve %.64q; write file:/// and the whole path for other files", name)
	}
	endTurn, err := s.service.Flow().AwaitTurn(r.Context(), principal, op.cost)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	return op.handle(s, r)
}

// flag reports whether a parameter is true.
func (r *request) flag(name string) bool { return strings.EqualFold(r.params.Get(name), "true") }
