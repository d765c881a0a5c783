package hadoop

import (
	"context"

	"golang.org/x/sync/singleflight"
)

// sharedRead lets callers that arrive together, as Terraform's do, share one read with the same key.
// The read outlasts a caller that gives up, since others may wait for it. The transport's limits end it.
func sharedRead[T any](ctx context.Context, reads *singleflight.Group, key string, read func(context.Context) (T, error)) (T, error) {
	select {
	case result := <-reads.DoChan(key, func() (any, error) { return read(context.WithoutCancel(ctx)) }):
		value, _ := result.Val.(T)
		return value, result.Err
	case <-ctx.Done():
		var zero T
		return zero, ctx.Err()
	}
}
