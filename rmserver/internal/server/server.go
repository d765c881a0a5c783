// Package server puts a resource manager together: the store, the manager, the
// service, its front ends and the embedded node. It starts them in that order and stops them in reverse.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// The entries of a data directory that are not the store's.
const (
	TokenFile    = "token"
	EndpointFile = "endpoint" // the server's address, from when it is ready until it stops
	NodeDir      = "node"     // the embedded node's own data directory
)

// The defaults of [Config].
const (
	DefaultGrace         = 10 * time.Second
	DefaultNodeTimeout   = time.Minute
	DefaultMasterTimeout = time.Minute
	DefaultHadoopTimeout = 10 * time.Minute
)

// Config is what `rmserver serve` is told. A zero count or duration takes its default.
type Config struct {
	Listen, DataDir string
	// SimpleAuth trusts user.name and asks for no token. AllowInsecure permits that,
	// or the lack of TLS, on an address that other machines can reach.
	SimpleAuth, AllowInsecure bool
	TLS                       TLSFiles
	// HadoopRPC turns Hadoop's RPC on, with encryption, or off. If it is nil, RPC is on only on loopback.
	HadoopRPC *bool
	// Hosts are further names that callers know the server by.
	Hosts []string
	// AuditLog is the file for audit lines. Without one they go to Log.
	AuditLog string
	// Groups replaces the system's list, for the users that it names.
	Groups map[string][]string

	// Etcd says where the store is. Without a URL it is in DataDir.
	Etcd etcdlog.Config
	// ContentDir is a directory that the servers of a store in etcd share. Without one, all content is in etcd.
	ContentDir string
	// Advertise is this server's address for others, and Peers are those of the
	// other servers of a store in etcd.
	Advertise string
	Peers     []string

	Budgets Budgets

	Grace, NodeTimeout, MasterTimeout, HadoopTimeout time.Duration

	// SpoolMB bounds the disk for large requests and replies on their way, and
	// UserConnections the connections of one user.
	SpoolMB         int64
	UserConnections int

	// Node describes the embedded node, and is nil for none. The server fills in
	// how it connects, and where it keeps its data.
	Node *node.Config

	Version string
	Log     *slog.Logger
	// Ready is called with the server's address once it is active and the embedded
	// node has joined, or once it is the standby of another.
	Ready func(endpoint string)
}

// Run serves until ctx ends or a part fails. Containers go on when it returns.
func Run(ctx context.Context, cfg Config) error {
	address, err := resolveListenAddress(cfg)
	if err != nil {
		return err
	}
	// The store comes first: of two servers started with the same flags, the second
	// should report that the data directory is in use, not only the port.
	failover, err := openFailoverController(ctx, cfg)
	if err != nil {
		return err
	}
	defer failover.close()
	// Scripts wait for this file, so one that a crash left behind must not be taken for ours.
	endpointFile := filepath.Join(cfg.DataDir, EndpointFile)
	fileutil.Withdraw(endpointFile)
	defer fileutil.Withdraw(endpointFile)
	flow := flowcontrol.New(flowcontrol.Config{
		SpoolDir: cfg.DataDir, SpoolBytes: cfg.SpoolMB << 20, UserConnections: cfg.UserConnections, Log: cfg.Log,
	})
	defer flow.Close()
	l, err := listen(address, cfg, flow)
	if err != nil {
		return err
	}
	defer l.Close()

	serviceCfg, err := serviceConfig(cfg)
	if err != nil {
		return err
	}
	serviceCfg.Flow = flow
	serviceCfg.HadoopRPC = hadoopRPC(cfg, l)
	if err := failover.prepare(ctx, serviceCfg, l.advertise(cfg.Advertise)); err != nil {
		return withRemedy(err)
	}
	agent, err := openNode(cfg, l, serviceCfg.Auth.ServerToken)
	if err != nil {
		return err
	}
	return serve(ctx, cfg, failover, l, agent)
}

func serviceConfig(cfg Config) (service.Config, error) {
	authCfg, err := authConfig(cfg)
	if err != nil {
		return service.Config{}, err
	}
	audit, err := openAudit(cfg)
	if err != nil {
		return service.Config{}, err
	}
	return service.Config{
		Auth: authCfg, Grace: cmp.Or(cfg.Grace, DefaultGrace), Version: cfg.Version, Log: cfg.Log,
		Audit: audit, RunsPerSecond: cfg.userBudgets().RunsPerSecond,
	}, nil
}

