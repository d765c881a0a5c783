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
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// crashClient keeps what the server has acknowledged to one client.
type crashClient struct {
	queues    []string
	jobs      map[string]int    // exit codes
	deadlines map[string]string // of applications that never start
}

// round repeats each request until it is acknowledged, as a careful client does.
func (c *crashClient) round(ctx context.Context, s *served, rm *client.Client, name string) error {
	var failed error
	insist := func(request func() error) {
		for failed == nil {
			err := request()
			if code := api.CodeOf(err); err == nil || ctx.Err() != nil || code != "" && code != api.CodeUnavailable {
				failed = err
				return
			}
			time.Sleep(5 * time.Millisecond)
		}
	}
	queue, code := "root."+name, len(c.jobs)%4
	insist(func() error {
		conf, err := rm.Conf(ctx)
		if err != nil || conf.Map()[api.ConfPrefix+queue+".capacity"] != "" {
			return err
		}
		return rm.UpdateConf(ctx, api.ConfUpdate{Add: []api.QueueUpdate{{Path: queue, Params: api.Entries{"capacity": "1w"}}}}, 0)
	})
	var job, waiter api.NewApplication
	insist(func() (err error) { job, err = rm.NewApplication(ctx); return err })
	insist(func() (err error) { waiter, err = rm.NewApplication(ctx); return err })
	insist(func() error {
		return rm.Submit(ctx, s.submission(job.ID, fmt.Sprint(`echo $YARN_APPLICATION_ID >>"$DIR/runs"; sleep 0.05; exit `, code)))
	})
	tooLarge := s.submission(waiter.ID, "true")
	tooLarge.Size.MemoryMB = 1 << 20
	insist(func() error { return rm.Submit(ctx, tooLarge) })
	insist(func() error { _, err := rm.Move(ctx, waiter.ID, queue); return err })
	expiry := api.FormatInstant(time.Now().Add(time.Hour))
	insist(func() error {
		_, err := rm.SetTimeout(ctx, waiter.ID, api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: expiry})
		return err
	})
	c.queues, c.jobs[job.ID], c.deadlines[waiter.ID] = append(c.queues, queue), code, queue+" "+expiry
	return failed
}

func TestSIGKILLAtRandomMomentsLosesNothingAndRepeatsNothing(t *testing.T) {
	const kills, maxRounds = 12, 40
	s := startServed(t, rmtest.Options{})
	survivor, release := s.gated("42")
	rm, err := client.New(client.Config{Endpoints: []string{s.URL}, Token: s.Token, Retries: -1})
	s.must(err)

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	var clients sync.WaitGroup
	defer clients.Wait()
	defer cancel()
	var enough atomic.Bool
	all := make([]crashClient, 3)
	for i := range all {
		c := &all[i]
		c.jobs, c.deadlines = map[string]int{}, map[string]string{}
		clients.Go(func() {
			for n := 0; n == 0 || n < maxRounds && !enough.Load(); n++ {
				if err := c.round(ctx, s, rm, fmt.Sprintf("q%d-%d", i, n)); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	for i := range kills {
		time.Sleep(rand.N(80 * time.Millisecond))
		if s.Stop(); i%2 == 1 { // and once more, while it starts
			starting := launchServe(t, "", s.DataDir, "--no-node=false", "--node-name=local", "--node-memory-mb=8192", "--node-vcores=16")
			time.Sleep(rand.N(40 * time.Millisecond))
			s.must(starting.cmd.Process.Kill())
			_ = starting.cmd.Wait()
		}
		s.Restart()
	}
	enough.Store(true)
	if clients.Wait(); t.Failed() {
		return
	}
	s.Restart()

	root, err := s.Client.Queues(ctx)
	s.must(err)
	acknowledged, neverStarted := int64(1), 0
	for _, c := range all {
		acknowledged += int64(len(c.jobs) + len(c.deadlines))
		for _, queue := range c.queues {
			if root.Find(queue) == nil {
				t.Errorf("queue %s is gone", queue)
			}
		}
		for id, want := range c.deadlines {
			if app := s.app(id); app.Queue+" "+app.Timeouts.Of(api.Lifetime).ExpiryTime != want || app.State != api.AppAccepted {
				t.Errorf("got %+v, want it waiting with %s", app, want)
			}
		}
		for id, code := range c.jobs {
			app := s.ended(id)
			runs := len(slices.DeleteFunc(s.words("runs"), func(ran string) bool { return ran != id }))
			switch {
			case runs == 1 && app.ExitCode != nil && *app.ExitCode == code:
			case runs == 0 && app.ExitCode == nil && app.EndReason == api.EndFailed:
				neverStarted++ // the kill fell between the node's intent and the process
			default:
				t.Errorf("%s, which exits with %d, ran %d times and ended as %+v", id, code, runs, app)
			}
		}
	}
	t.Logf("%d applications, of which %d failed before their start", acknowledged, neverStarted)
	metrics, err := s.Client.Metrics(ctx)
	s.must(err)
	if metrics.AppsSubmitted != acknowledged || metrics.ContainersAllocated != 1 {
		t.Errorf("got %+v, want %d applications and one container", metrics, acknowledged)
	}

	release()
	if app := s.ended(survivor); app.ExitCode == nil || *app.ExitCode != 42 || len(s.words(survivor)) != 2 {
		t.Errorf("the process that ran throughout wrote %q and ended as %+v", s.words(survivor), app)
	}
}

func TestDeadlineDuringAnOutageEndsOnlyWhatOverranIt(t *testing.T) {
	s := startServed(t, rmtest.Options{NodeSize: api.Size{VCores: 3}})
	overruns, _ := s.gated("0")
	succeeds, releaseSuccess := s.gated("0")
	fails, releaseFailure := s.gated("7")
	waits := s.submit(`echo ran >"$DIR/late"`)

	deadline := time.Now().Add(5 * time.Second)
	for _, id := range []string{overruns, succeeds, fails, waits} {
		_, err := s.Client.SetTimeout(t.Context(), id, api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: api.FormatInstant(deadline)})
		s.must(err)
	}
	s.Stop()
	releaseSuccess()
	releaseFailure()
	time.Sleep(time.Until(deadline))
	s.Restart()

	if app := s.app(waits); app.EndReason != api.EndLifetime {
		t.Errorf("the first read after the start shows %+v, want it ended by its lifetime", app)
	}
	for id, want := range map[string]string{overruns: "LIFETIME 143", succeeds: "SUCCEEDED 0", fails: "FAILED 7"} {
		if app := s.ended(id); app.ExitCode == nil || fmt.Sprint(app.EndReason, " ", *app.ExitCode) != want {
			t.Errorf("got %+v, want %s", app, want)
		}
	}
	if len(s.words("late")) > 0 {
		t.Error("the application that expired in the queue was run")
	}
}
