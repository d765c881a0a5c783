//go:build all

package e2e

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// The tests of a full disk and of a full etcd share what is in this file.

// storeSpaceOf returns the zero value unless the server is active.
func storeSpaceOf(s *minicluster.Server) api.StoreSpace {
	var reply struct{ ClusterInfo api.ClusterInfo }
	_ = json.Unmarshal([]byte(s.Get(api.BasePath+"/info").Body), &reply)
	return reply.ClusterInfo.StoreSpace
}

// awaitStoreSpace returns a server that is in one of the states.
func awaitStoreSpace(t *testing.T, c *minicluster.Cluster, states ...api.SpaceState) (in *minicluster.Server, space api.StoreSpace) {
	t.Helper()
	rig.Eventually(t, "the store's space is "+string(states[0]), func() bool {
		return slices.ContainsFunc(c.Servers, func(s *minicluster.Server) bool {
			in, space = s, storeSpaceOf(s)
			return slices.Contains(states, space.State)
		})
	})
	return in, space
}

func expectNoSpace(t *testing.T, what string, err error, advice string) {
	t.Helper()
	if api.CodeOf(err) != api.CodeNoSpace || !strings.Contains(err.Error(), advice) {
		t.Errorf("%s gave %v, want NO_SPACE with %q", what, err, advice)
	}
}

func expectServersRun(t *testing.T, c *minicluster.Cluster) {
	t.Helper()
	for _, s := range c.Servers {
		if code, exited := s.Exited(); exited {
			t.Fatalf("%s exited with %d", s.URL, code)
		}
	}
}

// withNoise adds a file that is different each time, and has about that size even when compressed.
func withNoise(bytes int) func(*api.Submission) {
	noise := make([]byte, bytes)
	_, _ = rand.Read(noise)
	return func(s *api.Submission) {
		s.Launch.Files = api.Entries{"noise": base64.StdEncoding.EncodeToString(noise)}
	}
}

// neverPlaced makes an application wait, since no node has the label.
func neverPlaced(s *api.Submission) { s.NodeLabel = "absent" }

// acceptedWork is what a cluster was given before its store ran short of space.
type acceptedWork struct {
	t *testing.T
	c *minicluster.Cluster

	finishes, killed, expires, next string // next waits for the vcore of finishes
	waiting                         []string
	repeated                        api.Submission
	tokenID                         string
	schedule                        api.Schedule

	master  *client.Client
	attempt api.AttemptID
}

// acceptWork needs a cluster without nodes.
func acceptWork(t *testing.T, c *minicluster.Cluster, waiting int) *acceptedWork {
	w := &acceptedWork{t: t, c: c}
	c.AddAgent("n1", withVCores(4))
	w.startMaster()

	w.finishes = c.Submit("echo started; echo ran >>$DIR/runs; await finish")
	w.killed, w.expires = c.Submit("await never"), c.Submit("await never")
	for _, id := range []string{w.finishes, w.killed, w.expires} {
		c.AwaitRunning(id)
	}
	w.next = c.Submit("echo next >>$DIR/runs")
	for range waiting {
		w.waiting = append(w.waiting, c.Submit("true", neverPlaced))
	}
	w.repeated = c.NewJob("true")
	neverPlaced(&w.repeated)
	withNoise(70_001)(&w.repeated)
	check(t, c.Client.Submit(t.Context(), w.repeated))

	_, token, err := c.Client.CreateToken(t.Context(), api.Token{User: "ana"})
	check(t, err)
	w.tokenID = token.ID
	w.schedule = api.Schedule{Name: "tick", IntervalMs: 1000, Overlap: api.OverlapReplace, Application: minicluster.Job(c.Dir, "true")}
	neverPlaced(&w.schedule.Application)
	withNoise(50_021)(&w.schedule.Application)
	_, err = c.Client.PutSchedule(t.Context(), w.schedule)
	check(t, err)
	return w
}

// startMaster starts a process that only hands over its credentials, so that the test makes the AM's calls.
func (w *acceptedWork) startMaster() {
	t, c := w.t, w.c
	c.Submit(`echo $YARN_ATTEMPT_ID $YARN_ATTEMPT_TOKEN >>$DIR/master; await never`, func(s *api.Submission) { s.Master = true })
	fields := strings.Fields(c.AwaitLines("master", 1)[0])
	var err error
	w.attempt, err = api.ParseAttemptID(fields[0])
	check(t, err)
	w.master, err = client.New(client.Config{Token: fields[1], Endpoints: c.URLs()})
	check(t, err)
	_, err = w.master.RegisterMaster(t.Context(), w.attempt)
	check(t, err)
}

