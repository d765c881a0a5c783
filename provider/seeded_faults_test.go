package provider_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// faultyGateway stands between Terraform and the server, and goes wrong while a command runs.
type faultyGateway struct {
	// restarts has a value when the server should be killed and started, which only the test's goroutine may do.
	restarts chan struct{}

	mu     sync.Mutex
	faults []*fault
}

// fault begins at a request that its trigger matches, and lasts for some requests of any kind.
type fault struct {
	faultKind
	trigger faultTrigger
	// matches is how many more must come before it begins.
	matches int
	// sparesTrigger has it begin with the request after the last match.
	sparesTrigger bool
	requests      int
}

type faultTrigger struct {
	name    string
	pattern *regexp.Regexp // of a method and a route
}

var atKill = faultTrigger{"kill", regexp.MustCompile(`^PUT /apps/\w+/state$`)}

// faultTriggers favour the moments at which a mistake runs a job twice or leaves it running.
var faultTriggers = []faultTrigger{
	{"submission", regexp.MustCompile(`^POST /apps$`)},
	atKill,
	{"submission or kill", regexp.MustCompile(`^POST /apps$|^PUT /apps/\w+/state$`)},
	{"read of an application", regexp.MustCompile(`^GET /apps/\w+$`)},
	{"change", regexp.MustCompile(`^(PUT|POST) `)},
}

type faultKind struct {
	name  string
	serve func(g *faultyGateway, w http.ResponseWriter, r *http.Request, server http.Handler)
}

var startingHadoop = faultKind{"answer as a Hadoop that is starting", (*faultyGateway).answerBeforeRecovery}

var faultKinds = []faultKind{
	refusal(http.StatusTooManyRequests), refusal(http.StatusNotFound), refusal(http.StatusUnauthorized), refusal(http.StatusForbidden),
	{"lose the reply", (*faultyGateway).loseReply},
	startingHadoop,
	{"kill and restart the server", (*faultyGateway).restartServer},
}

func refusal(status int) faultKind {
	return faultKind{fmt.Sprint("answer ", status), func(_ *faultyGateway, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "<html><title>Try again</title></html>", status)
	}}
}

func (*faultyGateway) loseReply(_ http.ResponseWriter, r *http.Request, server http.Handler) {
	server.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func (*faultyGateway) answerBeforeRecovery(w http.ResponseWriter, r *http.Request, _ http.Handler) {
	switch route := routeOf(r); {
	case route == "/info":
		_, _ = fmt.Fprint(w, `{"clusterInfo":{"id":1,"haState":"INITIALIZING"}}`)
	case strings.HasPrefix(route, "/apps/application_"):
		http.Error(w, `{"RemoteException":{"exception":"NotFoundException","message":"app not found"}}`, http.StatusNotFound)
	default:
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

func (g *faultyGateway) restartServer(w http.ResponseWriter, r *http.Request, server http.Handler) {
	select {
	case g.restarts <- struct{}{}:
	default: // one is due already
	}
	server.ServeHTTP(w, r)
}

func routeOf(r *http.Request) string { return strings.TrimPrefix(r.URL.Path, api.BasePath) }

func (g *faultyGateway) serve(w http.ResponseWriter, r *http.Request, server http.Handler) {
	if f := g.faultFor(r); f != nil {
		f.serve(g, w, r, server)
		return
	}
	server.ServeHTTP(w, r)
}

// faultFor returns the first fault that is under way, or nil.
func (g *faultyGateway) faultFor(r *http.Request) *fault {
	g.mu.Lock()
	defer g.mu.Unlock()
	var due *fault
	for _, f := range g.faults {
		triggered := f.matches > 0 && f.trigger.pattern.MatchString(r.Method+" "+routeOf(r))
		if triggered {
			f.matches--
		}
		if due == nil && f.matches == 0 && f.requests > 0 && (!triggered || !f.sparesTrigger) {
			due = f
			f.requests--
		}
	}
	return due
}

func (g *faultyGateway) setFaults(faults []*fault) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.faults = faults
}

func (r *seededRun) chooseFaults() []*fault {
	faults := make([]*fault, r.rand.IntN(4))
	for i := range faults {
		f := &fault{matches: 1 + r.rand.IntN(2), sparesTrigger: r.rand.IntN(2) == 0, requests: 1 + r.rand.IntN(3)}
		f.faultKind, _ = oneOf(r, faultKinds)
		f.trigger, _ = oneOf(r, faultTriggers)
		r.record("gateway: %s for %d requests, from %s number %d (spared: %t)", f.name, f.requests, f.trigger.name, f.matches, f.sparesTrigger)
		faults[i] = f
	}
	return faults
}

// runWithFaults runs a command under the certain faults and some random ones. Outside a wait a refusal may
// fail it, as long as that taints no job. The test then does what a user would, and runs the command again.
func (r *seededRun) runWithFaults(command, again string, certain ...*fault) {
	r.gateway.setFaults(append(certain, r.chooseFaults()...))
	cmd, out := r.terraform.Start(command)
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	var err error
	for running := true; running; {
		select {
		case <-r.gateway.restarts:
			r.Restart()
		case err = <-exited:
			running = false
		}
	}
	r.gateway.setFaults(nil)
	if err == nil {
		return
	}
	if !strings.Contains(out.String(), "Try again") || strings.Contains(r.terraform.Read("terraform.tfstate"), `"tainted"`) {
		r.T.Fatalf("%s has tainted a resource, or failed without a refusal: %v\n%s", command, err, out)
	}
	r.record("it has failed, so %s", again)
	r.terraform.Run(again)
}
