// Package protocol holds the calls that node agents and ApplicationMasters make to
// rmserver. It spares them package client, with its Kerberos and its emulation for Hadoop.
//
// The package is importable so that the agent and package am can use it. It is
// not for users, and may change in any release.
package protocol

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// Past these limits, the connection of an attempt is taken to be dead.
const (
	// CallTimeout is for a call that the server answers at once.
	CallTimeout = 15 * time.Second
	// pollTimeout is for a long poll, which the server answers within 30 s.
	pollTimeout = 45 * time.Second
)

type (
	// Config says where the server is and who calls it.
	Config = transport.Config
	// Conn is a connection to a cluster.
	Conn = transport.Conn
)

// Connect checks the configuration and reads the files that it names. It sends nothing.
// On this connection [Call.Send] tries each endpoint once, and only [Call.Persist] repeats a call.
func Connect(cfg Config) (*Conn, error) {
	cfg.Retries = -1
	return transport.New(cfg)
}

// Call is a request that has not been sent, and whose reply is a T.
type Call[T any] struct {
	request transport.Request
	timeout time.Duration // of one attempt of Persist, if not CallTimeout
}

// NoReply is the reply of a call whose status says everything.
type NoReply struct{}

func post[T any](path string, body any) Call[T] {
	return Call[T]{request: transport.Request{Method: http.MethodPost, Path: path, Body: body}}
}

func longPoll[T any](path string, query url.Values) Call[T] {
	return Call[T]{request: transport.Request{Method: http.MethodGet, Path: path, Query: query}, timeout: pollTimeout}
}

// Send makes the call, with as many retries as the connection is configured for.
func (c Call[T]) Send(ctx context.Context, conn *Conn) (T, error) {
	_, body, err := conn.Send(ctx, c.request)
	if err != nil {
		var zero T
		return zero, err
	}
	return c.decode(conn, body)
}

// Policy says how [Call.Persist] judges its attempts.
type Policy[T any] struct {
	// Accept, if set, checks a reply. Its error fails the attempt.
	Accept func(T) error
	// OnFailure is told why an attempt failed. It returns nil to go on, or the error to stop with.
	OnFailure func(context.Context, error) error
}

// Persist repeats the call until it succeeds, the policy stops it or ctx ends. If the
// server says that it is too early, that is no failure, and the next attempt waits as advised.
func (c Call[T]) Persist(ctx context.Context, conn *Conn, policy Policy[T]) (T, error) {
	var accepted T
	err := conn.Persist(ctx, c.request, transport.Persistence{
		AttemptTimeout: cmp.Or(c.timeout, CallTimeout),
		OnFailure:      policy.OnFailure,
		Accept: func(body []byte) error {
			reply, err := c.decode(conn, body)
			if err == nil && policy.Accept != nil {
				err = policy.Accept(reply)
			}
			if err == nil {
				accepted = reply
			}
			return err
		},
	})
	return accepted, err
}

func (c Call[T]) decode(conn *Conn, body []byte) (T, error) {
	var zero T
	if _, ok := any(zero).(NoReply); ok {
		return zero, nil
	}
	return transport.DecodeReply[T](conn, c.request, body, "")
}
