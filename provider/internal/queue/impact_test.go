package queue

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestImpactNamesOnlyTheWorkThatAChangeAffects(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.AddNode(rmtest.Node{Name: "gpu1", Size: api.Size{MemoryMB: 1000, VCores: 10}, Label: "gpu"})
	const gpuShare = queueconf.KeyLabels + ".gpu." + queueconf.KeyCapacity
	h.AddQueue("root.team", api.Entries{queueconf.KeyCapacity: "50", gpuShare: "100"})
	h.AddQueue("root.team.busy", api.Entries{queueconf.KeyCapacity: "50", gpuShare: "80", "maximum-am-resource-percent": "1"})
	h.AddQueue("root.team.idle", api.Entries{queueconf.KeyCapacity: "25"})
	h.AddQueue("root.team.stuck", api.Entries{queueconf.KeyCapacity: "25"})
	h.SubmitOutside("plain", acctest.LongSleep, acctest.InQueue("root.team.busy"))
	h.SubmitOutside("trainer", acctest.LongSleep, acctest.InQueue("root.team.busy"), func(s *api.Submission) { s.NodeLabel = "gpu" })
	h.SubmitOutside("waiter", acctest.LongSleep, acctest.InQueue("root.team.stuck"), acctest.WithMemory(1<<20))
	h.AwaitAppState("plain", api.AppRunning)
	h.AwaitAppState("trainer", api.AppRunning)

	set := func(queue, key, value string) api.ConfUpdate {
		return api.ConfUpdate{Update: []api.QueueUpdate{{Path: queue, Params: api.Entries{key: value}}}}
	}
	before := queueconf.PropertiesOf(h.Conf())
	for name, c := range map[string]struct {
		update api.ConfUpdate
		names  string
		says   []string
	}{
		"idle queue shrinks":    {update: set("root.team.idle", queueconf.KeyCapacity, "1")},
		"idle queue goes":       {update: api.ConfUpdate{Remove: []string{"root.team.idle"}}},
		"nothing runs yet":      {update: set("root.team.stuck", queueconf.KeyCapacity, "1")},
		"busy queue grows":      {update: set("root.team", queueconf.KeyCapacity, "60")},
		"busy queue is stopped": {update: set("root.team.busy", queueconf.KeyState, "STOPPED")},
		"parent shrinks": {set("root.team", queueconf.KeyCapacity, "20"), "plain", []string{
			"guarantee of root.team.busy falls from 2048 MB and 4 vcores to 819 MB and 1.6 vcores",
			"1 application, which holds 256 MB and 1 vcore"}},
		"size is carved out": {api.ConfUpdate{Add: []api.QueueUpdate{{Path: "root.new",
			Params: api.Entries{queueconf.KeyCapacity: "[memory=4096]"}}}},
			"plain", []string{"to 1024 MB and 4 vcores"}},
		"maximum falls": {set("root.team", queueconf.KeyMaxCapacity, "50"), "plain",
			[]string{"lowers the maximum", "to 4096 MB and 8 vcores"}},
		"label shrinks": {set("root.team.busy", gpuShare, "40"), "trainer",
			[]string{"labelled gpu falls from 800 MB and 8 vcores to 400 MB"}},
		"label is taken": {set("root.team", queueconf.KeyLabels, " "), "trainer", []string{"strand", "labelled gpu", "to 0 MB"}},
		"nothing starts": {set("root.team", queueconf.KeyMaxParallelApps, "0"), "waiter",
			[]string{"strand", "root.team.max-parallel-apps is 0"}},
		"parent goes": {api.ConfUpdate{Remove: []string{"root.team"}}, "plain trainer waiter", []string{
			"root.team.busy will be stopped and removed", "2 applications, which hold 512 MB and 2 vcores",
			"root.team.stuck will be stopped"}},
		"leaf gets a child": {api.ConfUpdate{Add: []api.QueueUpdate{{Path: "root.team.stuck.x"}}}, "waiter",
			[]string{"becomes a parent"}},
	} {
		effects := impact{before: before, after: before.With(c.update), removed: c.update.Remove}
		diags := effects.warnings(t.Context(), Connect(conn.New(h.Client)))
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
