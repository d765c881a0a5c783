package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
)

// CheckListen refuses an address or a name that is malformed, and an address that
// is open to others without both tokens and TLS.
func (cfg Config) CheckListen() error {
	_, err := resolveListenAddress(cfg)
	return err
}

var hostName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)

// resolveListenAddress checks the address before anything is opened.
func resolveListenAddress(cfg Config) (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", cfg.Listen)
	if err != nil || cfg.Listen == "" {
		return nil, fmt.Errorf("--listen %q is not an address of this machine; write it as 127.0.0.1:8088", cfg.Listen)
	}
	for _, host := range cfg.Hosts {
		if !hostName.MatchString(host) && net.ParseIP(host) == nil {
			return nil, fmt.Errorf("--allow-host %q is not a host; "+
				"give one name without scheme, port or wildcard, such as rm.example.com", host)
		}
	}
	switch {
	case cfg.TLS != TLSFiles{} && (cfg.TLS.Cert == "" || cfg.TLS.Key == ""):
		return nil, errors.New("TLS needs a certificate and its key; give both --tls-cert and --tls-key")
	case cfg.AllowInsecure || address.IP.IsLoopback():
		return address, nil
	case cfg.SimpleAuth:
		return nil, fmt.Errorf("--auth simple on %s would let anyone who reaches it run commands here; "+
			"listen on 127.0.0.1, use --auth token, or accept that with --allow-insecure", cfg.Listen)
	case cfg.TLS.Cert == "":
		return nil, fmt.Errorf("without TLS, anyone on the way to %s could read a token and run commands with it; "+
			"give --tls-cert and --tls-key, listen on 127.0.0.1, or accept that with --allow-insecure", cfg.Listen)
	}
	return address, nil
}

// listener is the server's socket, and the host names that the server answers to.
type listener struct {
	net.Listener // of HTTP
	port         *sharedPort
	// endpoint is the address at which this machine reaches it.
	endpoint string
	loopback bool
	hosts    []string
	cert     *certificate // nil without TLS
}

func listen(address *net.TCPAddr, cfg Config, flow *flowcontrol.Controller) (*listener, error) {
	l, err := newListener(address, cfg)
	if err != nil {
		return nil, err
	}
	tcp, err := net.ListenTCP("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("the address %s is in use; stop what listens there, or choose another with --listen", address)
	} else if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	l.port = sharePort(flow.Listen(tcp))
	l.Listener = l.port
	if !l.loopback && (cfg.SimpleAuth || l.cert == nil) {
		cfg.Log.Warn("this address lacks tokens or TLS, so use it on a trusted network only", "listen", cfg.Listen)
	}
	scheme, local := "http://", l.localAddr()
	host := local.IP.String()
	if l.cert != nil {
		l.Listener = tls.NewListener(l.Listener, l.cert.serverConfig())
		scheme = "https://"
		host = l.cert.pickHost(append([]string{host}, l.hosts...))
		l.hosts = append(l.hosts, host) // a renewed certificate may lack this name
	}
	l.endpoint = scheme + net.JoinHostPort(host, strconv.Itoa(local.Port))
	return l, nil
}

// newListener does all that needs no socket.
func newListener(address *net.TCPAddr, cfg Config) (l *listener, err error) {
	l = &listener{loopback: address.IP.IsLoopback()}
	listenHost, _, _ := net.SplitHostPort(cfg.Listen)
	names := slices.Concat([]string{listenHost, "localhost"}, cfg.Hosts)
	if machine, err := os.Hostname(); err == nil && !l.loopback {
		names = append(names, machine)
	}
	for _, name := range names {
		if name != "" {
			l.hosts = append(l.hosts, strings.ToLower(strings.TrimSuffix(name, ".")))
		}
	}
	if cfg.TLS.Cert != "" {
		l.cert, err = openCertificate(cfg.TLS, cfg.Log)
	}
	return l, err
}

// localAddr returns where to connect from this machine.
func (l *listener) localAddr() *net.TCPAddr {
	address := *l.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return &address
}

// allowsHost reports whether a request may have host in its Host header. An IP address
// that can lead here always may, since only a name is open to DNS rebinding.
func (l *listener) allowsHost(host string) bool {
	if slices.Contains(l.hosts, host) {
		return true
	}
	if address, err := netip.ParseAddr(host); err == nil && (address.IsLoopback() || !l.loopback) {
		return true
	}
	return l.cert != nil && l.cert.validFor(host)
}
