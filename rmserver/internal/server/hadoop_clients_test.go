//go:build all

package server_test

import (
	"os"
	"slices"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// The certificate has only an IP address, the authority is private, RPC is encrypted, and the first server is down.
func TestHadoopsClientsReachASecuredClusterByTheirEnvironmentAlone(t *testing.T) {
	s := newTLSFixture(t)
	s.issue("rm", forLoopback())
	s.write("trusted.pem", s.read("ca.key")+s.read("ca.pem"))
	endpoint := s.serve("--tls-cert @rm.pem --tls-key @rm.key --tls-ca @ca.pem --hadoop-rpc --no-node")
	c, err := client.New(client.Config{
		Endpoints: []string{endpoint, "https://" + rig.FreeAddress(t)}, CAFile: s.path("trusted.pem"),
		TokenFile: s.path("data/token"), User: "ana",
	})
	check(t, err)
	env, err := c.HadoopEnv(t.Context(), api.HadoopCredentialRequest{})
	check(t, err)
	defer func() { check(t, env.Close()) }()
	const first, second = "YARNFORM_RM_ADDRESS_RM1", "YARNFORM_RM_ADDRESS_RM2"
	env.Variables[first], env.Variables[second] = env.Variables[second], env.Variables[first]

	for _, version := range []string{slices.Min(hadoop.Versions), slices.Max(hadoop.Versions)} {
		java, err := hadoop.RunSource(t.Context(), version, "testdata/HadoopClient.java")
		check(t, err)
		java.Env, java.Stderr = env.Environ(os.Environ()), t.Output()
		got, err := java.Output()
		if want := "hello from swebhdfs://rmserver/user/ana\n"; err != nil || string(got) != want {
			t.Errorf("Hadoop %s: got %q and %v, want %q", version, got, err, want)
		}
	}
}
