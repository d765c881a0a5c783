package minicluster

import (
	"io"
	"net/http"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// Server is one resource manager of a cluster.
type Server struct {
	*rmtest.Server
	Address string
	ToEtcd  *rig.Link // nil on bbolt
}

// Response is what one server answered. Its Status is 0 if there was no answer.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

var withoutRedirects = &http.Client{
	Timeout:       5 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Get asks this server once, and follows no redirect.
func (s *Server) Get(path string) Response {
	req, err := http.NewRequest(http.MethodGet, s.URL+path, nil)
	if err != nil {
		return Response{}
	}
	req.Header.Set("Authorization", "Bearer "+s.Token)
	resp, err := withoutRedirects.Do(req)
	if err != nil {
		return Response{}
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return Response{Status: resp.StatusCode, Header: resp.Header, Body: string(body)}
}

// IsActive reports whether the server says that it is the active one.
func (s *Server) IsActive() bool { return s.Get("/isActive").Status == http.StatusOK }

// IsStandby reports whether the server says that it is a standby.
func (s *Server) IsStandby() bool { return s.Get("/isActive").Status == http.StatusMethodNotAllowed }
