package e2e

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// submitAM submits an AM whose process only hands over its credentials.
func submitAM(c *minicluster.Cluster, queue string) string {
	return c.Submit(`echo $YARN_ATTEMPT_ID $YARN_ATTEMPT_TOKEN $YARN_ENDPOINTS >$DIR/$YARN_APPLICATION_ID; await never`,
		func(s *api.Submission) { s.Master, s.Queue = true, queue })
}

// askForWorker registers an application's AM, asks for one container, and reports whether it was granted at once.
func askForWorker(t *testing.T, c *minicluster.Cluster, id string, vcores int64) bool {
	t.Helper()
	fields := strings.Fields(c.AwaitLines(id, 1)[0])
	attempt, err := api.ParseAttemptID(fields[0])
	check(t, err)
	am, err := client.New(client.Config{Token: fields[1], Endpoints: fields[2:3]})
	check(t, err)
	_, err = am.RegisterMaster(t.Context(), attempt)
	check(t, err)
	ask := api.Ask{ID: 1, Total: 1, Size: api.Size{MemoryMB: 128, VCores: vcores}}
	_, err = am.Allocate(t.Context(), attempt, api.Allocate{Sequence: 1, Asks: []api.Ask{ask}})
	check(t, err)
	return c.App(id).RunningContainers == 2
}

func expectDiagnosis(t *testing.T, c *minicluster.Cluster, id string, reason api.Reason, waitingHelps bool) api.Diagnosis {
	t.Helper()
	d, err := c.Client.Diagnosis(t.Context(), id)
	check(t, err)
	if d.Reason != reason || d.WaitingHelps != waitingHelps {
		t.Fatalf("the diagnosis is %+v, want %s with waitingHelps %v", d, reason, waitingHelps)
	}
	return d
}

func TestAskThatCannotFitBesideItsAMKeepsNobodyWaiting(t *testing.T) {
	c := startCluster(t, rmtest.Options{NodeSize: withVCores(7)})
	ana, bob := c.As("ana"), c.As("bob")
	id := submitAM(ana, "default")
	askForWorker(t, ana, id, 7)
	expectDiagnosis(t, ana, id, api.ReasonAMDeadlock, false)
	why := rmtest.MustRun(t, "why", id, "--server", c.URL, "--token-file", c.TokenFile)
	if !strings.Contains(why, "Waiting will not help") || strings.Contains(why, "-changeQueue") {
		t.Errorf("rmserver why says:\n%s", why)
	}
	expectEnd(t, bob, bob.Submit("echo hi"), api.EndSucceeded)

	c.AddAgent("second", withVCores(7)) // as the remedy says
	if app := ana.App(id); app.RunningContainers != 2 {
		t.Errorf("with another node it has %d containers", app.RunningContainers)
	}
}

func TestAMsOfSeveralQueuesLeaveRoomForAWorker(t *testing.T) {
	c := startCluster(t, rmtest.Options{NodeSize: withVCores(2)})
	half := api.Entries{"capacity": "50"}
	err := c.Client.UpdateConf(t.Context(), api.ConfUpdate{
		Add:    []api.QueueUpdate{{Path: "root.etl", Params: half}},
		Update: []api.QueueUpdate{{Path: "root.default", Params: half}},
	}, 0)
	check(t, err)
	ana, bob := c.As("ana"), c.As("bob")
	first, second := submitAM(ana, "default"), submitAM(bob, "etl")
	expectDiagnosis(t, bob, second, api.ReasonNoRoomForWorkers, true)
	if !askForWorker(t, ana, first, 1) {
		t.Error("the first AM got no worker")
	}
	_, err = ana.Client.Kill(t.Context(), first)
	check(t, err)
	if !askForWorker(t, bob, second, 1) {
		t.Error("the second AM got no worker")
	}
}

func TestNodeWithoutIsolationTakesOnlyAdministratorsJobs(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true})
	// An agent of release 0.1.0 registers like this.
	_, err := c.Client.RegisterNode(t.Context(), "old", api.NodeRegistration{Identity: "old", Size: withVCores(3)})
	check(t, err)
	ana := c.As("ana")
	users, admins := ana.Submit("true"), c.Submit("true")
	if d := expectDiagnosis(t, ana, users, api.ReasonNoIsolation, false); !strings.Contains(d.Remedy, "--no-isolation") {
		t.Errorf("the remedy is %q", d.Remedy)
	}
	expectDiagnosis(t, c, admins, "", false)
	list := rmtest.MustRun(t, "node", "list", "--server", c.URL, "--token-file", c.TokenFile)
	if !strings.Contains(list, "old takes only administrators'") {
		t.Errorf("rmserver node list says:\n%s", list)
	}
	for caller, vcores := range map[*minicluster.Cluster]int64{ana: 0, c: 3} {
		fresh, err := caller.Client.NewApplication(t.Context())
		check(t, err)
		if fresh.Largest.VCores != vcores {
			t.Errorf("the largest container is %+v, want %d vcores", fresh.Largest, vcores)
		}
	}

	c.AddAgentWith(rmtest.Node{Name: "waived", Size: withVCores(1), Flags: []string{"--no-isolation"}})
	expectEnd(t, ana, users, api.EndSucceeded)
	nodes, err := ana.Client.Nodes(t.Context())
	check(t, err)
	if old, waived := nodes[0], nodes[1]; old.IsolationProblem == "" || waived.Isolation != api.IsolationWaived {
		t.Errorf("the nodes are %+v", nodes)
	}
}
