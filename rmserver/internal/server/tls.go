package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/textfile"
)

// TLSFiles are in PEM. CA is needed only if the system does not trust Cert.
type TLSFiles struct{ Cert, Key, CA string }

// certificate is reloaded from its two files at each handshake. That costs little beside
// the handshake, and picks up a renewal however it was put in place.
type certificate struct {
	files   TLSFiles
	log     *slog.Logger
	current atomic.Pointer[tls.Certificate]

	mu              sync.Mutex
	certPEM, keyPEM []byte // of current
	lastError       string // the last that was logged
}

func openCertificate(files TLSFiles, log *slog.Logger) (*certificate, error) {
	c := &certificate{files: files, log: log}
	if _, err := c.roots(); err != nil {
		return nil, err
	}
	return c, c.load()
}

func (c *certificate) load() error {
	certPEM, err := textfile.Read(c.files.Cert)
	if err != nil {
		return fmt.Errorf("cannot read --tls-cert: %w", err)
	}
	keyPEM, err := textfile.Read(c.files.Key)
	if err != nil {
		return fmt.Errorf("cannot read --tls-key: %w", err)
	}
	if c.current.Load() != nil && bytes.Equal(certPEM, c.certPEM) && bytes.Equal(keyPEM, c.keyPEM) {
		return nil
	}
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		return fmt.Errorf("cannot use %s with the key %s: %w; give a certificate and its own key, in PEM and without a passphrase",
			c.files.Cert, c.files.Key, err)
	}
	c.current.Store(&pair)
	c.certPEM, c.keyPEM = certPEM, keyPEM
	c.log.Info("certificate loaded", "file", c.files.Cert, "expires", pair.Leaf.NotAfter)
	if err := c.verify(&pair); err != nil {
		c.log.Warn("ApplicationMasters on this machine will not trust the certificate; renew it, or name its authority with --tls-ca",
			"error", err)
	}
	return nil
}

// refresh reloads the files. If they are no valid pair, as when only one has been renewed
// so far, it keeps the last one that was.
func (c *certificate) refresh() *tls.Certificate {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.load(); err == nil {
		c.lastError = ""
	} else if err.Error() != c.lastError {
		c.lastError = err.Error()
		c.log.Warn("the earlier certificate stays in use", "error", err)
	}
	return c.current.Load()
}

// roots returns nil for the system's.
func (c *certificate) roots() (*x509.CertPool, error) {
	if c.files.CA == "" {
		return nil, nil
	}
	text, err := textfile.Read(c.files.CA)
	if err != nil {
		return nil, fmt.Errorf("cannot read --tls-ca: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("--tls-ca %s holds no certificate; give that of the authority, in PEM", c.files.CA)
	}
	return pool, nil
}

func (c *certificate) verify(pair *tls.Certificate) error {
	roots, err := c.roots()
	if err != nil {
		return err
	}
	chain := x509.NewCertPool()
	for _, der := range pair.Certificate[1:] {
		if cert, err := x509.ParseCertificate(der); err == nil {
			chain.AddCert(cert)
		}
	}
	_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, Intermediates: chain})
	return err
}

// serverConfig offers HTTP/1.1 alone, because the server learns that an agent has
// gone from the closing of its long poll's connection.
func (c *certificate) serverConfig() *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12, NextProtos: []string{"http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.refresh(), nil },
	}
}

func (c *certificate) validFor(host string) bool {
	return c.current.Load().Leaf.VerifyHostname(host) == nil
}

// pickHost returns the first of hosts that the certificate is valid for, or else one that it lists.
func (c *certificate) pickHost(hosts []string) string {
	leaf := c.current.Load().Leaf
	all := slices.Concat(hosts, leaf.DNSNames)
	for _, address := range leaf.IPAddresses {
		all = append(all, address.String())
	}
	if i := slices.IndexFunc(all, func(host string) bool { return !strings.Contains(host, "*") && c.validFor(host) }); i >= 0 {
		return strings.ToLower(all[i])
	}
	return hosts[0]
}

// embeddedNodeTransport pins the server's own certificate, so the embedded node can join
// whatever host that names, whoever signed it, and even after it has expired.
func (l *listener) embeddedNodeTransport() *http.Transport {
	t := &http.Transport{MaxIdleConnsPerHost: 8}
	if l.cert == nil {
		return t
	}
	pinned := &tls.Dialer{Config: &tls.Config{
		MinVersion: tls.VersionTLS13, InsecureSkipVerify: true, //nolint:gosec // VerifyConnection is stricter
		VerifyConnection: func(s tls.ConnectionState) error {
			if !s.PeerCertificates[0].Equal(l.cert.current.Load().Leaf) {
				return errors.New("the certificate is not this server's present one")
			}
			return nil
		},
	}}
	t.DialTLSContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if "https://"+address == l.endpoint {
			return pinned.DialContext(ctx, network, l.localAddr().String())
		}
		roots, err := l.cert.roots()
		if err != nil {
			return nil, err
		}
		peer := &tls.Dialer{Config: &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots}}
		return peer.DialContext(ctx, network, address)
	}
	return t
}
