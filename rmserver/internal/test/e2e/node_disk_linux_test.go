//go:build all

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func wantEnd(t *testing.T, app api.App, reason api.EndReason, diagnostics string) {
	t.Helper()
	if app.EndReason != reason || !strings.Contains(app.Diagnostics, diagnostics) {
		t.Fatalf("%s ended as %s: %s\nwant %s and %q", app.ID, app.EndReason, app.Diagnostics, reason, diagnostics)
	}
}

// In the default layout, the server's store shares its disk with the containers.
func TestJobThatFillsTheServersDiskFailsAlone(t *testing.T) {
	rig.UnderEachAccount(t, func(t *testing.T, account *rig.Account) {
		disk := rig.SmallDisk(t, 61)
		c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{
			Account: account, DataDir: filepath.Join(disk, "data"), Flags: []string{"--node-work-dir", filepath.Join(disk, "work")},
		}})
		ana, bob := c.As("ana"), c.As("bob")
		earlier := bob.Submit("echo kept")
		bob.AwaitEnd(earlier)
		neighbour := bob.Submit("head -c 5100000 /dev/zero >file; echo >$DIR/written; await go; test -s file")
		c.AwaitLines("written", 1)

		for _, command := range []string{
			"head -c 100M /dev/zero >out; sleep 600",
			"head -c 100M /dev/zero >out",
			"mkdir d; exec 3>d/out; chmod 0 d .; head -c 100M /dev/zero >&3; sleep 600",
			"mv $PWD ../moved; exec 3>out; chmod 0 ..; head -c 100M /dev/zero >&3; sleep 600",
			"exec 3>out; rm out; head -c 100M /dev/zero >&3; sleep 600",
		} {
			wantEnd(t, ana.AwaitEnd(ana.Submit(command)), api.EndDiskLimit, "filled the node's disk")
			next := bob.NewJob("echo hi")
			rig.Eventually(t, "the server takes work again", func() bool { return bob.Client.Submit(t.Context(), next) == nil })
			wantEnd(t, bob.AwaitEnd(next.ID), api.EndSucceeded, "")
		}
		c.Touch("go")
		wantEnd(t, bob.AwaitEnd(neighbour), api.EndSucceeded, "")
		if log := bob.Log(bob.Containers(earlier)[0].ID, api.Stdout); log != "kept\n" {
			t.Errorf("an earlier log has become %q", log)
		}
	})
}

func TestFullNodeAttractsNoWorkAndReturnsByItself(t *testing.T) {
	rig.UnderEachAccount(t, func(t *testing.T, account *rig.Account) {
		disk, size := rig.SmallDisk(t, 31), api.Size{MemoryMB: 4096, VCores: 4}
		c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{Account: account, NoNode: true}})
		full := c.AddAgentWith(rmtest.Node{
			Name: "full", Size: size, Account: account,
			DataDir: filepath.Join(disk, "data"), Flags: []string{"--work-dir", filepath.Join(disk, "work")},
		})
		bob := c.As("bob")
		filler := filepath.Join(disk, "filler")
		if err := os.WriteFile(filler, make([]byte, 32<<20), 0o600); !fileutil.IsFull(err) {
			t.Fatalf("filling the disk: %v", err)
		}
		// The server may not know yet. These have one attempt each.
		var ids []string
		for range 7 {
			ids = append(ids, bob.Submit("true"))
		}
		c.AwaitNode("full", api.NodeAway)
		full.Restart()
		rig.Eventually(t, "the diagnosis names the node", func() bool {
			d, err := bob.Client.Diagnosis(t.Context(), ids[0])
			return err == nil && d.WaitingHelps && strings.Contains(d.Message, "Node full is UNHEALTHY: It is short of disk")
		})
		if m, err := c.Client.Metrics(t.Context()); err != nil || m.UnhealthyNodes != 1 {
			t.Errorf("the metrics are %+v, %v", m, err)
		}
		nodes, err := c.Client.Nodes(t.Context())
		if err != nil || !slices.ContainsFunc(nodes, func(n api.Node) bool { return strings.Contains(n.HealthReport, "0 MB free") }) {
			t.Errorf("the nodes are %+v, %v", nodes, err)
		}

		c.AddAgentWith(rmtest.Node{Name: "good", Size: size, Account: account})
		for _, id := range ids {
			wantEnd(t, bob.AwaitEnd(id), api.EndSucceeded, "")
		}
		if err := os.Remove(filler); err != nil {
			t.Fatal(err)
		}
		c.AwaitNode("full", api.NodeRunning)
	})
}
