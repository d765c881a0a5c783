// Package server puts a resource manager together: the store, the manager, the
// REST API and the embedded node. It starts them in that order and stops them in reverse.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
)

// The entries of a data directory that are not the store's.
const (
	TokenFile    = "token"
	EndpointFile = "endpoint" // the server's address, from when it is ready until it stops
	NodeDir      = "node"     // the embedded node's own data directory
)

// The defaults of [Config].
const (
	DefaultKeepFinished  = 10_000
	DefaultGrace         = 10 * time.Second
	DefaultNodeTimeout   = time.Minute
	DefaultMasterTimeout = time.Minute
)

// Config is what `rmserver serve` is told. A zero count or duration takes its default.
type Config struct {
	Listen, DataDir string
	// SimpleAuth believes user.name and asks for no token. AllowOpen permits that,
	// or the lack of TLS, on an address that other machines can reach.
	SimpleAuth, AllowOpen bool
	TLS                   TLSFiles
	// Hosts are further names that callers know the server by.
	Hosts []string
	// AuditLog is the file for audit lines. Without one they go to Log.
	AuditLog string
	// Groups stands in for the system's list, for the users that it names.
	Groups map[string][]string

	// Etcd says where the store is. Without a URL it is in DataDir.
	Etcd etcdlog.Config
	// Advertise is this server's address for others, and Peers are those of the
	// other servers of a store in etcd.
	Advertise string
	Peers     []string

	KeepFinished                      int
	Grace, NodeTimeout, MasterTimeout time.Duration

	// Node describes the embedded node, and is nil for none. The server fills in
	// how it connects, and where it keeps its data.
	Node *node.Config

	Version string
	Log     *slog.Logger
	// Ready is called with the server's address once it is active and the embedded
	// node has joined, or once it stands by for another.
	Ready func(endpoint string)
}

// Run serves until ctx ends or a part fails. Containers go on when it returns.
func Run(ctx context.Context, cfg Config) error {
	address, err := resolve(cfg)
	if err != nil {
		return err
	}
	// The store comes first: of two servers started alike, the second should hear
	// that the directory is taken, not only the port.
	role, err := openRole(ctx, cfg)
	if err != nil {
		return err
	}
	defer role.close()
	// Scripts wait for this file, so one that a crash left behind must not pass for ours.
	endpointFile := filepath.Join(cfg.DataDir, EndpointFile)
	_ = os.Remove(endpointFile)
	defer os.Remove(endpointFile)
	listener, err := listen(address, cfg)
	if err != nil {
		return err
	}
	defer listener.Close()

	api := httpapi.Config{
		DefaultUser: "dr.who", Groups: groupsOf(cfg.Groups),
		Grace: cmp.Or(cfg.Grace, DefaultGrace), Version: cfg.Version, Log: cfg.Log,
	}
	if !cfg.SimpleAuth {
		if api.Token, err = loadToken(filepath.Join(cfg.DataDir, TokenFile)); err != nil {
			return err
		}
		api.DefaultUser = ownUser()
	}
	if api.Audit, err = openAudit(cfg); err != nil {
		return err
	}
	if err := role.prepare(ctx, api, listener.advertise(cfg.Advertise)); err != nil {
		return err
	}
	return serve(ctx, cfg, role, listener)
}

func serve(ctx context.Context, cfg Config, role *role, listener *entrance) error {
	endpoint := listener.endpoint
	agent, err := openNode(cfg, listener, role.api.Token)
	if err != nil {
		return err
	}

	// Each part outlasts those that call it, so that what is under way is answered.
	parts, ctx := errgroup.WithContext(ctx)
	httpCtx, stopHTTP := context.WithCancel(context.WithoutCancel(ctx))
	loopCtx, stopLoop := context.WithCancel(context.WithoutCancel(ctx))
	parts.Go(func() error { return role.run(loopCtx) })
	parts.Go(func() error {
		defer stopLoop()
		var handler http.Handler = role
		if cfg.SimpleAuth {
			handler = httpapi.RememberUser(handler)
		}
		return serveHTTP(httpCtx, listener, httpapi.GuardBrowsers(handler, listener.knows), cfg.Log)
	})
	parts.Go(func() error {
		defer stopHTTP()
		if agent == nil {
			<-ctx.Done()
			return nil
		}
		if err := agent.Run(ctx); err != nil && ctx.Err() == nil {
			return fmt.Errorf("the embedded node stopped: %w", err)
		}
		return nil
	})
	parts.Go(func() error {
		if !happens(ctx, role.known) || agent != nil && role.term.Load() != nil && !happens(ctx, agent.Registered()) {
			return nil
		}
		if err := store.WriteFile(filepath.Join(cfg.DataDir, EndpointFile), endpoint+"\n"); err != nil {
			return err
		}
		cfg.Ready(endpoint)
		return nil
	})
	return parts.Wait()
}

// happens reports whether event came before ctx ended.
func happens(ctx context.Context, event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	case <-ctx.Done():
		return false
	}
}

func openNode(cfg Config, listener *entrance, token string) (*node.Agent, error) {
	if cfg.Node == nil {
		return nil, nil
	}
	endpoints := append([]string{listener.endpoint}, cfg.Peers...)
	c, err := protocol.Connect(protocol.Config{Endpoints: endpoints, Token: token, Transport: listener.transport()})
	if err != nil {
		return nil, err
	}
	own := *cfg.Node
	own.Conn, own.Endpoints, own.DataDir, own.Version, own.Log = c, strings.Join(endpoints, ","), filepath.Join(cfg.DataDir, NodeDir), cfg.Version, cfg.Log
	own.CAFile = cfg.TLS.CA
	own.Private = append(own.Private, filepath.Join(cfg.DataDir, TokenFile), filepath.Join(cfg.DataDir, store.DBFile), cfg.TLS.Key,
		cmp.Or(cfg.Etcd.KeyFile, cfg.Etcd.CertFile), cfg.Etcd.PasswordFile)
	return node.Open(own)
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	srv := httpapi.NewServer(handler)
	srv.BaseContext = func(net.Listener) context.Context { return ctx } // ends the long polls
	srv.ErrorLog = slog.NewLogLogger(log.Handler(), slog.LevelWarn)
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, srv.Close())
	case <-ctx.Done():
	}
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if srv.Shutdown(patience) != nil {
		_ = srv.Close()
	}
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