// expectRefusals tries each kind of new work.
func (w *acceptedWork) expectRefusals(advice string) {
	t, c, ctx := w.t, w.c, w.t.Context()
	t.Helper()
	small, large := c.NewJob("true"), c.NewJob("true")
	withNoise(300_007)(&large)
	for what, job := range map[string]api.Submission{"a submission": small, "a submission with content": large} {
		expectNoSpace(t, what, c.Client.Submit(ctx, job), advice)
		if _, err := c.Client.App(ctx, job.ID); api.CodeOf(err) != api.CodeNotFound {
			t.Errorf("after its refusal, reading %s gave %v", what, err)
		}
	}
	check(t, c.Client.Submit(ctx, w.repeated)) // it was accepted, and must not be told otherwise

	other := w.schedule
	other.Name = "other"
	_, err := c.Client.PutSchedule(ctx, other)
	expectNoSpace(t, "a new schedule", err, advice)
	other.Name = w.schedule.Name
	withNoise(50_021)(&other.Application)
	_, err = c.Client.PutSchedule(ctx, other)
	expectNoSpace(t, "another file for a schedule", err, advice)
	_, _, err = c.Client.CreateToken(ctx, api.Token{User: "bob"})
	expectNoSpace(t, "a new token", err, advice)
	_, err = w.askForAContainer()
	expectNoSpace(t, "a master's ask", err, advice)

	rig.Eventually(t, "the schedule's run is refused", func() bool {
		s, err := c.Client.Schedule(ctx, w.schedule.Name)
		check(t, err)
		return s.Status.Refused > 0 && strings.Contains(s.Status.LastProblem, advice)
	})
	active, _ := c.AwaitActive()
	cli := rmtest.Run(t, "run", "--server", active.URL, "--token-file", active.TokenFile, "--", "true")
	if cli.Code == 0 || !strings.Contains(cli.Stderr, advice) {
		t.Errorf("rmserver run gave %+v", cli)
	}
}

func (w *acceptedWork) askForAContainer() (api.MasterReply, error) {
	ask := api.Ask{ID: 1, Total: 1, Size: api.Size{MemoryMB: 128, VCores: 1}}
	return w.master.Allocate(w.t.Context(), w.attempt, api.Allocate{Sequence: 1, Asks: []api.Ask{ask}})
}

// expectReads reads from the cluster, the store, the content store and a node.
func (w *acceptedWork) expectReads() {
	t, c := w.t, w.c
	t.Helper()
	if state := c.App(w.finishes).State; state != api.AppRunning {
		t.Errorf("the running application is %s", state)
	}
	sub, err := c.Client.Submission(t.Context(), w.repeated.ID)
	check(t, err)
	if sub.Launch.Files["noise"] != w.repeated.Launch.Files["noise"] {
		t.Error("the submission has another file")
	}
	check(t, c.Client.Backup(t.Context(), io.Discard))
	container := c.Containers(w.finishes)[0].ID
	rig.Eventually(t, "the node gives a log", func() bool {
		chunk, _ := c.Client.Log(t.Context(), container, "stdout", 0, 0)
		return string(chunk.Data) == "started\n"
	})
}

// expectEndings ends work in each way: by kills, deletions, a deadline and a node's report.
func (w *acceptedWork) expectEndings() {
	t, c, ctx := w.t, w.c, w.t.Context()
	t.Helper()
	for _, id := range append(w.waiting, w.killed) {
		_, err := c.Client.Kill(ctx, id)
		check(t, err)
	}
	expectEnd(t, c, w.killed, api.EndKilled)
	soon := api.FormatInstant(time.Now().Add(3 * time.Second))
	_, err := c.Client.SetTimeout(ctx, w.expires, api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: soon})
	check(t, err)
	expectEnd(t, c, w.expires, api.EndLifetime)
	c.Touch("finish")
	expectEnd(t, c, w.finishes, api.EndSucceeded)

	w.schedule.Paused = true
	_, err = c.Client.PutSchedule(ctx, w.schedule)
	check(t, err)
	check(t, c.Client.DeleteSchedule(ctx, w.schedule.Name))
	_, err = c.Client.RevokeToken(ctx, w.tokenID)
	check(t, err)
}

// expectRecovery follows expectEndings, once there is space again.
func (w *acceptedWork) expectRecovery() {
	t, c := w.t, w.c
	t.Helper()
	awaitStoreSpace(t, c, api.SpaceOK)
	expectEnd(t, c, w.next, api.EndSucceeded)
	expectEnd(t, c, c.Submit("test -s noise", withNoise(300_007)), api.EndSucceeded)
	_, err := w.askForAContainer()
	check(t, err)
	for _, id := range w.waiting {
		expectEnd(t, c, id, api.EndKilled)
	}
	if runs := c.Lines("runs"); !slices.Equal(runs, []string{"ran", "next"}) {
		t.Errorf("the jobs wrote %q, want each to have run once", runs)
	}
	expectServersRun(t, c)
}
