package transport

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"golang.org/x/net/http/httpproxy"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/textfile"
)

// newNetwork returns what carries one try of a request.
func newNetwork(cfg Config) (http.RoundTripper, error) {
	network := cfg.Transport
	if network == nil {
		pooled := cleanhttp.DefaultPooledTransport()
		pooled.MaxIdleConnsPerHost = 32 // Terraform runs ten requests at a time by default
		// A machine that is off does not even refuse connections, so give up soon and try the next endpoint.
		pooled.DialContext = (&net.Dialer{Timeout: 10 * time.Second}).DialContext
		pooled.ResponseHeaderTimeout = time.Minute
		network = pooled
	}
	if t, ok := network.(*http.Transport); ok {
		configured, err := withProxyAndTLS(t, cfg)
		if err != nil {
			return nil, err
		}
		network = configured
	}
	if cfg.Wrap != nil {
		network = cfg.Wrap(network)
	}
	return network, nil
}

// withProxyAndTLS returns a copy of t with the settings of cfg, or t itself if there are none.
func withProxyAndTLS(t *http.Transport, cfg Config) (*http.Transport, error) {
	setsProxy := cfg.Transport == nil || cfg.Proxy != "" || cfg.NoProxy != ""
	setsTLS := cfg.CAFile != "" || cfg.ClientCertFile != "" || cfg.ClientKeyFile != ""
	if setsProxy || setsTLS {
		t = t.Clone()
	}
	if setsProxy {
		proxy, err := proxyOf(cfg)
		if err != nil {
			return nil, err
		}
		t.Proxy = proxy
	}
	if setsTLS {
		t.TLSClientConfig = cmp.Or(t.TLSClientConfig, &tls.Config{MinVersion: tls.VersionTLS12})
		if err := errors.Join(setRootCAs(t.TLSClientConfig, cfg.CAFile), setClientCert(t.TLSClientConfig, cfg)); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func proxyOf(cfg Config) (func(*http.Request) (*url.URL, error), error) {
	rules := httpproxy.FromEnvironment()
	if cfg.Proxy != "" {
		address := cfg.Proxy
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		// The address is not quoted, since it may hold a password.
		u, err := url.Parse(address)
		if err != nil || u.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
			return nil, errors.New("the proxy is not an http, https or socks5 address; write it as http://proxy.example.com:3128")
		}
		rules.HTTPProxy, rules.HTTPSProxy = address, address
	}
	rules.NoProxy = cmp.Or(cfg.NoProxy, rules.NoProxy)
	choose := rules.ProxyFunc()
	return func(req *http.Request) (*url.URL, error) { return choose(req.URL) }, nil
}

func setRootCAs(t *tls.Config, caFile string) error {
	if caFile == "" {
		return nil
	}
	text, err := textfile.Read(caFile)
	if err != nil {
		return fmt.Errorf("cannot read the CA file: %w", err)
	}
	t.RootCAs = x509.NewCertPool()
	if !t.RootCAs.AppendCertsFromPEM(text) {
		return fmt.Errorf("the CA file %s holds no certificate in PEM; "+
			"export one from a Java truststore with keytool -exportcert -rfc", caFile)
	}
	return nil
}

func setClientCert(t *tls.Config, cfg Config) error {
	if cfg.ClientCertFile == "" {
		if cfg.ClientKeyFile != "" {
			return errors.New("a client key is given without its certificate; set client_cert_file or YARN_CLIENT_CERT_FILE")
		}
		return nil
	}
	// Each handshake reads the files, so a process that runs for months shows the renewed certificate.
	t.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		pair, err := textfile.ReadKeyPair(cfg.ClientCertFile, cmp.Or(cfg.ClientKeyFile, cfg.ClientCertFile))
		if err != nil {
			return nil, fmt.Errorf("cannot use the client certificate %s: %w; it and its key must be in PEM, without a passphrase",
				cfg.ClientCertFile, err)
		}
		return &pair, nil
	}
	_, err := t.GetClientCertificate(nil)
	return err
}
