//go:build all

package frameworks

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// Hadoop's clients repeat most failed calls for 15 minutes, which is far longer than a test waits.
// Spark begins with RPC, and MapReduce with the staging area.
func TestLaunchersFailAtOnceWithTheReasonForARefusal(t *testing.T) {
	c := startCluster(t, minicluster.Options{Server: rmtest.Options{NoNode: true}})
	other := startCluster(t, minicluster.Options{Server: rmtest.Options{NoNode: true}})
	const tokenFile = "HADOOP_TOKEN_FILE_LOCATION"
	spark := []string{filepath.Join(homes.SparkHome, "bin", "spark-submit"), "--master", "yarn", "--deploy-mode", "cluster", "testdata/two_stages.py"}
	mapReduce := []string{filepath.Join(homes.HadoopHome, "bin", "hadoop"), "jar", homes.MapReduceExamples, "wordcount", "file:///etc/hosts", "file://" + c.Dir + "/out"}
	isRefused := func(reason string, env []string, launchers ...[]string) {
		t.Helper()
		var running []*rig.Process
		for _, launcher := range launchers {
			running = append(running, rig.Start(t, filepath.Base(launcher[0]), slices.Concat([]string{"env"}, env, launcher)...))
		}
		for _, p := range running {
			if code := p.Wait(); code == 0 || !strings.Contains(p.Output(), reason) {
				t.Errorf("%s exited with %d, and does not say %q", p.Name, code, reason)
			}
		}
	}

	ours, theirs := hadoopVariables(t, c.As(owner).Client), hadoopVariables(t, other.As(owner).Client)
	isTokenFile := func(variable string) bool { return strings.HasPrefix(variable, tokenFile) }
	withoutToken := slices.DeleteFunc(slices.Clone(ours), isTokenFile)
	isRefused("the Hadoop token is missing or wrong", withoutToken, spark)
	isRefused("the Hadoop token is missing or wrong", append(withoutToken, theirs[slices.IndexFunc(theirs, isTokenFile)]), mapReduce)

	revoked := hadoopVariables(t, c.As("ben").Client)
	tokens, err := c.Client.Tokens(t.Context())
	check(t, err)
	_, err = c.Client.RevokeToken(t.Context(), tokens[slices.IndexFunc(tokens, func(token api.Token) bool { return token.User == "ben" })].ID)
	check(t, err)
	isRefused("was revoked at", revoked, spark, mapReduce)

	c.Args = append(c.Args, "--hadoop-rpc=false")
	c.Restart()
	isRefused("rmserver serve --hadoop-rpc", ours, spark, mapReduce)
}

// hadoopVariables returns what hadoop-env would give a command, as NAME=value.
func hadoopVariables(t *testing.T, rm *client.Client) []string {
	t.Helper()
	env, err := rm.HadoopEnv(t.Context(), api.HadoopCredentialRequest{})
	check(t, err)
	t.Cleanup(func() { _ = env.Close() })
	return env.Environ(nil)
}
