//go:build all

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// submitScriptOverRPC submits an application of two attempts, whose ApplicationMaster is a shell script.
func submitScriptOverRPC(t *testing.T, c *minicluster.Cluster, script string, tokens hadooptoken.File) string {
	t.Helper()
	path := filepath.Join(c.Dir, "master.sh")
	check(t, os.WriteFile(path, []byte(script), 0o644))
	check(t, os.Chmod(path, 0o644))
	credential, err := c.Client.PutHadoopCredential(t.Context(), "test", api.HadoopCredentialRequest{})
	check(t, err)
	text := c.NewJob("").ID
	id, err := api.ParseAppID(text)
	check(t, err)
	request := hadooppb.SubmitApplicationRequest{ApplicationSubmissionContext: hadooppb.ApplicationSubmissionContext{
		ApplicationID: hadooppb.NewApplicationID(id), MaxAppAttempts: 2, Resource: hadooppb.NewResource(api.Size{MemoryMB: 128, VCores: 1}),
		AMContainerSpec: hadooppb.ContainerLaunchContext{
			Command:     []string{"sh", path, "1><LOG_DIR>/stdout", "2><LOG_DIR>/stderr"},
			Environment: []hadooppb.StringStringMap{{Key: "DIR", Value: c.Dir}},
			Tokens:      tokens.Bytes(),
		},
	}}
	conn := rpctest.Dial(t, c.URL, api.HadoopToken{Identifier: credential.Identifier, Password: credential.Password})
	check(t, conn.Call(rpctest.ClientProtocol, "submitApplication", &request, &hadooppb.Empty{}))
	return text
}

func TestHadoopJobKeepsItsDirectoryBetweenAttemptsAndLosesItAtItsEnd(t *testing.T) {
	t.Parallel()
	const script = `
		if [ -e "$LOCAL_DIRS/kept" ]; then echo "$USER $APP_SUBMIT_TIME_ENV $NM_HOST:$NM_PORT" >"$DIR/second"; exit; fi
		touch "$LOCAL_DIRS/kept"; cat "$HADOOP_TOKEN_FILE_LOCATION" >"$DIR/tokens"; echo "$LOCAL_DIRS" >"$DIR/local"
		until [ -e "$DIR/fail" ]; do sleep 0.05; done; exit 3`
	rig.UnderEachAccount(t, func(t *testing.T, account *rig.Account) {
		admin := startAs(t, account)
		secret := strings.Repeat("s", 9001) // too long to stay in the application's record
		id := submitScriptOverRPC(t, admin.As("ana"), script, hadooptoken.File{Secrets: map[string][]byte{"own": []byte(secret)}})
		local := admin.AwaitLines("local", 1)[0]

		data, err := os.ReadFile(filepath.Join(admin.Dir, "tokens"))
		check(t, err)
		tokens, err := hadooptoken.ParseFile(data)
		check(t, err)
		if string(tokens.Secrets["own"]) != secret || !strings.Contains(string(data), hadooptoken.KindMaster) {
			t.Errorf("the token file lacks the job's secret or the master's token: %v", tokens.Tokens)
		}

		_, err = admin.Client.SetNodeState(t.Context(), "local", api.NodeDraining)
		check(t, err)
		admin.Touch("fail")
		admin.AwaitNode("local", api.NodeDrained)
		admin.Restart()
		_, err = admin.Client.SetNodeState(t.Context(), "local", api.NodeRunning)
		check(t, err)

		nodes, err := admin.Client.Nodes(t.Context())
		check(t, err)
		want := fmt.Sprint("ana ", admin.AwaitEnd(id).StartedTime, " ", nodes[0].Address)
		if got := admin.AwaitLines("second", 1)[0]; got != want {
			t.Errorf("the second attempt saw %q, want %q", got, want)
		}
		rig.Eventually(t, "the application's directory has gone", func() bool {
			_, err := os.Stat(local)
			return os.IsNotExist(err)
		})
	})
}
