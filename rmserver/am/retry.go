package am

import (
	"context"
	"errors"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
)

// register repeats the registration until it succeeds, is refused for good, or ctx ends.
func (m *Master) register(ctx context.Context) (api.MasterReply, error) {
	return protocol.RegisterMaster(m.attempt).Persist(ctx, m.conn, protocol.Policy[api.MasterReply]{OnFailure: stopIfRefused})
}

// persist repeats call until it succeeds, is refused for good, or ctx ends.
// If the server has forgotten the AM, it registers again in between.
func persist[T any](ctx context.Context, m *Master, call protocol.Call[T]) (T, error) {
	return call.Persist(ctx, m.conn, protocol.Policy[T]{OnFailure: func(ctx context.Context, err error) error {
		if api.CodeOf(err) != api.CodeNotRegistered {
			return stopIfRefused(ctx, err)
		}
		_, err = m.register(ctx)
		return err
	}})
}

// stopIfRefused lets a call go on through an outage or a fault of the server.
func stopIfRefused(_ context.Context, err error) error {
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Status < http.StatusInternalServerError {
		return err
	}
	return nil
}
