package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/webui"
)

// role is the part of a server that depends on having the store. With bbolt the
// server is active for life. With etcd it stands by until it is elected, and again
// whenever it loses its place.
type role struct {
	cfg Config
	// One of these is set.
	own    *store.Store
	member *store.Member

	api     httpapi.Config
	self    store.Server
	standby http.Handler

	term   atomic.Pointer[term]   // nil in a standby
	active atomic.Pointer[string] // the other server, if a standby knows one
	// known is closed when the server is first active, or knows another that is.
	known     chan struct{}
	nowKnown  func()
	lastNoted string
}

// term is one stretch as the active server. Each begins as a restart would.
type term struct {
	store   *store.Store
	manager *manager.Manager
	handler http.Handler
	life    context.Context
	end     context.CancelFunc
}

// openRole takes the data directory and opens the store.
func openRole(ctx context.Context, cfg Config) (r *role, err error) {
	r = &role{cfg: cfg, known: make(chan struct{})}
	r.nowKnown = sync.OnceFunc(func() { close(r.known) })
	r.active.Store(new(""))
	keep := cmp.Or(cfg.KeepFinished, DefaultKeepFinished)
	if cfg.Etcd.URL == "" {
		r.own, err = store.Open(cfg.DataDir, time.Now(), keep)
	} else {
		cfg.Etcd.Log = cfg.Log
		r.member, err = store.Join(ctx, cfg.DataDir, cfg.Etcd, keep)
	}
	return r, err
}

func (r *role) close() error {
	if r.own != nil {
		return r.own.Close()
	}
	return r.member.Close()
}

// prepare must come before the first request. advertised is where standbys send callers.
func (r *role) prepare(ctx context.Context, served httpapi.Config, advertised string) error {
	if r.api = served; r.own != nil {
		_, err := r.begin(ctx, r.own)
		return err
	}
	r.self.Endpoint = advertised
	if served.Token != "" {
		r.self.TokenHash = api.HashToken(served.Token)
	}
	r.standby = httpapi.Standby(r.cfg.Version, func() string { return *r.active.Load() })
	return nil
}

func (r *role) begin(ctx context.Context, st *store.Store) (*term, error) {
	m, err := manager.New(st, st.Start().Epoch, cluster.Options{
		NodeTimeout: cmp.Or(r.cfg.NodeTimeout, DefaultNodeTimeout), MasterTimeout: cmp.Or(r.cfg.MasterTimeout, DefaultMasterTimeout),
	}, r.cfg.Log)
	if errors.Is(err, manager.ErrCommit) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("cannot start from %s: %w; mend or restore it", cmp.Or(r.cfg.Etcd.URL, r.cfg.DataDir), err)
	}
	served := r.api
	served.Store, served.Manager = st, m
	t := &term{store: st, manager: m, handler: webui.Wrap(httpapi.New(served))}
	t.life, t.end = context.WithCancel(context.WithoutCancel(ctx))
	r.term.Store(t)
	r.nowKnown()
	return t, nil
}

// run returns when ctx ends, or with a fault that needs an operator.
func (r *role) run(ctx context.Context) error {
	if r.own != nil {
		return r.term.Load().run(ctx)
	}
	for {
		st, err := r.member.Lead(ctx, r.self, r.follow)
		if err == nil {
			err = r.lead(ctx, st)
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // it was asked to stop
		} else if !errors.Is(err, store.ErrNotActive) {
			return err
		}
	}
}

func (r *role) lead(ctx context.Context, st *store.Store) error {
	defer st.Close()
	r.active.Store(new(""))
	r.lastNoted = ""
	t, err := r.begin(ctx, st)
	if err == nil {
		r.cfg.Log.Info("this server is active", "epoch", st.Start().Epoch)
		err = t.run(ctx)
		r.term.Store(nil)
	}
	if lost := st.Err(); errors.Is(lost, store.ErrNotActive) || err == nil && lost != nil {
		err = lost
	} else if lost == nil && !st.Active() { // a pause has just ended
		err = store.ErrNotActive
	}
	if errors.Is(err, store.ErrNotActive) {
		r.cfg.Log.Warn("this server stands down", "cause", err)
	}
	return err
}

// run returns nil when ctx ends or the store is lost.
func (t *term) run(ctx context.Context) error {
	defer t.end()
	go func() {
		select {
		case <-ctx.Done():
		case <-t.store.Lost():
		case <-t.life.Done():
		}
		t.end()
	}()
	return t.manager.Run(t.life)
}

// follow takes in who is active.
func (r *role) follow(active store.Server) error {
	if active.Endpoint == r.self.Endpoint { // the lease of this server's last life
		active = store.Server{}
	}
	if active.Endpoint != "" && active.TokenHash != r.self.TokenHash {
		return fmt.Errorf("the active server %s has another token or --auth, so its callers would be refused here after a failover; "+
			"give both the same --auth, and copy its token file to %s", active.Endpoint, filepath.Join(r.cfg.DataDir, TokenFile))
	}
	if r.active.Store(&active.Endpoint); active.Endpoint == "" || active.Endpoint == r.lastNoted {
		return nil
	}
	r.lastNoted = active.Endpoint
	r.cfg.Log.Info("this server stands by", "active", active.Endpoint)
	if r.cfg.Node != nil && len(r.cfg.Peers) == 0 {
		r.cfg.Log.Warn("the embedded node cannot reach the active server; name the other servers with --peer, or give --no-node")
	}
	r.nowKnown()
	return nil
}

func (r *role) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	t := r.term.Load()
	if t == nil || !t.store.Active() {
		r.standby.ServeHTTP(w, req)
		return
	}
	if r.member != nil { // its long polls must end with the term
		ctx, cancel := context.WithCancel(req.Context())
		defer cancel()
		defer context.AfterFunc(t.life, cancel)()
		req = req.WithContext(ctx)
	}
	t.handler.ServeHTTP(w, req)
}
