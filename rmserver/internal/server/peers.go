package server

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// CheckPeers refuses a malformed address of this server or of another.
func (cfg Config) CheckPeers() error {
	for _, peer := range cfg.Peers {
		if err := client.ValidateEndpoint(peer); err != nil {
			return fmt.Errorf("--peer: %w", err)
		}
	}
	if err := client.ValidateEndpoint(cfg.Advertise); err != nil && cfg.Advertise != "" {
		return fmt.Errorf("--advertise: %w", err)
	}
	return nil
}

// advertise returns the address at which other machines reach the server, and has
// the server answer to that name.
func (l *listener) advertise(given string) string {
	u, _ := url.Parse(cmp.Or(strings.TrimRight(given, "/ "), l.endpoint))
	if given == "" && l.Addr().(*net.TCPAddr).IP.IsUnspecified() {
		host, _ := os.Hostname()
		if l.cert != nil {
			host = l.cert.pickHost([]string{host})
		}
		u.Host = net.JoinHostPort(host, u.Port())
	}
	l.hosts = append(l.hosts, strings.ToLower(u.Hostname()))
	return u.String()
}
