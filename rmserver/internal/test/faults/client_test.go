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
)

// The kinds of job.
const (
	exits    = "exits"    // has instances that end with a chosen code
	expires  = "expires"  // outlasts its lifetime, which is given at first or shortened later
	killed   = "killed"   // is killed by its client
	waits    = "waits"    // fits no node, is changed and moved, and then killed
	mastered = "mastered" // has a master and two workers
)

// told is what the servers acknowledged about one job, or about a change of a queue.
type told struct {
	ID, Kind, Queue string
	Instances, Code int
	Priority        int32
	// Expiry was acknowledged at ExpirySet. LifetimeMs came with the submission.
	Expiry     string
	ExpirySet  int64
	LifetimeMs int64

	Key, Value string
}

// user is a client process. It uses the product's client as it comes, repeats
// nothing itself, and prints a line for each thing that it was told.
type user struct {
	rm         *client.Client
	random     *rand.Rand
	queue, dir string
}

// runClient works until SIGTERM, and then submits one more job.
func runClient(args []string) error {
	enough, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	endpoints, queue, dir := args[0], args[1], args[2]
	seed, _ := strconv.ParseUint(args[3], 10, 64)
	rm, err := client.New(client.Config{Endpoints: strings.Split(endpoints, ","), Token: token, FailoverTimeout: 2 * time.Minute})
	if err != nil {
		return err
	}
	u := &user{rm: rm, random: rand.New(rand.NewPCG(seed, 0)), queue: queue, dir: dir}
	out := json.NewEncoder(os.Stdout)
	fmt.Println("{}") // it is ready for the signal

	const most = 8
	change := u.random.IntN(3)
	for n, last := 0, false; !last; n++ {
		if n == most {
			<-enough.Done()
		}
		time.Sleep(time.Duration(u.random.IntN(200)) * time.Millisecond)
		step := u.job
		if last = enough.Err() != nil; n == change && !last {
			step = u.changeQueue
		}
		what, err := step(ctx)
		if err != nil {
			return fmt.Errorf("%+v: %w", what, err)
		}
		if err := out.Encode(what); err != nil {
			return err
		}
	}
	return nil
}

func (u *user) changeQueue(ctx context.Context) (told, error) {
	t := told{Key: api.ConfPrefix + u.queue + ".user-limit-factor", Value: strconv.Itoa(100 + u.random.IntN(1e6))}
	for {
		conf, err := u.rm.Conf(ctx)
		if err != nil || conf.Map()[t.Key] == t.Value {
			return t, err
		}
		update := api.ConfUpdate{Update: []api.QueueUpdate{{Path: u.queue, Params: api.Entries{"user-limit-factor": t.Value}}}}
		if err := u.rm.UpdateConf(ctx, update, conf.Version); api.CodeOf(err) != api.CodeStaleVersion {
			return t, err
		}
	}
}

func (u *user) job(ctx context.Context) (told, error) {
	fresh, err := u.rm.NewApplication(ctx)
	if err != nil {
		return told{}, err
	}
	kinds := []string{exits, exits, exits, exits, expires, expires, expires, killed, waits, mastered}
	t := told{ID: fresh.ID, Kind: kinds[u.random.IntN(len(kinds))], Queue: u.queue, Instances: 1}
	sub := submission(t.ID, trace+"exec sleep 600", u.dir)
	lifetime := time.Duration(100+u.random.IntN(900)) * time.Millisecond
	switch t.Kind {
	case exits:
		t.Instances, t.Code = 1+u.random.IntN(3), u.random.IntN(3)
		sub.Launch.Commands.Command = fmt.Sprintf("%ssleep 0.%d; exit %d", trace, u.random.IntN(5), t.Code)
		if u.random.IntN(25) == 0 { // a commit in several parts
			noise := make([]byte, 600<<10)
			_, _ = crand.Read(noise)
			sub.Launch.Files = api.Entries{"data": base64.StdEncoding.EncodeToString(noise)}
		}
	case expires:
		if u.random.IntN(2) == 0 {
			t.LifetimeMs = lifetime.Milliseconds()
			sub.Timeouts.Timeout = []api.TimeoutSetting{{Type: api.Lifetime, TotalSeconds: new(lifetime.Seconds())}}
		}
	case waits:
		sub.Size.MemoryMB = 1 << 20
	case mastered:
		self, _ := os.Executable()
		sub.Master, sub.Launch.Environment["SELF"], sub.Launch.Commands.Command = true, self, trace+`exec "$SELF" as-master`
	}
	sub.Queue, sub.Instances = t.Queue, t.Instances
	if err := u.rm.Submit(ctx, sub); err != nil {
		return t, err
	}
	if _, err := u.rm.App(ctx, t.ID); err != nil {
		return t, fmt.Errorf("reading what was acknowledged: %w", err)
	}
	return t, u.steer(ctx, &t, lifetime)
}

// steer changes a job after its submission.
func (u *user) steer(ctx context.Context, t *told, lifetime time.Duration) (err error) {
	if t.Kind == waits {
		t.Priority, t.Queue, lifetime = int32(1+u.random.IntN(9)), "root.default", time.Hour
		_, priorityErr := u.rm.SetPriority(ctx, t.ID, t.Priority)
		_, moveErr := u.rm.Move(ctx, t.ID, t.Queue)
		err = errors.Join(priorityErr, moveErr)
	}
	if err == nil && (t.Kind == waits || t.Kind == expires && t.LifetimeMs == 0) {
		t.Expiry = api.FormatInstant(time.Now().Add(lifetime))
		_, err = u.rm.SetTimeout(ctx, t.ID, api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: t.Expiry})
		t.ExpirySet = time.Now().UnixMilli()
	}
	if err == nil && (t.Kind == waits || t.Kind == killed) {
		time.Sleep(time.Duration(u.random.IntN(200)) * time.Millisecond)
		_, err = u.rm.Kill(ctx, t.ID)
	}
	return err
}

// runMaster runs two workers, with the product's SDK as it comes.
func runMaster([]string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	m, err := am.Register(ctx)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, m.Close)()
	worker, left := submission("", trace+cmp.Or(os.Getenv("WORK"), "true"), os.Getenv("DIR")), 2
	ask, err := m.Ask(am.Kind{Size: worker.Size}, left)
	for err == nil && left > 0 {
		switch e, ok := <-m.Events(); {
		case !ok:
			err = m.Err()
		case e.Kind == api.EventAllocated:
			err = m.Launch(e.ContainerID, worker.Launch)
		case e.Kind != api.EventCompleted:
		case e.ExitStatus == 0:
			left--
		default: // its node never had it
			err = ask.More(1)
		}
	}
	return m.Unregister(ctx, err)
}
