package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/webhdfs"
)

// failoverController switches a server between active and standby, and routes requests
// accordingly. With bbolt the server is always active. With etcd it is a standby until
// it is elected, and again whenever it loses its lease.
type failoverController struct {
	cfg        Config
	serviceCfg service.Config
	// One of these is set.
	localStore *store.Store
	member     *store.Member

	self    store.LeaderInfo
	standby http.Handler

	leadership     atomic.Pointer[leadership] // nil in a standby
	activeEndpoint atomic.Pointer[string]     // of the other server, if a standby knows one
	loggedEndpoint string                     // the last activeEndpoint that was logged

	// activeKnown is closed when this server is first active, or knows another that is.
	activeKnown     chan struct{}
	markActiveKnown func()
}

// openFailoverController locks the data directory and opens the store.
func openFailoverController(ctx context.Context, cfg Config) (*failoverController, error) {
	f := &failoverController{cfg: cfg, activeKnown: make(chan struct{})}
	f.markActiveKnown = sync.OnceFunc(func() { close(f.activeKnown) })
	f.activeEndpoint.Store(new(""))
	keep := cfg.historyLimit()
	var err error
	if cfg.Etcd.URL == "" {
		f.localStore, err = store.Open(cfg.DataDir, time.Now(), keep)
	} else {
		cfg.Etcd.Log = cfg.Log
		f.member, err = store.Join(ctx, cfg.DataDir, cfg.ContentDir, cfg.Etcd, keep)
	}
	return f, err
}

func (f *failoverController) close() error {
	if f.localStore != nil {
		return f.localStore.Close()
	}
	return f.member.Close()
}

// prepare must come before the first request. advertised is where standbys send callers.
func (f *failoverController) prepare(ctx context.Context, serviceCfg service.Config, advertised string) error {
	f.serviceCfg = serviceCfg
	f.self.Endpoint = advertised
	if f.localStore != nil {
		return f.activateLocal(ctx)
	}
	if token := serviceCfg.Auth.ServerToken; token != "" {
		f.self.TokenHash = api.HashToken(token)
	}
	standby := httpapi.Standby(f.cfg.Version, func() string { return *f.activeEndpoint.Load() })
	f.standby = splitWebHDFS(http.HandlerFunc(webhdfs.Standby), standby)
	return nil
}

func (f *failoverController) becomeActive(ctx context.Context, st *store.Store) (*leadership, error) {
	l, err := newLeadership(ctx, f.cfg, f.serviceCfg, st, f.self.Endpoint)
	if err != nil {
		return nil, err
	}
	f.leadership.Store(l)
	f.markActiveKnown()
	return l, nil
}

// takesNodes reports whether a node can register with this server.
func (f *failoverController) takesNodes() bool {
	l := f.leadership.Load()
	return l != nil && !l.readOnly
}

// run returns when ctx ends, or with a fault that needs an operator.
func (f *failoverController) run(ctx context.Context) error {
	if f.localStore != nil {
		return f.runLocal(ctx)
	}
	for {
		st, err := f.member.Campaign(ctx, f.self, f.follow)
		if err == nil {
			err = f.lead(ctx, st)
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // it was asked to stop
		}
		if !standsDown(err) {
			return err
		}
	}
}

// standsDown reports whether the server goes on as a standby after the error. If etcd
// is out of space, it is the next campaign that frees some, or settles for serving reads.
func standsDown(err error) bool {
	return errors.Is(err, store.ErrNotActive) || errors.Is(err, store.ErrNoSpace)
}

// lead serves as the active server after an election, and returns why it no longer does.
func (f *failoverController) lead(ctx context.Context, st *store.Store) error {
	defer st.Close()
	f.activeEndpoint.Store(new(""))
	f.loggedEndpoint = ""
	l, err := f.becomeActive(ctx, st)
	if err == nil {
		f.cfg.Log.Info("this server is active", "epoch", st.StartInfo().Epoch)
		err = l.run(ctx)
		f.leadership.Store(nil)
	}
	storeErr := st.Err()
	switch {
	case standsDown(storeErr), err == nil && storeErr != nil:
		err = storeErr
	case storeErr == nil && !st.Active(): // the process was paused for longer than its lease
		err = store.ErrNotActive
	}
	if standsDown(err) {
		f.cfg.Log.Warn("this server stands down", "cause", err)
	}
	return err
}

// follow is told which server is active while this one is a standby.
func (f *failoverController) follow(active store.LeaderInfo) error {
	if active.Endpoint == f.self.Endpoint { // the lease that this server held before it restarted
		active = store.LeaderInfo{}
	}
	if active.Endpoint != "" && active.TokenHash != f.self.TokenHash {
		return fmt.Errorf("the active server %s has another token or --auth, so its callers would be refused here after a failover; "+
			"give both the same --auth, and copy its token file to %s", active.Endpoint, filepath.Join(f.cfg.DataDir, TokenFile))
	}
	f.activeEndpoint.Store(&active.Endpoint)
	if active.Endpoint == "" || active.Endpoint == f.loggedEndpoint {
		return nil
	}
	f.loggedEndpoint = active.Endpoint
	f.cfg.Log.Info("this server stands by", "active", active.Endpoint)
	if f.cfg.Node != nil && len(f.cfg.Peers) == 0 {
		f.cfg.Log.Warn("the embedded node cannot reach the active server; name the other servers with --peer, or give --no-node")
	}
	f.markActiveKnown()
	return nil
}

func (f *failoverController) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l := f.leadership.Load()
	if l == nil || !l.store.Active() {
		f.standby.ServeHTTP(w, r)
		return
	}
	// Long polls must end with the leadership.
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	stop := context.AfterFunc(l.ctx, cancel)
	defer stop()
	l.handler.ServeHTTP(w, r.WithContext(ctx))
}

// serveRPC ends a connection with the leadership, and the client then looks for the active server.
func (f *failoverController) serveRPC(ctx context.Context, socket net.Conn) {
	switch l := f.leadership.Load(); {
	case !f.serviceCfg.HadoopRPC.On():
		rpc.Off(ctx, socket)
	case l == nil:
		rpc.Standby(ctx, socket)
	default:
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stop := context.AfterFunc(l.ctx, cancel)
		defer stop()
		l.rpc(ctx, socket)
	}
}
