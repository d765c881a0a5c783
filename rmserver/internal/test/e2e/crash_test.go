package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// crashClient keeps what the server has acknowledged to one client.
type crashClient struct {
	queues    []string
	jobs      map[string]int    // exit codes
	deadlines map[string]string // of applications that never start
}

// round adds a queue, submits a job that runs, and submits and changes one that waits.
func (cc *crashClient) round(ctx context.Context, rm *client.Client, dir, name string) error {
	queue, code := "root."+name, len(cc.jobs)%4
	job := minicluster.Job(dir, fmt.Sprint(`echo $YARN_APPLICATION_ID >>"$DIR/runs"; sleep 0.05; exit `, code))
	tooLarge := minicluster.Job(dir, "true")
	tooLarge.Size.MemoryMB = 1 << 20
	lifetime := lifetimeUntil(time.Now().Add(time.Hour))

	addQueue := func() error {
		conf, err := rm.Conf(ctx)
		if err != nil || conf.Map()[api.ConfPrefix+queue+".capacity"] != "" {
			return err
		}
		return rm.UpdateConf(ctx, api.ConfUpdate{Add: []api.QueueUpdate{{Path: queue, Params: api.Entries{"capacity": "1w"}}}}, 0)
	}
	newID := func(s *api.Submission) error {
		fresh, err := rm.NewApplication(ctx)
		s.ID = fresh.ID
		return err
	}
	for _, step := range []func() error{
		addQueue,
		func() error { return newID(&job) },
		func() error { return newID(&tooLarge) },
		func() error { return rm.Submit(ctx, job) },
		func() error { return rm.Submit(ctx, tooLarge) },
		func() error { return errorOf(rm.Move(ctx, tooLarge.ID, queue)) },
		func() error { return errorOf(rm.SetTimeout(ctx, tooLarge.ID, lifetime)) },
	} {
		if err := untilAnswered(ctx, step); err != nil {
			return err
		}
	}
	cc.queues = append(cc.queues, queue)
	cc.jobs[job.ID] = code
	cc.deadlines[tooLarge.ID] = queue + " " + lifetime.ExpiryTime
	return nil
}

// untilAnswered repeats a step until a server accepts or refuses it. A step may be a read
// and a write, and the pause is far shorter than the client's own, so that each brief
// run of the server gets requests.
func untilAnswered(ctx context.Context, step func() error) (err error) {
	for range retry.Every(5 * time.Millisecond).Attempts(ctx) {
		err = step()
		if code := api.CodeOf(err); err == nil || code != "" && code != api.CodeUnavailable {
			break
		}
	}
	return err
}

func errorOf[T any](_ T, err error) error { return err }

func TestSIGKILLAtRandomMomentsLosesNothingAndRepeatsNothing(t *testing.T) {
	const kills, maxRounds = 12, 40
	c := startCluster(t, rmtest.Options{})
	survivor, release := startBlockedJob(t, c, 42)
	rm, err := client.New(client.Config{Endpoints: []string{c.URL}, Token: c.Token, Retries: -1})
	check(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	var clients sync.WaitGroup
	defer clients.Wait()
	defer cancel()
	var enough atomic.Bool
	all := make([]crashClient, 3)
	for i := range all {
		cc := &all[i]
		cc.jobs, cc.deadlines = map[string]int{}, map[string]string{}
		clients.Go(func() {
			for n := 0; n == 0 || n < maxRounds && !enough.Load(); n++ {
				if err := cc.round(ctx, rm, c.Dir, fmt.Sprintf("q%d-%d", i, n)); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	for i := range kills {
		time.Sleep(rand.N(80 * time.Millisecond))
		c.Stop()
		if i%2 == 1 { // and once more, while it starts
			starting := launchServe(t, c.DataDir,
				"--no-node=false", "--node-name=local", "--node-memory-mb=8192", "--node-vcores=16")
			time.Sleep(rand.N(40 * time.Millisecond))
			starting.Kill()
		}
		c.Restart()
	}
	enough.Store(true)
	clients.Wait()
	if t.Failed() {
		return
	}
	c.Restart()

	root, err := c.Client.Queues(ctx)
	check(t, err)
	acknowledged, neverStarted := int64(1), 0
	for _, cc := range all {
		acknowledged += int64(len(cc.jobs) + len(cc.deadlines))
		for _, queue := range cc.queues {
			if root.Find(queue) == nil {
				t.Errorf("queue %s is gone", queue)
			}
		}
		for id, want := range cc.deadlines {
			app := c.App(id)
			if app.Queue+" "+app.Timeouts.Of(api.Lifetime).ExpiryTime != want || app.State != api.AppAccepted {
				t.Errorf("got %+v, want it waiting with %s", app, want)
			}
		}
		for id, code := range cc.jobs {
			app := c.AwaitEnd(id)
			runs := len(slices.DeleteFunc(c.Lines("runs"), func(ran string) bool { return ran != id }))
			switch {
			case runs == 1 && app.ExitCode != nil && *app.ExitCode == code:
			case runs == 0 && app.ExitCode == nil && app.EndReason == api.EndFailed:
				neverStarted++ // the kill fell between the node's record of the launch and the start of the process
			default:
				t.Errorf("%s, which exits with %d, ran %d times and ended as %+v", id, code, runs, app)
			}
		}
	}
	t.Logf("%d applications, of which %d failed before their start", acknowledged, neverStarted)
	metrics, err := c.Client.Metrics(ctx)
	check(t, err)
	if metrics.AppsSubmitted != acknowledged || metrics.ContainersAllocated != 1 {
		t.Errorf("got %+v, want %d applications and one container", metrics, acknowledged)
	}

	release()
	if app := c.AwaitEnd(survivor); app.ExitCode == nil || *app.ExitCode != 42 || len(c.Lines(survivor)) != 2 {
		t.Errorf("the process that ran throughout wrote %q and ended as %+v", c.Lines(survivor), app)
	}
}

func TestDeadlineDuringAnOutageEndsOnlyWhatOverranIt(t *testing.T) {
	c := startCluster(t, rmtest.Options{NodeSize: api.Size{VCores: 3}})
	overruns, _ := startBlockedJob(t, c, 0)
	succeeds, releaseSuccess := startBlockedJob(t, c, 0)
	fails, releaseFailure := startBlockedJob(t, c, 7)
	waits := c.Submit(`echo ran >"$DIR/late"`)

	deadline := time.Now().Add(5 * time.Second)
	for _, id := range []string{overruns, succeeds, fails, waits} {
		_, err := c.Client.SetTimeout(t.Context(), id, lifetimeUntil(deadline))
		check(t, err)
	}
	c.Stop()
	releaseSuccess()
	releaseFailure()
	rig.Eventually(t, "the deadline has passed", func() bool { return time.Now().After(deadline) })
	c.Restart()

	if app := c.App(waits); app.EndReason != api.EndLifetime {
		t.Errorf("the first read after the start shows %+v, want it ended by its lifetime", app)
	}
	for id, want := range map[string]string{overruns: "LIFETIME 143", succeeds: "SUCCEEDED 0", fails: "FAILED 7"} {
		if app := c.AwaitEnd(id); app.ExitCode == nil || fmt.Sprint(app.EndReason, " ", *app.ExitCode) != want {
			t.Errorf("got %+v, want %s", app, want)
		}
	}
	if len(c.Lines("late")) > 0 {
		t.Error("the application that expired in the queue was run")
	}
}
