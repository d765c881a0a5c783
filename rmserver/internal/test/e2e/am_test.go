package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestAMThatDiesOrStopsRespondingGetsANewAttemptAndLosesItsToken(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true, MasterTimeout: 5 * time.Second})
	c.AddAgent("n1", withVCores(4))
	// The process only hands over its credentials, and the test makes the AM's calls.
	id := c.Submit(`echo $YARN_ATTEMPT_ID $YARN_ATTEMPT_TOKEN $YARN_ENDPOINTS $$ >>$DIR/masters; await exit$$`,
		func(s *api.Submission) { s.Master, s.MaxAttempts = true, 3 })
	type master struct {
		*client.Client
		attempt api.AttemptID
		pid     string
	}
	register := func(n int) master {
		fields := strings.Fields(c.AwaitLines("masters", n)[n-1])
		attempt, err := api.ParseAttemptID(fields[0])
		check(t, err)
		own, err := client.New(client.Config{Token: fields[1], Endpoints: fields[2:3]})
		check(t, err)
		_, err = own.RegisterMaster(t.Context(), attempt)
		check(t, err)
		return master{own, attempt, fields[3]}
	}

	dies := register(1)
	workerJob := minicluster.Job(c.Dir, "echo $$ >$DIR/worker; await never")
	ask := api.Ask{ID: 1, Total: 1, Size: workerJob.Size}
	_, err := dies.Allocate(t.Context(), dies.attempt, api.Allocate{Sequence: 1, Asks: []api.Ask{ask}})
	check(t, err)
	granted, err := dies.MasterEvents(t.Context(), dies.attempt, 0)
	check(t, err)
	_, err = dies.Allocate(t.Context(), dies.attempt, api.Allocate{Sequence: 2, Launches: []api.ContainerLaunch{{
		ContainerID: granted.Events[0].ContainerID, Launch: workerJob.Launch,
	}}})
	check(t, err)
	worker := c.AwaitLines("worker", 1)[0]
	c.Touch("exit" + dies.pid)

	unresponsive := register(2)
	if alive(worker) {
		t.Error("the first attempt's worker runs beside the second attempt")
	}
	last := register(3)
	if alive(unresponsive.pid) {
		t.Error("the unresponsive AM runs beside its successor")
	}

	for _, old := range []master{dies, unresponsive} {
		if _, err := old.Allocate(t.Context(), old.attempt, api.Allocate{Sequence: 9}); api.CodeOf(err) != api.CodeAttemptOver {
			t.Errorf("a heartbeat of %s gave %v", old.attempt, err)
		}
		err := old.UnregisterMaster(t.Context(), last.attempt, api.Unregister{FinalStatus: api.StatusFailed})
		if !isDenied(err) {
			t.Errorf("the token of %s, used for %s, gave %v", old.attempt, last.attempt, err)
		}
	}
	if _, err := last.Kill(t.Context(), id); !isDenied(err) {
		t.Errorf("an AM's token, used to kill, gave %v", err)
	}
	check(t, last.UnregisterMaster(t.Context(), last.attempt, api.Unregister{FinalStatus: api.StatusSucceeded}))
	c.Touch("exit" + last.pid)
	expectEnd(t, c, id, api.EndSucceeded)

	attempts, err := c.Client.Attempts(t.Context(), id)
	check(t, err)
	if len(attempts) != 3 || !strings.Contains(attempts[0].Diagnostics, "not unregistered") ||
		!strings.Contains(attempts[1].Diagnostics, "did not respond") {
		t.Errorf("the attempts are %+v", attempts)
	}
}

func isDenied(err error) bool {
	return api.CodeOf(err) == api.CodeUnauthenticated || api.CodeOf(err) == api.CodeForbidden
}
