package queue

import (
	"math"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestSharesAreWorkedOutAsTheSchedulerDoes(t *testing.T) {
	size := api.Size{MemoryMB: 100_000, VCores: 1000}
	h := acctest.New(t, rmtest.Options{NodeSize: size})
	update := api.ConfUpdate{}
	for _, q := range [][3]string{
		{"sized", "[memory=20000,vcores=100]", "[memory=30000]"}, {"third", "33.33", "50"}, {"heavy", "3w", ""}, {"nothing", "", "-1"},
		{"sized.a", "[memory=15000,vcores=20]", ""}, {"sized.b", "[memory=15000,vcores=50%]", "80"}, {"sized.c", "1w", ""},
		{"heavy.capped", "9w", "10"}, {"heavy.rest", "1w", ""}, {"third.a", "25", "[memory=90000,vcores=100]"}, {"third.a.deep", "2w", ""},
	} {
		update.Add = append(update.Add, api.QueueUpdate{Path: "root." + q[0], Params: api.Entries{keyCapacity: q[1], keyMaxCapacity: q[2]}})
	}
	shares := splitConf(h.Conf(), layout{}).with(update).shares("", size)
	h.EditConf(update)
	root, err := h.Client.Queues(t.Context())
	h.Must(err)
	if len(shares) != len(update.Add)+2 {
		t.Fatalf("there are shares for %d queues: %v", len(shares), shares)
	}
	for queue, share := range shares {
		q := root.Find(queue)
		for _, pair := range [][2]room{{share.guarantee, roomOf(api.Size(q.Guaranteed))}, {share.maximum, roomOf(api.Size(q.Maximum))}} {
			if math.Abs(pair[0].memoryMB-pair[1].memoryMB) > 1 || math.Abs(pair[0].vcores-pair[1].vcores) > 1 { // the server rounds
				t.Errorf("%s comes to %v, and on the server to %v", queue, pair[0], pair[1])
			}
		}
	}
}

func TestImpactNamesOnlyTheWorkThatAChangeHarms(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.AddNode(rmtest.Node{Name: "gpu1", Size: api.Size{MemoryMB: 1000, VCores: 10}, Label: "gpu"})
	const gpuShare = keyLabels + ".gpu." + keyCapacity
	h.AddQueue("root.team", api.Entries{keyCapacity: "50", gpuShare: "100"})
	h.AddQueue("root.team.busy", api.Entries{keyCapacity: "50", gpuShare: "80", "maximum-am-resource-percent": "1"})
	h.AddQueue("root.team.idle", api.Entries{keyCapacity: "25"})
	h.AddQueue("root.team.stuck", api.Entries{keyCapacity: "25"})
	h.SubmitOutside("plain", acctest.LongSleep, acctest.InQueue("root.team.busy"))
	h.SubmitOutside("trainer", acctest.LongSleep, acctest.InQueue("root.team.busy"), func(s *api.Submission) { s.NodeLabel = "gpu" })
	h.SubmitOutside("waiter", acctest.LongSleep, acctest.InQueue("root.team.stuck"), acctest.WithMemory(1<<20))
	h.AwaitAppState("plain", api.AppRunning)
	h.AwaitAppState("trainer", api.AppRunning)

	set := func(queue, key, value string) api.ConfUpdate {
		return api.ConfUpdate{Update: []api.QueueUpdate{{Path: queue, Params: api.Entries{key: value}}}}
	}
	before := splitConf(h.Conf(), layout{})
	for name, c := range map[string]struct {
		update api.ConfUpdate
		names  string
		says   []string
	}{
		"idle queue shrinks":    {update: set("root.team.idle", keyCapacity, "1")},
		"idle queue goes":       {update: api.ConfUpdate{Remove: []string{"root.team.idle"}}},
		"nothing runs yet":      {update: set("root.team.stuck", keyCapacity, "1")},
		"busy queue grows":      {update: set("root.team", keyCapacity, "60")},
		"busy queue is stopped": {update: set("root.team.busy", keyState, "STOPPED")},
		"parent shrinks": {set("root.team", keyCapacity, "20"), "plain", []string{
			"guarantee of root.team.busy falls from 2048 MB and 4 vcores to 819 MB and 1.6 vcores", "1 application, which holds 256 MB and 1 vcore"}},
		"size is carved out": {api.ConfUpdate{Add: []api.QueueUpdate{{Path: "root.new", Params: api.Entries{keyCapacity: "[memory=4096]"}}}},
			"plain", []string{"to 1024 MB and 4 vcores"}},
		"maximum falls":  {set("root.team", keyMaxCapacity, "50"), "plain", []string{"lowers the maximum", "to 4096 MB and 8 vcores"}},
		"label shrinks":  {set("root.team.busy", gpuShare, "40"), "trainer", []string{"labelled gpu falls from 800 MB and 8 vcores to 400 MB"}},
		"label is taken": {set("root.team", keyLabels, noLabels), "trainer", []string{"strand", "labelled gpu", "to 0 MB"}},
		"nothing starts": {set("root.team", keyMaxParallelApps, "0"), "waiter", []string{"strand", "root.team.max-parallel-apps is 0"}},
		"parent goes": {api.ConfUpdate{Remove: []string{"root.team"}}, "plain trainer waiter", []string{
			"root.team.busy will be stopped and removed", "2 applications, which hold 512 MB and 2 vcores", "root.team.stuck will be stopped"}},
		"leaf gets a child": {api.ConfUpdate{Add: []api.QueueUpdate{{Path: "root.team.stuck.x"}}}, "waiter", []string{"becomes a parent"}},
	} {
		diags := confImpact{before: before, after: before.with(c.update), removed: c.update.Remove}.warnings(t.Context(), Connect(conn.New(h.Client)))
		said := strings.Join(tfutil.MapEach(diags, func(d diag.Diagnostic) string { return d.Summary() + ": " + d.Detail() }), "\n")
		if !acctest.Phrases(c.says...).MatchString(said) || (c.says == nil && len(diags) > 0) {
			t.Errorf("%s: the warnings are %s, want %q", name, said, c.says)
		}
		for _, app := range []string{"plain", "trainer", "waiter"} {
			if named := strings.Contains(said, h.OnlyApp(app).ID); named != strings.Contains(c.names, app) {
				t.Errorf("%s: the warnings are %s, want them to name only %q", name, said, c.names)
			}
		}
	}
}
