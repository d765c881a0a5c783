package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// openHadoopEnv returns the environment of a Hadoop client, and the token that the client would pick from its file.
func openHadoopEnv(t *testing.T, s *rmtest.Server, request api.HadoopCredentialRequest) (*client.HadoopEnv, api.HadoopToken) {
	t.Helper()
	env, err := s.Client.HadoopEnv(t.Context(), request)
	check(t, err)
	data, err := os.ReadFile(env.Variables["HADOOP_TOKEN_FILE_LOCATION"])
	check(t, err)
	file, err := hadooptoken.ParseFile(data)
	check(t, err)
	return env, file.Tokens[strings.TrimPrefix(s.URL, "http://")]
}

// callWith makes one call over a new connection.
func callWith(t *testing.T, s *rmtest.Server, token api.HadoopToken) error {
	c, err := rpctest.Connect(t.Context(), strings.TrimPrefix(s.URL, "http://"), token, rpctest.Options{})
	if err != nil {
		return err
	}
	defer c.Close()
	return c.Call(rpctest.ClientProtocol, "getClusterMetrics", &struct{}{}, &struct{}{})
}

func TestHadoopCredentialOutlivesARestartAndEndsWithItsCommand(t *testing.T) {
	for name, simple := range map[string]bool{"tokens": false, "simple authentication": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := rmtest.Start(t, rmtest.Options{NoNode: true, SimpleAuth: simple})
			env, token := openHadoopEnv(t, s, api.HadoopCredentialRequest{})
			s.Restart()
			check(t, callWith(t, s, token))

			check(t, env.Close())
			s.Restart()
			if err := callWith(t, s, token); err == nil || !strings.Contains(err.Error(), "was cancelled") {
				t.Errorf("after Close: %v", err)
			}
		})
	}
}

func TestHadoopCredentialIsRenewedWhileItsCommandRuns(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	env, token := openHadoopEnv(t, s, api.HadoopCredentialRequest{ValidSeconds: 1})
	rmtest.Eventually(t, "the token works after its first expiry", func() bool {
		return time.Now().After(env.Expiry) && callWith(t, s, token) == nil
	})
	check(t, env.Close())
}

func TestHadoopCredentialEndsWithTheServersToken(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	env, token := openHadoopEnv(t, s, api.HadoopCredentialRequest{})
	s.Stop()
	check(t, os.Remove(s.TokenFile))
	s.Restart()
	if err := callWith(t, s, token); err == nil || !strings.Contains(err.Error(), "the server's token has changed") {
		t.Errorf("got %v", err)
	}
	check(t, env.Close())
}

func TestHadoopEnvSaysHowToTurnRPCOn(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true, Flags: []string{"--hadoop-rpc=false"}})
	got := rmtest.Run(t, "hadoop-env", "--server", s.URL, "--token-file", s.TokenFile, "--", "echo", "ran")
	if got.Code != 6 || got.Stdout != "" || !strings.Contains(got.Stderr, "start it with --hadoop-rpc") {
		t.Errorf("got %+v", got)
	}
}
