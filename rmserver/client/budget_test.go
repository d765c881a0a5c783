package client_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

func TestOnlyARateLimitIsWaitedOutAndNotForEver(t *testing.T) {
	tooFast := says(429, `{"RemoteException":{"code":"RATE_LIMITED"}}`)
	move(t, connect(t, client.Config{}, listen(t, tooFast, moved)))

	for code, c := range map[api.Code]struct {
		server   *peer
		requests int
	}{
		api.CodeRateLimited: {listen(t, tooFast), 3},
		api.CodeOverBudget:  {listen(t, says(409, `{"RemoteException":{"code":"OVER_BUDGET"}}`)), 1},
	} {
		other := listen(t, moved)
		_, err := connect(t, client.Config{Retries: 2}, c.server, other).Move(t.Context(), "a", "etl")
		if api.CodeOf(err) != code || len(c.server.requests()) != c.requests || len(other.requests()) > 0 {
			t.Errorf("%s: got %v after %d requests, and %d went elsewhere", code, err, len(c.server.requests()), len(other.requests()))
		}
	}
}