func hadoopRPC(cfg Config, l *listener) api.HadoopRPC {
	switch {
	case cfg.HadoopRPC != nil && *cfg.HadoopRPC:
		if !l.loopback {
			cfg.Log.Warn("Hadoop's RPC has only MD5 and RC4 in place of TLS, so use it on a trusted network only", "listen", cfg.Listen)
		}
		return api.HadoopRPC{Protection: api.RPCPrivacy, Loopback: l.loopback}
	case cfg.HadoopRPC == nil && l.loopback:
		return api.HadoopRPC{Protection: api.RPCAuthentication, Loopback: true}
	}
	return api.HadoopRPC{}
}

// serve runs the parts of a server. agent is nil if there is no embedded node.
func serve(ctx context.Context, cfg Config, failover *failoverController, l *listener, agent *node.Agent) error {
	// Each part stops after those that call it, so that requests in flight are answered.
	parts, ctx := errgroup.WithContext(ctx)
	httpCtx, stopHTTP := context.WithCancel(context.WithoutCancel(ctx))
	managerCtx, stopManager := context.WithCancel(context.WithoutCancel(ctx))
	parts.Go(func() error { return withRemedy(failover.run(managerCtx)) })
	parts.Go(func() error {
		defer stopManager()
		var rpcConns sync.WaitGroup
		defer rpcConns.Wait()
		rpcConns.Go(func() { l.port.serveRPC(httpCtx, failover.serveRPC) })
		var handler http.Handler = failover
		if cfg.SimpleAuth {
			handler = httpapi.RememberUser(handler)
		}
		// WebHDFS needs no guard, since no browser adds its token. And Java calls it by whatever name a reverse lookup gives.
		handler = splitWebHDFS(failover, httpapi.GuardBrowsers(handler, l.allowsHost))
		return serveHTTP(httpCtx, l, handler, cfg.Log)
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
		ready := waitFor(ctx, failover.activeKnown)
		if ready && agent != nil && failover.takesNodes() {
			ready = waitFor(ctx, agent.Registered())
		}
		if !ready {
			return nil
		}
		return announce(ctx, cfg, l.endpoint)
	})
	return parts.Wait()
}

// announce writes the endpoint file and reports that the server is ready. If the disk is full, the file follows when it can.
func announce(ctx context.Context, cfg Config, endpoint string) error {
	write := func() error {
		return fileutil.WriteFile(filepath.Join(cfg.DataDir, EndpointFile), []byte(endpoint+"\n"))
	}
	err := write()
	if fileutil.IsFull(err) {
		cfg.Log.Warn("cannot write the endpoint file yet, so commands need --server to find this server", "error", err)
	} else if err != nil {
		return err
	}
	cfg.Ready(endpoint)
	for err != nil && retry.Sleep(ctx, time.Second) == nil {
		err = write()
	}
	return nil
}

// waitFor reports whether event came before ctx ended.
func waitFor(ctx context.Context, event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	case <-ctx.Done():
		return false
	}
}

func openNode(cfg Config, l *listener, token string) (*node.Agent, error) {
	stored := []string{filepath.Join(cfg.DataDir, TokenFile), filepath.Join(cfg.DataDir, store.DBFile)}
	private := slices.Concat(stored, []string{cfg.TLS.Key, cmp.Or(cfg.Etcd.KeyFile, cfg.Etcd.CertFile), cfg.Etcd.PasswordFile})
	hidden := []string{cfg.DataDir, cfg.ContentDir, cfg.AuditLog}
	if cfg.Node == nil {
		node.HideServer(cfg.Log, cfg.DataDir, stored, slices.Concat(private, hidden))
		return nil, nil
	}
	endpoints := append([]string{l.endpoint}, cfg.Peers...)
	conn, err := protocol.Connect(protocol.Config{Endpoints: endpoints, Token: token, Transport: l.embeddedNodeTransport()})
	if err != nil {
		return nil, err
	}
	nodeCfg := *cfg.Node
	nodeCfg.Conn = conn
	nodeCfg.Endpoints = strings.Join(endpoints, ",")
	nodeCfg.DataDir = filepath.Join(cfg.DataDir, NodeDir)
	nodeCfg.Version = cfg.Version
	nodeCfg.Log = cfg.Log
	nodeCfg.CAFile = cfg.TLS.CA
	nodeCfg.Private, nodeCfg.Hidden = private, hidden
	return node.Open(nodeCfg)
}

func serveHTTP(ctx context.Context, l net.Listener, handler http.Handler, log *slog.Logger) error {
	srv := httpapi.NewServer(handler)
	srv.BaseContext = func(net.Listener) context.Context { return ctx } // ends the long polls
	srv.ErrorLog = newErrorLog(log)
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(l) }()
	select {
	case err := <-failed:
		return errors.Join(err, srv.Close())
	case <-ctx.Done():
	}
	shutdownCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if srv.Shutdown(shutdownCtx) != nil {
		_ = srv.Close()
	}
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
