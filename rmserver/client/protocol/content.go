package protocol

import (
	"context"
	"io"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// LaunchManifest fetches the launch of a container that has [api.WantedContainer.FetchLaunch].
func LaunchManifest(node, container string) Call[api.LaunchManifest] {
	path := transport.Route("nodes", node, "launches", container)
	return Call[api.LaunchManifest]{request: transport.Request{Method: http.MethodGet, Path: path}}
}

// Sink receives content.
type Sink interface {
	io.Writer
	// Verify fails unless all that has been written is the expected content.
	Verify() error
	// Reset discards what has been written.
	Reset() error
}

// ContentRequest names content that the launch of a container refers to.
type ContentRequest struct{ Node, Container, Digest string }

// Download streams the content into sink, for as long as it keeps arriving. After a failure it starts
// again, at whichever server is active, until onFailure returns an error or ctx ends.
func (c ContentRequest) Download(ctx context.Context, conn *Conn, sink Sink, onFailure func(context.Context, error) error) error {
	path := transport.Route("nodes", c.Node, "launches", c.Container, "content", c.Digest)
	return conn.Persist(ctx, transport.Request{Method: http.MethodGet, Path: path, Status: http.StatusOK}, transport.Persistence{
		Download: sink,
		Accept:   func([]byte) error { return sink.Verify() },
		OnFailure: func(ctx context.Context, err error) error {
			if final := onFailure(ctx, err); final != nil {
				return final
			}
			return sink.Reset()
		},
	})
}
