package hadoop

import (
	"bytes"
	"context"
	"net/http"
	"regexp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// notANumber is a value that JSON does not have. Hadoop writes it for the share that a size is of a cluster without nodes.
var notANumber = regexp.MustCompile(`(\w":\s*)(?:NaN|-?Infinity)`)

// readScheduler reads the scheduler's report on its queues, with null for what is not a number.
func readScheduler[T any](ctx context.Context, conn *transport.Conn) (T, error) {
	r := transport.Request{Method: http.MethodGet, Path: "/scheduler"}
	_, body, err := conn.Send(ctx, r)
	if err != nil {
		var zero T
		return zero, err
	}
	// The pattern takes longer than the decoding, and a report can have megabytes.
	if bytes.Contains(body, []byte("NaN")) || bytes.Contains(body, []byte("Infinity")) {
		body = notANumber.ReplaceAll(body, []byte("${1}null"))
	}
	return transport.DecodeReply[T](conn, r, body, "scheduler")
}
