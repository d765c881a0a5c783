package e2e

import (
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestWorkGoesAroundAnAgentThatHasHungUp(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024}})
	large := s.AddNode(rmtest.Node{Name: "large"})
	// ranOn returns the nodes of the containers of a job that has succeeded at its first attempt.
	ranOn := func() (nodes []string) {
		t.Helper()
		id, err := s.Client.NewApplication(t.Context())
		if err == nil {
			err = s.Client.Submit(t.Context(), api.Submission{
				ID: id.ID, Size: api.Size{MemoryMB: 64, VCores: 1}, Launch: api.Launch{Commands: api.Commands{Command: "true"}},
			})
		}
		var app api.App
		for limit := time.Now().Add(30 * time.Second); err == nil && !app.State.Ended() && time.Now().Before(limit); time.Sleep(10 * time.Millisecond) {
			app, err = s.Client.App(t.Context(), id.ID)
		}
		attempts, _ := s.Client.Attempts(t.Context(), id.ID)
		if err != nil || app.EndReason != api.EndSucceeded || len(attempts) != 1 {
			t.Fatalf("got %+v in %d attempts, %v", app, len(attempts), err)
		}
		containers, _ := s.Client.Containers(t.Context(), id.ID, attempts[0].ID)
		for _, k := range containers {
			nodes = append(nodes, k.NodeID)
		}
		return nodes
	}
	if nodes := ranOn(); nodes[0] != "large" {
		t.Fatalf("the job ran on %v, and not on the node with most room", nodes)
	}

	large.Stop()
	time.Sleep(300 * time.Millisecond) // a launch that crosses the hang-up on the wire counts as collected
	if nodes := ranOn(); nodes[len(nodes)-1] != "local" {
		t.Errorf("with its agent gone, the job ran on %v", nodes)
	}
	if m, err := s.Client.Metrics(t.Context()); err != nil || m.UnhealthyNodes != 1 || m.LostNodes != 0 {
		t.Errorf("got %+v, %v", m, err)
	}

	large.Restart()
	if nodes := ranOn(); nodes[0] != "large" {
		t.Errorf("with its agent back, the job ran on %v", nodes)
	}
}
