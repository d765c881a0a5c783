package client_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

var moved = says(200, `{"queue":"root.etl"}`)

func hangsUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func breaksOff(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Length", "100")
	_, _ = io.WriteString(w, `{"queue":`)
	_ = http.NewResponseController(w).Flush()
	hangsUp(w, r)
}

func redirectsTo(p *peer, status int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, p.URL+r.RequestURI, status) }
}

func move(t *testing.T, c *client.Client) {
	t.Helper()
	if queue, err := c.Move(t.Context(), "a", "etl"); queue != "root.etl" || err != nil {
		t.Errorf("got %q, %v", queue, err)
	}
}

func TestUnansweredRequestIsRepeatedAsItWasOnTheNextEndpoint(t *testing.T) {
	unknownHost := listen(t, moved)
	for name, fault := range map[string]http.HandlerFunc{
		"no reply": hangsUp, "half a reply": breaksOff, "bad gateway": says(502, "<html>"), "gateway timeout": says(504, ""),
		"stopping": says(503, `{"RemoteException":{"code":"UNAVAILABLE"}}`), "standby": redirectsTo(unknownHost, 307),
		"standby that knows no active": knowsNoActive, "old standby": oldStandbyFor(unknownHost),
		"old standby that gave up": says(200, "There is no active RM right now."),
	} {
		t.Run(name, func(t *testing.T) {
			cfg := client.Config{User: "alice", Token: "abc"}
			only := listen(t, fault, moved)
			move(t, connect(t, cfg, only))

			first, second := listen(t, fault), listen(t, moved)
			c := connect(t, cfg, first, second)
			move(t, c)
			move(t, c) // stays with the one that works
			want := first.requests()
			want = append(want, want...)
			if !reflect.DeepEqual(only.requests(), want) || !reflect.DeepEqual(second.requests(), want) {
				t.Errorf("got %v and %v, want each to be %v", only.requests(), second.requests(), want)
			}
		})
	}
	if got := unknownHost.requests(); len(got) > 0 {
		t.Errorf("a host that nobody configured got %v", got)
	}
}

func TestRedirectIsNeverFollowed(t *testing.T) {
	unknownHost := listen(t, moved)
	for status, want := range map[int]int{301: 301, 302: 302, 303: 303, 307: 503, 308: 308} {
		_, err := connect(t, client.Config{Token: "abc", Retries: 1}, listen(t, redirectsTo(unknownHost, status))).App(t.Context(), "a")
		e, ok := errors.AsType[*api.Error](err)
		if !ok || e.Status != want || !strings.Contains(e.Message, unknownHost.URL) || len(unknownHost.requests()) > 0 {
			t.Errorf("%d: got %v, and the target got %v", status, err, unknownHost.requests())
		}
	}
}

func TestRetriesAreBoundedAndTheErrorNamesTheEndpoint(t *testing.T) {
	for retries, want := range map[int]int{-1: 1, 2: 3} {
		p := listen(t, hangsUp)
		_, err := connect(t, client.Config{Retries: retries}, p).Info(t.Context())
		if err == nil || !strings.Contains(err.Error(), "no answer from "+p.URL) || api.CodeOf(err) != "" || len(p.requests()) != want {
			t.Errorf("%d retries: got %v after %d requests, want %d", retries, err, len(p.requests()), want)
		}
	}
}

func TestCancellingEndsTheRetries(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p := listen(t, hangsUp, func(w http.ResponseWriter, r *http.Request) {
		cancel()
		hangsUp(w, r)
	})
	if _, err := connect(t, client.Config{}, p).Info(ctx); !errors.Is(err, context.Canceled) || len(p.requests()) != 2 {
		t.Errorf("got %v after %d requests", err, len(p.requests()))
	}
}

func TestUntrustedCertificateIsNotTriedAgain(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(moved)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	defer server.Close()
	_, err := connect(t, client.Config{Endpoints: []string{server.URL}}).Info(t.Context())
	if err == nil || !strings.Contains(err.Error(), "certificate") || connections.Load() != 1 {
		t.Errorf("got %v after %d connections", err, connections.Load())
	}
	move(t, connect(t, client.Config{Endpoints: []string{server.URL}, Transport: server.Client().Transport}))
}

func TestRefusalHasACodeAndOneReadableLineAndIsNotRepeated(t *testing.T) {
	thrown := func(fields string) string { return `{"RemoteException":{` + fields + `}}` }
	for _, c := range []struct {
		status int
		body   string
		code   api.Code
		text   string
	}{
		{409, thrown(`"code":"CONFLICT","field":"id","message":"taken"`), api.CodeConflict, "id: taken"},
		{429, thrown(`"code":"TOO_EARLY","message":"wait","retryAfterMs":5`), api.CodeTooEarly, "wait"},
		{502, thrown(`"code":"NODE_UNREACHABLE","message":"silent"`), api.CodeNodeUnreachable, "silent"},
		{400, "first\n  second\n", api.CodeInvalid, "first second"},
		{401, "<html>Who?</html>", api.CodeUnauthenticated,
			"answered 401 Unauthorized; set user or YARN_USER, and the credential that this cluster takes"},
		{401, thrown(`"exception":"AuthorizationException","message":"User bob not authorized for post"`),
			api.CodeForbidden, "not authorized for post"},
		{400, `{"servlet":"default","message":"No &quot;header&quot;","url":"/a","status":"400"}`,
			api.CodeInvalid, `answered 400 Bad Request: No "header"`},
		{403, "<html><title>Error 403\nKeep out</title><body>\n<h2>Much else</h2>",
			api.CodeForbidden, "answered 403 Forbidden: Error 403 Keep out"},
		{403, "<html><title>403 Forbidden</title>", api.CodeForbidden, "answered 403 Forbidden"},
		{407, "<html>", api.CodeInternal, "list this host in no_proxy or NO_PROXY"},
		{500, thrown(`"message":"It broke\n\tat org.Main.run(Main.java:1)"`), api.CodeInternal, "It broke"},
		{500, "red\x1b[31m\r\nalert", api.CodeInternal, "red [31m alert"},
		{403, strings.Repeat("x", 2000), api.CodeForbidden, "x…"},
		{404, thrown(`"code":"NOT_FOUND","message":"gone"`), api.CodeNotFound, "gone"},
		{404, "<html>No page</html>", api.CodeNoRoute, "answered 404 Not Found"},
		{405, "", api.CodeMethodNotAllowed, "answered 405 Method Not Allowed"},
		{413, "<html>", api.CodeBodyTooLarge, "answered 413 Request Entity Too Large"},
		{500, "", api.CodeInternal, "answered 500 Internal Server Error"},
		{503, thrown(`"exception":"Odd"`), api.CodeInternal, `no cause but "Odd"`},
	} {
		p := listen(t, says(c.status, c.body))
		_, err := connect(t, client.Config{}, p).App(t.Context(), "a")
		e, ok := errors.AsType[*api.Error](err)
		if !ok || e.Code != c.code || e.Status != c.status || !strings.HasSuffix(e.Error(), c.text) || len(p.requests()) != 1 {
			t.Errorf("%d %.60s: got %#v after %d requests, want %s with %q", c.status, c.body, err, len(p.requests()), c.code, c.text)
		}
	}
}
