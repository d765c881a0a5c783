//go:build all

package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/prometheus/procfs"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestInstancesDoNotMultiplyALargeFileInMemory(t *testing.T) {
	const size = 15<<20 + 7
	for fill, instances := range map[string]int{"x": 60, "<": 16} { // JSON may spend six bytes on a <
		t.Run(fmt.Sprint(instances, " of ", fill), func(t *testing.T) {
			c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{NoNode: true}})
			agent := c.AddAgent("w1", api.Size{MemoryMB: 65536, VCores: 64})
			large := c.As("ana").NewJob("").ID
			postAs(t, c, "ana", fmt.Sprintf(`{"application-id":%q,"instances":%d,"resource":{"memory":64,"vCores":1},
				"am-container-spec":{"commands":{"command":"test $(wc -c <data) = %d && rm data"},
				"files":{"entry":[{"key":"data","value":"%s"}]}}}`, large, instances, size, strings.Repeat(fill, size)))
			small := c.As("bob").Submit("true")
			for _, id := range []string{large, small} {
				if app := c.AwaitEnd(id); app.EndReason != api.EndSucceeded {
					t.Errorf("%s ended as %s: %s", id, app.EndReason, app.Diagnostics)
				}
			}
			// The server must read the request. The agent never holds the file.
			wantPeakBelow(t, "the server", c.PID(), 250)
			wantPeakBelow(t, "the agent", agent.PID(), 60)
		})
	}
}

// postAs submits JSON as it is written, without the escapes of the Go client.
func postAs(t *testing.T, c *minicluster.Cluster, user, submission string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.URL+api.BasePath+"/apps", strings.NewReader(submission))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+c.UserToken(user))
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if body, _ := io.ReadAll(resp.Body); resp.StatusCode != http.StatusAccepted {
		t.Fatalf("%s: %s", resp.Status, body)
	}
}

func wantPeakBelow(t *testing.T, who string, pid int, mib uint64) {
	t.Helper()
	process, err := procfs.NewProc(pid)
	if err != nil {
		t.Fatal(err)
	}
	status, err := process.NewStatus()
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%s had at most %d MiB resident", who, status.VmHWM>>20)
	if status.VmHWM>>20 >= mib {
		t.Errorf("want less than %d", mib)
	}
}

func TestEveryStoredPartOfALaunchArrivesAndTheCacheIsClosed(t *testing.T) {
	rig.UnderEachAccount(t, func(t *testing.T, account *rig.Account) {
		c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{NoNode: true, Account: account}})
		agent := c.AddAgentWith(rmtest.Node{Name: "w1", Account: account})
		ana := c.As("ana")
		text := strings.Repeat("é<\"\\\n", 15_013)
		command := `for v in "$PLAIN" "$SECRET"; do printf %s "$v" | sha256sum; done; sha256sum <dir/large; cat small passwd >/dev/null &&
			test -O dir/large -a -x dir/large && echo changed >dir/large && ! ls "$CACHE"/* && echo $YARN_SHELL_ID`
		id := ana.Submit(command, func(sub *api.Submission) {
			sub.Instances = 3
			sub.Launch.Files = api.Entries{"dir/large": text, "small": "text"}
			sub.Launch.Environment = api.Entries{"PLAIN": text, "CACHE": agent.DataDir + "/cache"}
			sub.Launch.Secrets = api.Entries{"SECRET": text}
			sub.Launch.LocalResources = api.LocalResources{
				"passwd": {URL: "file:///etc/passwd", Type: api.ResourceFile, Visibility: api.VisibilityApplication},
			}
		})
		if app := ana.AwaitEnd(id); app.EndReason != api.EndSucceeded {
			t.Errorf("it ended as %s: %s", app.EndReason, app.Diagnostics)
		}
		for i, ctr := range ana.Containers(id) {
			want := strings.Repeat(fmt.Sprintf("%x  -\n", sha256.Sum256([]byte(text))), 3) + fmt.Sprintln(i+1)
			if got := ana.Log(ctr.ID, api.Stdout); got != want {
				t.Errorf("%s wrote %q and %q, want %q", ctr.ID, got, ana.Log(ctr.ID, api.Stderr), want)
			}
		}
	})
}
