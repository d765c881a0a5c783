package etcdlog

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/textfile"
)

// DefaultLease is that of a [Config] that gives none.
const DefaultLease = 5 * time.Second

// minLease is the least that etcd grants under its default election timeout.
const minLease = 2 * time.Second

// Config says where a log is, and how to connect to it.
type Config struct {
	// URL is etcd://HOST:PORT,HOST:PORT/PREFIX, or etcds:// for TLS.
	URL                       string
	CAFile, CertFile, KeyFile string
	User, PasswordFile        string
	// Lease is how long a leader that is not responding remains the leader.
	Lease time.Duration
	// NoCompact leaves the compaction of etcd's history to its operator.
	NoCompact bool
	Log       *slog.Logger
}

// Check refuses settings that cannot work. It reads no file.
func (c Config) Check() error {
	loc, err := parseURL(c.URL)
	switch {
	case err != nil:
		return err
	case !loc.tls && c.CAFile+c.CertFile+c.KeyFile != "":
		return errors.New("certificates are given for an etcd that is reached without TLS; write --store as etcds://")
	case c.KeyFile != "" && c.CertFile == "":
		return errors.New("--etcd-key-file is given without its certificate; add --etcd-cert-file")
	case (c.User == "") != (c.PasswordFile == ""):
		return errors.New("--etcd-user and --etcd-password-file go together; give both or neither")
	case c.Lease != 0 && (c.Lease < minLease || c.Lease > time.Hour || c.Lease%time.Second != 0):
		return fmt.Errorf("etcd grants no lease of %v; give --lease in whole seconds, from %v to 1h", c.Lease, minLease)
	}
	return nil
}

// location is a parsed URL.
type location struct {
	endpoints []string
	prefix    string
	tls       bool
}

func parseURL(url string) (loc location, err error) {
	if strings.Contains(url, "@") { // the message must not quote the URL
		return loc, errors.New("--store holds credentials, which others can read in a command line; " +
			"use --etcd-user and --etcd-password-file")
	}
	malformed := fmt.Errorf("--store %q is not an etcd URL; write it as etcd://10.0.0.1:2379,10.0.0.2:2379/rmserver, "+
		"or with etcds:// for TLS", url)
	scheme, rest, _ := strings.Cut(url, "://")
	if scheme != "etcd" && scheme != "etcds" || strings.ContainsAny(rest, "?# ") {
		return loc, malformed
	}
	hosts, path, _ := strings.Cut(rest, "/")
	loc.prefix = "/" + cmp.Or(strings.Trim(path, "/"), "rmserver") + "/"
	loc.tls = scheme == "etcds"
	for address := range strings.SplitSeq(hosts, ",") {
		if !strings.Contains(address, ":") || strings.HasSuffix(address, "]") {
			address += ":2379"
		}
		host, port, err := net.SplitHostPort(address)
		if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil || host == "" {
			return loc, malformed
		}
		loc.endpoints = append(loc.endpoints, strings.Replace(scheme, "etcd", "http", 1)+"://"+address)
	}
	return loc, nil
}

func (c Config) password() (string, error) {
	if c.PasswordFile == "" {
		return "", nil
	}
	password, err := textfile.ReadSecret(c.PasswordFile)
	if err != nil {
		return "", fmt.Errorf("cannot read --etcd-password-file: %w", err)
	}
	if password == "" {
		return "", fmt.Errorf("--etcd-password-file %s is empty; write the password of %s into it", c.PasswordFile, c.User)
	}
	return password, nil
}

func (c Config) tls() (*tls.Config, error) {
	t := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CAFile != "" {
		text, err := textfile.Read(c.CAFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read --etcd-ca-file: %w", err)
		}
		t.RootCAs = x509.NewCertPool()
		if !t.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("--etcd-ca-file %s holds no certificate; give one in PEM", c.CAFile)
		}
	}
	if c.CertFile == "" {
		return t, nil
	}
	// Each handshake reads the files, so a renewed certificate needs no restart.
	t.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		pair, err := textfile.ReadKeyPair(c.CertFile, cmp.Or(c.KeyFile, c.CertFile))
		if err != nil {
			return nil, fmt.Errorf("cannot use --etcd-cert-file %s: %w; it and --etcd-key-file must be a pair in PEM",
				c.CertFile, err)
		}
		return &pair, nil
	}
	_, err := t.GetClientCertificate(nil)
	return t, err
}
