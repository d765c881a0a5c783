// Package client calls a resource manager's REST API: rmserver's or Hadoop's.
//
// A request that gets no answer, or a standby's, is repeated on the next endpoint.
// That is safe because every mutation can be repeated: ids are chosen before the
// submission and deadlines are absolute. The exception is [Client.UpdateConf], which
// says what to do. Credentials go only to the hosts that [Config] names.
//
// [api.CodeNotFound] and lists come only from an active server, never from a Hadoop
// that is still recovering its applications.
//
// A method means the same on both servers: the client emulates what it can of what
// Hadoop lacks. [Client.Capabilities] says how each feature is supported.
//
// A refusal is an [*api.Error]; branch on [api.CodeOf]. A Client is safe for
// concurrent use.
package client

import (
	"sync/atomic"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/rest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// Client is a connection to one cluster.
type Client struct {
	conn *transport.Conn
	// rest makes the calls that are the same on both servers, and chosen all others.
	rest   rest.Backend
	chosen atomic.Pointer[server]
}

// New checks the configuration and reads the files that it names. It sends nothing.
func New(cfg Config) (*Client, error) {
	conn, err := cfg.connect()
	if err != nil {
		return nil, err
	}
	return &Client{conn: conn, rest: rest.New(conn)}, nil
}
