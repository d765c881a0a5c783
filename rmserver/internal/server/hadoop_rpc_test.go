package server

import (
	"log/slog"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestRPCBeyondLoopbackNeedsItsFlagAndIsEncrypted(t *testing.T) {
	for _, c := range []struct {
		loopback bool
		flag     *bool
		want     api.HadoopRPC
	}{
		{true, nil, api.HadoopRPC{Protection: api.RPCAuthentication, Loopback: true}},
		{true, new(true), api.HadoopRPC{Protection: api.RPCPrivacy, Loopback: true}},
		{true, new(false), api.HadoopRPC{}},
		{false, nil, api.HadoopRPC{}},
		{false, new(true), api.HadoopRPC{Protection: api.RPCPrivacy}},
		{false, new(false), api.HadoopRPC{}},
	} {
		cfg := Config{HadoopRPC: c.flag, AllowInsecure: true, Log: slog.New(slog.DiscardHandler)}
		if got := hadoopRPC(cfg, &listener{loopback: c.loopback}); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
