// Package transport carries requests to the active resource manager of a cluster.
// It knows the endpoints, credentials and failover, and how replies and refusals
// are encoded, but not what any route means.
//
// A request that gets no reply, or a standby's, is sent again, so every request
// must be safe to repeat. Redirects are never followed: credentials go only to
// the configured hosts. A refusal is an [*api.Error].
//
// A request passes through three layers:
//
//   - go-retryablehttp makes attempts and pauses between them, under the policy of
//     [Conn.Send] (retry.go) or of [Conn.Persist] (persist.go).
//   - An attempt is one round of the endpoints, until the active one answers (failover.go, active.go).
//   - A try is one HTTP request to one endpoint (try.go), which ends in a verdict (reply.go).
package transport

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"

	"golang.org/x/net/http/httpguts"
)

// Conn is a connection to one cluster. It is safe for concurrent use.
type Conn struct {
	endpoints  *endpoints
	limits     retryLimits
	credential *rotatingCredential
	user       string
	userAgent  string
	csrfHeader string
	caFile     string

	// network carries a request to any host. It adds no credential but a Kerberos
	// ticket, and that only for the hosts that are configured to get one.
	network http.RoundTripper
	// anonymous is the network without Kerberos.
	anonymous http.RoundTripper

	// isHadoop says whether the server that last described itself was a Hadoop, in any state.
	isHadoop atomic.Bool
	// hadoopEpoch is that of the active Hadoop that was last seen, and 0 until one has been.
	hadoopEpoch atomic.Int64
}

// New checks the configuration and reads the files that it names. It sends nothing.
func New(cfg Config) (*Conn, error) {
	if len(cfg.Endpoints) == 0 {
		return nil, errors.New("no resource manager address is given; set endpoints or YARN_ENDPOINTS, " +
			"for example to http://127.0.0.1:8088, or set HADOOP_CONF_DIR")
	}
	csrfHeader := cmp.Or(cfg.CSRFHeader, "X-XSRF-Header")
	if !httpguts.ValidHeaderFieldName(csrfHeader) {
		return nil, fmt.Errorf("%q cannot name the CSRF header; give only its name, such as X-XSRF-Header", csrfHeader)
	}
	endpoints, err := newEndpoints(cfg.Endpoints, cfg.BasePath)
	if err != nil {
		return nil, err
	}
	credential, err := newRotatingCredential(cfg)
	if err != nil {
		return nil, err
	}
	anonymous, err := newNetwork(cfg)
	if err != nil {
		return nil, err
	}
	network := anonymous
	if credential.get().header == "" && cfg.Negotiate != nil {
		network, err = cfg.Negotiate(endpoints.hosts(), anonymous)
		if err != nil {
			return nil, err
		}
	}
	return &Conn{
		endpoints: endpoints, limits: retryLimitsOf(cfg), credential: credential,
		user: cfg.User, userAgent: cfg.UserAgent, csrfHeader: csrfHeader, caFile: cfg.CAFile,
		network: network, anonymous: anonymous,
	}, nil
}

// CAFile returns the file of the authorities that are trusted, or "" for the system's.
func (c *Conn) CAFile() string { return c.caFile }

// String lists the endpoints, for messages.
func (c *Conn) String() string { return c.endpoints.String() }
