package server_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
)

func TestPortWithTLSAlsoSpeaksRPC(t *testing.T) {
	s := newTLSFixture(t)
	s.issue("rm", forLoopback())
	endpoint := s.serve("--no-node --tls-cert @rm.pem --tls-key @rm.key")
	_, err := rpctest.Connect(t.Context(), endpoint, api.HadoopToken{Identifier: []byte("unknown")}, rpctest.Options{})
	if rpctest.Class(err) != "InvalidToken" {
		t.Errorf("got %v, want the refusal of the token", err)
	}
	_, err = s.connect(endpoint, s.path("ca.pem")).Info(t.Context())
	check(t, err)
}
