package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/relay"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/shuffle"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/webproxy"
)

// errAddressChanged ends a session, so that the node registers its address.
var errAddressChanged = errors.New("the node's address has changed")

// portState is what the server and containers are told about the node's port.
type portState struct {
	rpc     api.HadoopRPC
	address string // empty unless it listens
	problem string // why it does not, although RPC is on
}

// hadoopPort is the one port on which an agent listens, and only while the server offers Hadoop's RPC.
// Only current and pageSecret are safe for concurrent use.
type hadoopPort struct {
	cfg     Config
	dataDir *dataDirectory
	log     *slog.Logger

	pageSecret atomic.Pointer[string]
	state      atomic.Pointer[portState]
	server     *relay.Server // nil unless it listens
}

func newHadoopPort(cfg Config, dataDir *dataDirectory, log *slog.Logger) *hadoopPort {
	p := &hadoopPort{cfg: cfg, dataDir: dataDir, log: log}
	p.state.Store(&portState{})
	p.pageSecret.Store(new(""))
	return p
}

func (p *hadoopPort) current() portState { return *p.state.Load() }

// resume listens as the last agent did, so that running jobs need not wait for the server to be heard.
func (p *hadoopPort) resume(ctx context.Context) {
	last, _ := p.dataDir.lastPort()
	p.follow(ctx, last)
}

// follow opens or closes the port to match what the server offers, and reports whether its state has changed.
// If the port could not be opened before, it tries again.
func (p *hadoopPort) follow(ctx context.Context, rpc api.HadoopRPC) (changed bool) {
	before := p.current()
	if rpc == before.rpc && before.problem == "" {
		return false
	}
	p.close()
	after := portState{rpc: rpc}
	var port uint16
	if rpc.On() {
		var err error
		after.address, port, err = p.open(ctx, rpc)
		switch {
		case err == nil:
			p.log.Info("listening for Hadoop's masters and workers", "address", after.address)
		case rpc == before.rpc:
			return false
		default:
			after.problem = err.Error()
			p.log.Warn("the node runs none of Hadoop's jobs", "problem", after.problem)
		}
	}
	if err := p.dataDir.rememberPort(rpc, port); err != nil {
		p.log.Warn("the node may get another port when it restarts", "error", err)
	}
	p.state.Store(&after)
	return true
}

func (p *hadoopPort) open(ctx context.Context, rpc api.HadoopRPC) (address string, port uint16, err error) {
	host, err := chooseHost(ctx, p.cfg.Host, sourceAddresses(ctx, p.cfg.Conn.Addresses()), rpc)
	if err != nil {
		return "", 0, err
	}
	listener, err := p.listen(ctx, host)
	if err != nil {
		return "", 0, fmt.Errorf("it cannot %w; give it another --host or --port (--node-host or --node-port for serve)", err)
	}
	local := listener.Addr().(*net.TCPAddr)
	p.server = relay.Serve(listener, relay.Config{
		Server: func() string { return p.cfg.Conn.Addresses()[0] },
		HTTP:   p.handler(local.IP),
	})
	port = local.AddrPort().Port()
	return joinHostPort(host, port), port, nil
}

// handler serves what is not RPC.
func (p *hadoopPort) handler(local net.IP) http.Handler {
	dir := containersIn(p.cfg.DataDir)
	mux := http.NewServeMux()
	mux.Handle("/", shuffle.Handler(dir, p.log))
	mux.Handle(webproxy.Pattern, webproxy.Handler(webproxy.Config{
		Source: local,
		Secret: func() string { return *p.pageSecret.Load() },
		Runs:   func(app api.AppID) bool { return slices.Contains(dir.AppDirs(), app) },
	}))
	return mux
}

// listen takes the operator's port, or else the last one, or else any.
func (p *hadoopPort) listen(ctx context.Context, host string) (net.Listener, error) {
	var sockets net.ListenConfig
	_, lastPort := p.dataDir.lastPort()
	listener, err := sockets.Listen(ctx, "tcp4", joinHostPort(host, cmp.Or(p.cfg.Port, lastPort)))
	if errors.Is(err, syscall.EADDRINUSE) && p.cfg.Port == 0 {
		p.log.Warn("the node's port has been taken, so jobs that are running cannot reach the node", "port", lastPort)
		return sockets.Listen(ctx, "tcp4", joinHostPort(host, 0))
	}
	return listener, err
}

// close ends every connection too.
func (p *hadoopPort) close() {
	if p.server != nil {
		p.server.Close()
		p.server = nil
	}
}

func joinHostPort(host string, port uint16) string {
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}
