//go:build all

package faults

import (
	"cmp"
	"context"
	crand "crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/am"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
)

// The kinds of job.
const (
	jobExits   = "exits"     // has instances that end with a chosen code
	jobExpires = "expires"   // outlasts its lifetime, which is given at first or shortened later
	jobKilled  = "killed"    // is killed by its client
	jobWaits   = "waits"     // fits no node, is changed and moved, and then killed
	jobWithAM  = "has an AM" // has an ApplicationMaster and two workers
)

// ack is acked the servers acknowledged about one job, or about a change of a queue.
type ack struct {
	ID, Kind, Queue string
	Instances, Code int
	Priority        int32
	// Expiry was acknowledged at ExpirySet. LifetimeMs came with the submission.
	Expiry     string
	ExpirySet  int64
	LifetimeMs int64

	Key, Value string
}

// workload is a client process. It uses the product's client with its own retries, repeats
// nothing itself, and prints a line for each thing that was acknowledged.
type workload struct {
	rm         *client.Client
	random     *rand.Rand
	queue, dir string
}

// runClient works until SIGTERM, and then submits one more job.
func runClient(args []string) error {
	stopping, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	endpoints, tokenFile, queue, dir := args[0], args[1], args[2], args[3]
	seed, _ := strconv.ParseUint(args[4], 10, 64)
	rm, err := client.New(client.Config{
		Endpoints: strings.Split(endpoints, ","), TokenFile: tokenFile, FailoverTimeout: failoverTimeout,
	})
	if err != nil {
		return err
	}
	w := &workload{rm: rm, random: rand.New(rand.NewPCG(seed, 0)), queue: queue, dir: dir}
	out := json.NewEncoder(os.Stdout)
	fmt.Println("{}") // it is ready for the signal

	const maxSteps = 8
	change := w.random.IntN(3)
	for n, last := 0, false; !last; n++ {
		if n == maxSteps {
			<-stopping.Done()
		}
		time.Sleep(time.Duration(w.random.IntN(200)) * time.Millisecond)
		step := w.job
		last = stopping.Err() != nil
		if n == change && !last {
			step = w.changeQueue
		}
		acked, err := step(ctx)
		if err != nil {
			return fmt.Errorf("%+v: %w", acked, err)
		}
		if err := out.Encode(acked); err != nil {
			return err
		}
	}
	return nil
}

func (w *workload) changeQueue(ctx context.Context) (ack, error) {
	a := ack{Key: api.ConfPrefix + w.queue + ".user-limit-factor", Value: strconv.Itoa(100 + w.random.IntN(900_000))}
	for {
		conf, err := w.rm.Conf(ctx)
		if err != nil || conf.Map()[a.Key] == a.Value {
			return a, err
		}
		update := api.ConfUpdate{Update: []api.QueueUpdate{{Path: w.queue, Params: api.Entries{"user-limit-factor": a.Value}}}}
		if err := w.rm.UpdateConf(ctx, update, conf.Version); api.CodeOf(err) != api.CodeStaleVersion {
			return a, err
		}
	}
}

func (w *workload) job(ctx context.Context) (ack, error) {
	fresh, err := w.rm.NewApplication(ctx)
	if err != nil {
		return ack{}, err
	}
	kinds := []string{jobExits, jobExits, jobExits, jobExits, jobExpires, jobExpires, jobExpires, jobKilled, jobWaits, jobWithAM}
	a := ack{ID: fresh.ID, Kind: kinds[w.random.IntN(len(kinds))], Queue: w.queue, Instances: 1}
	sub := minicluster.Job(w.dir, recordRun+"exec sleep 600")
	lifetime := time.Duration(100+w.random.IntN(900)) * time.Millisecond
	switch a.Kind {
	case jobExits:
		a.Instances, a.Code = 1+w.random.IntN(3), w.random.IntN(3)
		sub.Launch.Commands.Command = fmt.Sprintf("%ssleep 0.%d; exit %d", recordRun, w.random.IntN(5), a.Code)
		if w.random.IntN(25) == 0 { // a commit in several parts
			noise := make([]byte, 600<<10)
			_, _ = crand.Read(noise)
			sub.Launch.Files = api.Entries{"data": base64.StdEncoding.EncodeToString(noise)}
		}
	case jobExpires:
		if w.random.IntN(2) == 0 {
			a.LifetimeMs = lifetime.Milliseconds()
			sub.Timeouts.Timeout = []api.TimeoutSetting{{Type: api.Lifetime, TotalSeconds: new(lifetime.Seconds())}}
		}
	case jobWaits:
		sub.Size.MemoryMB = 1 << 20
	case jobWithAM:
		self, _ := os.Executable()
		sub.Master = true
		sub.Launch.Environment["SELF"] = self
		sub.Launch.Commands.Command = recordRun + `exec "$SELF" as-master`
	}
	sub.ID, sub.Queue, sub.Instances = a.ID, a.Queue, a.Instances
	if err := w.rm.Submit(ctx, sub); err != nil {
		return a, err
	}
	if _, err := w.rm.App(ctx, a.ID); err != nil {
		return a, fmt.Errorf("reading what was acknowledged: %w", err)
	}
	return a, w.modify(ctx, &a, lifetime)
}

// modify changes a job after its submission.
func (w *workload) modify(ctx context.Context, a *ack, lifetime time.Duration) (err error) {
	if a.Kind == jobWaits {
		a.Priority, a.Queue, lifetime = int32(1+w.random.IntN(9)), "root.default", time.Hour
		_, priorityErr := w.rm.SetPriority(ctx, a.ID, a.Priority)
		_, moveErr := w.rm.Move(ctx, a.ID, a.Queue)
		err = errors.Join(priorityErr, moveErr)
	}
	if err == nil && (a.Kind == jobWaits || a.Kind == jobExpires && a.LifetimeMs == 0) {
		a.Expiry = api.FormatInstant(time.Now().Add(lifetime))
		_, err = w.rm.SetTimeout(ctx, a.ID, api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: a.Expiry})
		a.ExpirySet = time.Now().UnixMilli()
	}
	if err == nil && (a.Kind == jobWaits || a.Kind == jobKilled) {
		time.Sleep(time.Duration(w.random.IntN(200)) * time.Millisecond)
		_, err = w.rm.Kill(ctx, a.ID)
	}
	return err
}

// runMaster runs two workers, through the product's SDK.
func runMaster([]string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	m, err := am.Register(ctx)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, m.Close)()
	worker := minicluster.Job(os.Getenv("DIR"), recordRun+cmp.Or(os.Getenv("WORK"), "true"))
	left := 2
	ask, err := m.Ask(am.Kind{Size: worker.Size}, left)
	for err == nil && left > 0 {
		e, ok := <-m.Events()
		switch {
		case !ok:
			err = m.Err()
		case e.Kind == api.EventAllocated:
			err = m.Launch(e.ContainerID, worker.Launch)
		case e.Kind != api.EventCompleted:
		case e.ExitStatus == 0:
			left--
		default: // it never reached its node
			err = ask.More(1)
		}
	}
	return m.Unregister(ctx, err)
}
