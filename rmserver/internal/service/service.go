// Package service holds every operation of the resource manager, once, for all front ends.
//
// A front end authenticates with [Service.Authenticate] or [Service.AuthenticateMaster],
// decodes a request, calls one operation and encodes its result. The operation does
// everything else: it authorizes the caller, applies defaults, validates, runs the
// command, and writes the audit line. So every protocol gives the same rights and
// leaves the same audit log. Around the call, the front end takes the steps of package flowcontrol.
//
// Each operation takes a context and the caller, and begins by checking the caller's
// [Access]. A refusal is an [*api.Error]. A change is durable when its operation returns.
//
// Live applications are in the manager's cluster and finished ones in the store.
// Operations find an application in either, and return no type of the core.
package service

import (
	"log/slog"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/metrics"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
)

// Config is the settings of a [Service].
type Config struct {
	Auth auth.Config
	// Grace is the time from SIGTERM to SIGKILL, for applications that set none.
	Grace   time.Duration
	Version string
	Log     *slog.Logger
	// Audit is given a line for every change.
	Audit slog.Handler
	// RunsPerSecond is each user's budget of runs, which also sets how fast a user may add to the audit log.
	RunsPerSecond int
	// HadoopRPC is passed on to nodes and to Hadoop's clients.
	HadoopRPC api.HadoopRPC
	// Flow is shared by all front ends, and outlives the service.
	Flow *flowcontrol.Controller
}

// Service is safe for concurrent use.
type Service struct {
	cfg      Config
	manager  *manager.Manager
	store    *store.Store
	auth     *auth.Authenticator
	trend    metrics.Trend
	issued   issuedIDs
	reserved reservations
	confMu   sync.Mutex // serializes changes of the configuration

	claims      *flowcontrol.Shares[string]            // by user; see [Service.claimTag]
	uploads     *flowcontrol.Shares[record.StagingDir] // without an application for a user's clients
	nodeCalls   *flowcontrol.Shares[nodeCaller]
	auditPacer  *flowcontrol.Pacer
	readPacer   *flowcontrol.Pacer
	denialLimit flowcontrol.LogLimit[flowcontrol.Account]
}

// New returns the service of a manager and of the store that it commits to.
func New(cfg Config, m *manager.Manager, st *store.Store) *Service {
	s := &Service{cfg: cfg, manager: m, store: st}
	s.claims = flowcontrol.NewShares[string](1)
	s.uploads = flowcontrol.NewShares[record.StagingDir](ConcurrentUploads)
	s.nodeCalls = flowcontrol.NewShares[nodeCaller](NodeCalls)
	s.auditPacer, s.readPacer = flowcontrol.NewPacer(auditBurst), flowcontrol.NewPacer(longReadBurst)
	s.auth = auth.New(cfg.Auth, s.findToken, st.StartInfo().Secret)
	return s
}

func invalid(field, format string, args ...any) error {
	return api.Errorf(api.CodeInvalid, field, format, args...)
}

// positiveOr returns n if the caller gave one, and otherwise the default.
func positiveOr[N ~int | ~int64](n, byDefault N) N {
	if n > 0 {
		return n
	}
	return byDefault
}
